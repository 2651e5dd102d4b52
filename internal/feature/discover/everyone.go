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
	// An author with this many posts in a ranking dominates it.
	dominantFrom = rankingLength / 5
	// maxLeftOut is how many dominant authors a ranking that viewers share may leave out.
	maxLeftOut = 8
)

// rankingKey says whose ranking of which posts it is. The ranking of a service is the one that viewers share.
type rankingKey struct {
	topic   social.ID
	user    social.ID
	service bool
	without [maxLeftOut]social.ID // authors, and then zeros
}

// ranking is the best posts up to settledID. Those with higher ids are looked up for each request.
type ranking struct {
	ids       []social.ID // best first
	settledID social.ID
	dominant  []social.ID // authors
	whole     bool        // no post was cut off
	madeAt    time.Time
}

// bestOfEveryone returns posts among which are the best that a viewer is shown.
func (s *Service) bestOfEveryone(ctx context.Context, v view, topic social.ID) ([]*gate.Post, error) {
	shared, err := s.sharedKey(ctx, v, topic)
	if err != nil {
		return nil, err
	}
	posts, enough, err := s.fromRanking(ctx, v, shared)
	if err == nil && !enough { // Most of the best are not for this viewer, who needs a ranking of their own.
		viewer := v.gate.Viewer()
		posts, _, err = s.fromRanking(ctx, v, rankingKey{topic: topic, user: viewer.UserID, service: viewer.Service})
	}
	return posts, err
}

// sharedKey returns the key of a ranking that is dominated by no author whom the viewer is not shown. All
// the viewers who lack the same authors, such as all who do not follow a private one, share that ranking.
func (s *Service) sharedKey(ctx context.Context, v view, topic social.ID) (rankingKey, error) {
	key := rankingKey{topic: topic, service: true}
	for i := range key.without {
		r, err := s.recentRanking(ctx, key)
		if err != nil {
			return key, err
		}
		if key.without[i], err = v.firstNotShown(ctx, r.dominant); key.without[i] == 0 || err != nil {
			return key, err
		}
	}
	return key, nil
}

// firstNotShown returns the first of some authors of whose posts the viewer is shown none, or zero.
func (v view) firstNotShown(ctx context.Context, authors []social.ID) (social.ID, error) {
	objects, err := v.gate.Load(ctx, social.Refs(social.KindUser, authors)...)
	if err != nil {
		return 0, err
	}
	for i, object := range objects {
		user, visible := object.(*gate.User)
		if !visible || !v.filter.VisibleAndNotMuted(user.Row()) {
			return authors[i], nil
		}
		if closed, err := v.gate.ClosedLists(ctx, social.Outbox, []*gate.User{user}); closed[user.ID] || err != nil {
			return authors[i], err
		}
	}
	return 0, nil
}

// fromRanking returns what the viewer is shown of a ranking's best posts, and of the posts since it. It
// reports whether those are a whole scroll, or all there is.
func (s *Service) fromRanking(ctx context.Context, v view, key rankingKey) (posts []*gate.Post, enough bool, err error) {
	best, added, err := s.rankingAndNewPosts(ctx, key)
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
	for rest := best.ids; len(rest) > 0 && len(posts) < social.MaxRanked; {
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

// rankingAndNewPosts returns a recent ranking, and the ids of the posts since it.
func (s *Service) rankingAndNewPosts(ctx context.Context, key rankingKey) (r ranking, added []social.ID, err error) {
	for _, get := range []func(context.Context, rankingKey) (ranking, error){s.recentRanking, s.newRanking} {
		if r, err = get(ctx, key); err != nil {
			return r, nil, err
		}
		if added, err = s.store.Discovery.SubjectsSince(ctx, r.settledID, maxNewPosts); err != nil || len(added) < maxNewPosts {
			break
		}
	}
	return r, added, err
}

func (s *Service) recentRanking(ctx context.Context, key rankingKey) (ranking, error) {
	if r, ok := s.rankings.Get(key); ok && time.Since(r.madeAt) < rankingLifetime {
		return r, nil
	}
	return s.newRanking(ctx, key)
}

// newRanking makes a ranking once for all the requests that ask at the same time, so it outlasts its caller.
func (s *Service) newRanking(ctx context.Context, key rankingKey) (ranking, error) {
	made, err, _ := s.reranks.Do(fmt.Sprint(key), func() (any, error) { return s.makeRanking(allowance.Shared(ctx), key) })
	r, _ := made.(ranking)
	return r, err
}

func (s *Service) makeRanking(ctx context.Context, key rankingKey) (ranking, error) {
	r := ranking{madeAt: time.Now()}
	best, err := s.store.Discovery.BestPosts(ctx, discovery.RankingQuery{
		Viewer: social.Caller{UserID: key.user, Service: key.service}, Topic: key.topic, Without: key.without[:],
		HalfLife: s.opts.HalfLife, Limit: rankingLength,
	})
	if err != nil {
		return r, err
	}
	r.settledID, r.whole = best.SettledID, len(best.IDs) < rankingLength
	r.ids = slices.DeleteFunc(best.IDs, func(id social.ID) bool { return id > best.SettledID })
	postsBy := map[social.ID]int{}
	for _, author := range best.AuthorIDs {
		if postsBy[author]++; postsBy[author] == dominantFrom && !r.whole {
			r.dominant = append(r.dominant, author)
		}
	}
	s.rankings.Set(key, r, 8*len(r.ids))
	return r, nil
}
