package discover

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/feedline/feedline/internal/base/collect"
	"github.com/feedline/feedline/internal/social"
	"github.com/feedline/feedline/internal/view/gate"
)

// A followee endorses a post by liking or reposting it.

const (
	// endorsedFor is how long an endorsement makes its post a candidate of FOR_YOU.
	endorsedFor = social.Millis(3 * 24 * time.Hour / time.Millisecond)
	// maxEndorsedCandidates is the most candidates that endorsements bring.
	maxEndorsedCandidates = 200
	// keptEndorsed is how many endorsed posts are kept for a viewer. Some are not offered to them, so it is more.
	keptEndorsed = maxEndorsedCandidates * 5 / 4
)

// endorsers returns the viewer's newest followees, less those who are silenced. A private user's likes count here
// only because the viewer follows them.
func (s *Service) endorsers(ctx context.Context, v *view) ([]social.ID, error) {
	followees, err := s.store.Discovery.NewestFollowees(ctx, v.user())
	// The cached list may be older than the filter.
	return slices.DeleteFunc(slices.Clone(followees), func(id social.ID) bool { return v.filter.Silences(id) || !v.filter.Follows(id) }), err
}

// endorsedLately returns the posts that the viewer may be offered among those that were endorsed within
// endorsedFor. If they are too many, it takes those with the most such endorsements, and then the newest.
func (s *Service) endorsedLately(ctx context.Context, v *view) ([]social.Candidate, error) {
	t, err := s.tallyOf(ctx, v)
	if err != nil {
		return nil, err
	}
	ids := mostFrequentFirst(slices.Collect(t.recent.all()))
	read := min(len(ids), keptEndorsed)
	found, err := v.offeredAgain(ctx, s.endorsed, ids[:read])
	for err == nil && read < len(ids) && len(found) < maxEndorsedCandidates {
		next := ids[read:min(len(ids), read+maxEndorsedCandidates-len(found)+social.DefaultPageSize)]
		var more []social.Candidate
		more, err = v.offered(ctx, next)
		found, read = append(found, more...), read+len(next)
	}
	return found[:min(len(found), maxEndorsedCandidates)], err
}

// mostFrequentFirst returns each of some sorted ids once. Of two that occur equally often, the higher comes first.
func mostFrequentFirst(ids []social.ID) []social.ID {
	var byCount [][]social.ID // The index is one less than the count.
	for end := len(ids); end > 0; {
		start := end - 1
		for start > 0 && ids[start-1] == ids[start] {
			start--
		}
		for len(byCount) < end-start {
			byCount = append(byCount, nil)
		}
		byCount[end-start-1], end = append(byCount[end-start-1], ids[start]), start
	}
	slices.Reverse(byCount)
	return slices.Concat(byCount...)
}

// endorsements returns how many of the viewer's followees endorse each candidate.
func (s *Service) endorsements(ctx context.Context, v *view, candidates []social.Candidate) ([]int, error) {
	t, err := s.tallyOf(ctx, v)
	if err != nil {
		return nil, err
	}
	places, counts := newIndex(candidates), make([]int, len(candidates))
	for i, c := range candidates {
		if c.Likes+c.Reposts > 0 {
			places.add(i)
		}
	}
	for _, posts := range []sortedIDs{t.recent, t.older} {
		for post := range posts.all() {
			if i := places.find(post); i >= 0 {
				counts[i]++
			}
		}
	}
	return counts, nil
}

// endorsedBy returns, for each post, the social.MaxEndorsedBy followees who endorsed it last.
func (s *Service) endorsedBy(ctx context.Context, v *view, posts []gate.Object) (map[social.ID][]social.ID, error) {
	ids, err := s.endorsers(ctx, v)
	if err != nil {
		return nil, err
	}
	endorsers, err := s.store.Discovery.Endorsed(ctx, ids)
	onPage := collect.Set(collect.Map(posts, func(post gate.Object) social.ID { return post.Ref().ID }))
	type endorsement struct {
		post, user social.ID
		at         social.Millis
	}
	var all []endorsement
	for _, e := range endorsers {
		for post, at := range e.All() {
			if onPage[post] {
				all = append(all, endorsement{post, e.User, at})
			}
		}
	}
	slices.SortFunc(all, func(a, b endorsement) int { return cmp.Or(cmp.Compare(b.at, a.at), cmp.Compare(b.user, a.user)) })
	users := map[social.ID][]social.ID{}
	for _, e := range all {
		if len(users[e.post]) < social.MaxEndorsedBy {
			users[e.post] = append(users[e.post], e.user)
		}
	}
	return users, err
}
