package discover

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/feedline/feedline/internal/base/collect"
	"github.com/feedline/feedline/internal/social"
	"github.com/feedline/feedline/internal/storage/postgres/discovery"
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

// endorsers returns what each of the viewer's newest followees has endorsed. It leaves out those who are
// silenced. A private user's likes count here only because the viewer follows them.
func (s *Service) endorsers(ctx context.Context, v *view) ([]*discovery.Endorsed, error) {
	if v.endorsers != nil {
		return v.endorsers, nil
	}
	followees, err := s.store.Discovery.NewestFollowees(ctx, v.user())
	if err != nil {
		return nil, err
	}
	ids := make([]social.ID, 0, len(followees))
	for _, id := range followees {
		if !v.filter.Silences(id) && v.filter.Follows(id) { // The cached list may be older than the filter.
			ids = append(ids, id)
		}
	}
	v.endorsers, err = s.store.Discovery.Endorsed(ctx, ids)
	return v.endorsers, err
}

// endorsedLately returns the posts that the viewer may be offered among those that were endorsed within
// endorsedFor. If they are too many, it takes those with the most such endorsements, and then the newest.
func (s *Service) endorsedLately(ctx context.Context, v *view) ([]social.Candidate, error) {
	endorsers, err := s.endorsers(ctx, v)
	if err != nil {
		return nil, err
	}
	recent := make([]social.ID, 0, 8*len(endorsers))
	for _, e := range endorsers {
		for post, at := range e.All() {
			if at <= v.now-endorsedFor {
				break
			}
			recent = append(recent, post)
		}
	}
	ids := mostFrequentFirst(recent)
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

// mostFrequentFirst returns each of some ids once. Of two that occur equally often, the higher comes first.
func mostFrequentFirst(ids []social.ID) []social.ID {
	slices.Sort(ids)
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
	endorsers, err := s.endorsers(ctx, v)
	places, counts := newIndex(candidates), make([]int, len(candidates))
	for i, c := range candidates {
		if c.Likes+c.Reposts > 0 {
			places.add(i)
		}
	}
	for _, e := range endorsers {
		for post := range e.All() {
			if i := places.find(post); i >= 0 {
				counts[i]++
			}
		}
	}
	return counts, err
}

// endorsedBy returns, for each post, the social.MaxEndorsedBy followees who endorsed it last.
func (s *Service) endorsedBy(ctx context.Context, v *view, posts []gate.Object) (map[social.ID][]social.ID, error) {
	endorsers, err := s.endorsers(ctx, v)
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
