package discover

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/feedline/feedline/internal/gate"
	"github.com/feedline/feedline/internal/postgres"
	"github.com/feedline/feedline/internal/social"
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

type ranking struct {
	postgres.Ranking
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
		posts = append(posts, slices.DeleteFunc(loaded, func(post *gate.Post) bool {
			return !v.shows(post, nil) || (key.topic != 0 && !slices.Contains(post.TopicIDs, key.topic))
		})...)
		return err
	}
	for rest := best; len(rest) > 0 && len(posts) < social.MaxRanked; {
		n := min(len(rest), social.MaxRanked-len(posts)+social.DefaultPageSize)
		if err := add(rest[:n]); err != nil {
			return nil, false, err
		}
		rest = rest[n:]
	}
	enough = len(posts) >= social.MaxRanked || len(best) < rankingLength
	err = add(added)
	return posts, enough, err
}

// currentRanking returns the ids of a recent ranking, and of the posts that were stored after it.
func (s *Service) currentRanking(ctx context.Context, key rankingKey) (best, added []social.ID, err error) {
	r, ok := s.rankings.Get(key)
	if ok && time.Since(r.madeAt) < rankingLifetime {
		if added, err = s.store.SubjectsSince(ctx, r.LastID, maxNewPosts); err != nil || len(added) < maxNewPosts {
			return r.IDs, added, err
		}
	}
	made, err, _ := s.reranks.Do(fmt.Sprint(key), func() (any, error) {
		fresh, viewer := ranking{madeAt: time.Now()}, social.Caller{UserID: key.user, Service: key.service}
		var err error
		// Others wait for this too, so it outlasts its caller.
		if fresh.Ranking, err = s.store.BestPosts(context.WithoutCancel(ctx), viewer, key.topic, s.opts.HalfLife, rankingLength); err == nil {
			s.rankings.Set(key, fresh, 8*len(fresh.IDs))
		}
		return fresh, err
	})
	if err != nil {
		return nil, nil, err
	}
	r, _ = made.(ranking)
	added, err = s.store.SubjectsSince(ctx, r.LastID, maxNewPosts) // It may have been begun before this call.
	return r.IDs, added, err
}
