package feed

import (
	"context"

	"github.com/feedline/feedline/internal/social"
	"github.com/feedline/feedline/internal/view/gate"
)

// tailSpare is how many more entries a tail has than a ranked feed needs, since some may turn out to be invisible.
const tailSpare = 50

// tail is the settled part of a reader's candidates. A cached tail is never changed.
type tail struct {
	settled
	candidates *gate.Candidates
	last       social.Position // of the oldest entry, or Bottom if the feed ends here
}

// currentTail returns a reader's tail, which shows those of its posts that are still in the feed, with current counts.
// It reads the tail from SQL unless the cached one is still valid.
func (s *Service) currentTail(ctx context.Context, g *gate.Gate, inbox social.ListVersion, filter *social.FeedFilter) (t *tail, err error) {
	kept := s.cachedWith(filter, inbox.Generation)
	if t = kept.tail; t == nil {
		if t, err = s.readTail(ctx, inbox.Owner); err != nil {
			return nil, err
		}
	}
	renewed, err := g.Renew(ctx, t.candidates, func(posts []*gate.Post) ([]social.FeedFacts, error) {
		return g.KeepInFeed(ctx, social.DefaultFeed(filter.Reader), filter, posts)
	})
	if err == nil && (t != kept.tail || renewed != t.candidates) {
		kept.tail = &tail{settled: t.settled, candidates: renewed, last: t.last}
		s.keepFilter(kept)
	}
	return kept.tail, err
}

func (s *Service) readTail(ctx context.Context, reader social.ID) (*tail, error) {
	read, stretch, err := s.readSettled(ctx, reader, social.MaxRanked+tailSpare)
	if err != nil {
		return nil, err
	}
	t := &tail{settled: read, candidates: gate.NewCandidates(social.EntryIDs(stretch.Entries)), last: social.Bottom()}
	if !stretch.End {
		t.last = stretch.Entries[len(stretch.Entries)-1].Position
	}
	return t, nil
}
