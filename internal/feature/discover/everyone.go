package discover

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/feedline/feedline/internal/base/allowance"
	"github.com/feedline/feedline/internal/social"
	"github.com/feedline/feedline/internal/storage/postgres/discovery"
	"github.com/feedline/feedline/internal/view/gate"
)

const (
	// A process ranks everyone's posts once in rankingLifetime, for all viewers. That decides only which
	// posts are looked at: their counts, and who may see them, are read for each request.
	rankingLifetime = 2 * time.Second
	rankingLength   = 2 * social.MaxRanked
	rankingsBytes   = 4 << 20
	// maxNewPosts is how many posts may be added to a ranking before it is made again.
	maxNewPosts = 200
)

type rankingKey struct {
	topic   social.ID
	user    social.ID
	service bool
}

// ranking leaves out the posts past its SettledID, which are looked up for each request.
type ranking struct {
	discovery.Ranking
	whole  bool // it has all that there are
	madeAt time.Time
}

// bestOfEveryone returns posts among which are the best that a viewer is shown.
func (s *Service) bestOfEveryone(ctx context.Context, v view, topic social.ID) ([]*gate.Post, error) {
	posts, enough, err := s.fromRanking(ctx, v, rankingKey{topic: topic, service: true})
	if err == nil && !enough { // Most of the best are not for this viewer, who needs a ranking of their own.
		viewer := v.gate.Viewer()
		posts, _, err = s.fromRanking(ctx, v, rankingKey{topic: topic, user: viewer.UserID, service: viewer.Service})
	}
	return posts, err
}

// fromRanking returns what the viewer is shown of the posts since a ranking, and of its best. It
// reports whether those are a whole scroll, or all there is.
func (s *Service) fromRanking(ctx context.Context, v view, key rankingKey) (posts []*gate.Post, enough bool, err error) {
	best, added, err := s.currentRanking(ctx, key)
	if err != nil {
		return nil, false, err
	}
	add := func(ids []social.ID) error {
		loaded, err := v.gate.Posts(ctx, ids)
		if err == nil {
			err = v.gate.KeepOffered(ctx, v.filter, loaded)
		}
		posts = append(posts, slices.DeleteFunc(loaded, func(post *gate.Post) bool {
			return post == nil || (key.topic != 0 && !slices.Contains(post.TopicIDs, key.topic))
		})...)
		return err
	}
	for rest := best.IDs; len(rest) > 0 && len(posts) < social.MaxRanked; {
		n := min(len(rest), social.MaxRanked-len(posts)+social.DefaultPageSize)
		if err := add(rest[:n]); err != nil {
			return nil, false, err
		}
		rest = rest[n:]
	}
	enough = len(posts) >= social.MaxRanked || best.whole
	err = add(added)
	return posts, enough, err
}

// currentRanking returns a recent ranking, and the ids of the posts past it.
func (s *Service) currentRanking(ctx context.Context, key rankingKey) (r ranking, added []social.ID, err error) {
	r, ok := s.rankings.Get(key)
	if ok && time.Since(r.madeAt) < rankingLifetime {
		if added, err = s.store.Discovery.SubjectsSince(ctx, r.SettledID, maxNewPosts); err != nil || len(added) < maxNewPosts {
			return r, added, err
		}
	}
	// Others wait for this too, so it outlasts its caller.
	made, err, _ := s.reranks.Do(fmt.Sprint(key), func() (any, error) { return s.makeRanking(allowance.Shared(ctx), key) })
	if err != nil {
		return r, nil, err
	}
	r, _ = made.(ranking)
	added, err = s.store.Discovery.SubjectsSince(ctx, r.SettledID, maxNewPosts)
	return r, added, err
}

func (s *Service) makeRanking(ctx context.Context, key rankingKey) (r ranking, err error) {
	r.madeAt = time.Now()
	viewer := social.Caller{UserID: key.user, Service: key.service}
	if r.Ranking, err = s.store.Discovery.BestPosts(ctx, viewer, key.topic, s.opts.HalfLife, rankingLength); err != nil {
		return r, err
	}
	r.whole = len(r.IDs) < rankingLength
	r.IDs = slices.DeleteFunc(r.IDs, func(id social.ID) bool { return id > r.SettledID })
	s.rankings.Set(key, r, 8*len(r.IDs))
	return r, nil
}
