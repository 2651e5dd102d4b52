package discover

import (
	"context"
	"slices"
	"time"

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
	return slices.DeleteFunc(slices.Clone(followees), func(id social.ID) bool { return v.feedFilter.Silences(id) || !v.feedFilter.Follows(id) }), err
}

// tallyOf returns the viewer's current tally. The process keeps it until one of the endorsers acts, because on
// a large site their own lists are too many to stay in its cache.
func (s *Service) tallyOf(ctx context.Context, v *view) (*tally, error) {
	if v.tally != nil {
		return v.tally, nil
	}
	endorsers, err := s.endorsers(ctx, v)
	if err != nil {
		return nil, err
	}
	changes := s.store.Discovery.EndorsedChanges()
	kept, found := s.tallies.Get(v.user())
	if found && v.now < kept.expiresAt && kept.endorsers.Equal(endorsers) && s.store.HearsChanges() && !changes.AnyChanged(kept.changesSeen, endorsers) {
		if v.tally = kept.asOf(v.now); v.tally != kept {
			s.tallies.Set(v.user(), v.tally, v.tally.bytes())
		}
		return v.tally, nil
	}
	changesSeen := changes.Now()
	lists, err := s.store.Discovery.Endorsed(ctx, endorsers)
	if err != nil {
		return nil, err
	}
	v.tally = newTally(endorsers, lists, v.now)
	v.tally.changesSeen = changesSeen
	s.tallies.Set(v.user(), v.tally, v.tally.bytes())
	return v.tally, nil
}

// appendEndorsed appends the posts that the viewer may be offered among those that were endorsed within
// endorsedFor. If they are too many, it takes those with the most such endorsements, and then the newest.
func (s *Service) appendEndorsed(ctx context.Context, v *view, found []social.Candidate) ([]social.Candidate, error) {
	t, err := s.tallyOf(ctx, v)
	if err != nil {
		return nil, err
	}
	posts, limit := t.recentPosts(), len(found)+maxEndorsedCandidates
	read := min(len(posts), keptEndorsed)
	found, err = v.appendOfferedAgain(ctx, found, s.endorsed, posts[:read])
	for err == nil && read < len(posts) && len(found) < limit {
		next := posts[read:min(len(posts), read+limit-len(found)+social.DefaultPageSize)]
		found, err = v.appendOffered(ctx, found, next)
		read += len(next)
	}
	return found[:min(len(found), limit)], err
}

// endorsedBy returns, for each post, the social.MaxEndorsedBy followees who endorsed it last.
func (s *Service) endorsedBy(ctx context.Context, v *view, posts []gate.Object) (map[social.ID][]social.ID, error) {
	t, err := s.tallyOf(ctx, v)
	if err != nil {
		return nil, err
	}
	users := make(map[social.ID][]social.ID, len(posts))
	for _, post := range posts {
		users[post.Ref().ID] = t.latest(post.Ref().ID, social.MaxEndorsedBy)
	}
	return users, nil
}
