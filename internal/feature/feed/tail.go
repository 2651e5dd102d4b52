package feed

import (
	"context"
	"time"

	"github.com/feedline/feedline/internal/social"
	"github.com/feedline/feedline/internal/view/gate"
)

// tailSpare is how many more entries a tail has than a ranked feed needs, since some may turn out to be invisible.
const tailSpare = 50

// tail is the older part of a reader's candidates: the newest entries of their feed before some time. The
// process caches it. A cached tail is never changed.
//
// Like an inbox, it may hold entries that the feed no longer has. It can lack an entry in two cases. One is a
// new inbox version or generation, which discards the tail along with the reader's filter. The other is a
// backdated post from a followed source, after which the tail is read again.
type tail struct {
	candidates *gate.Candidates
	top        social.Position // all entries are older
	last       social.Position // of the oldest entry, or Bottom if the feed ends here
	madeAt     time.Time
	lateSeen   int64 // Store.LatePosts().Now() from before the entries were read
}

// appendTo adds the entries that are still in the feed to some candidates, until there are social.MaxRanked.
func (t *tail) appendTo(candidates []social.Candidate) []social.Candidate {
	for candidate, shown := range t.candidates.All() {
		if shown && len(candidates) < social.MaxRanked {
			candidates = append(candidates, candidate)
		}
	}
	return candidates
}

// currentTail returns a reader's tail with current counts. It reads the tail from SQL unless the cached one is still valid.
func (s *Service) currentTail(ctx context.Context, g *gate.Gate, inbox social.ListVersion, filter *social.FeedFilter) (t *tail, err error) {
	kept, _ := s.filters.Get(inbox.Owner)
	if t = kept.tail; t == nil || kept.FeedFilter != filter || s.store.LatePosts().AnyChanged(t.lateSeen, filter.Followed) {
		if t, err = s.readTail(ctx, inbox.Owner); err != nil {
			return nil, err
		}
	}
	candidates, err := g.Renew(ctx, t.candidates, func(posts []*gate.Post) ([]social.FeedFacts, error) {
		return g.KeepInFeed(ctx, social.DefaultFeed(filter.Reader), filter, posts)
	})
	if err != nil || (t == kept.tail && candidates == t.candidates) {
		return t, err
	}
	renewed := *t
	renewed.candidates = candidates
	s.keepFilter(cachedFilter{FeedFilter: filter, generation: inbox.Generation, tail: &renewed})
	return &renewed, nil
}

func (s *Service) readTail(ctx context.Context, reader social.ID) (*tail, error) {
	t := &tail{last: social.Bottom(), madeAt: time.Now(), lateSeen: s.store.LatePosts().Now()}
	before, err := s.store.SettledBefore(ctx)
	if err != nil {
		return nil, err
	}
	t.top = social.Position{Time: before}
	span := social.Span{Newer: t.top, Older: social.Bottom(), Limit: social.MaxRanked + tailSpare}
	stretch, err := s.store.InboxPart(ctx, social.DefaultFeed(reader), span)
	if err != nil {
		return nil, err
	}
	if !stretch.End {
		t.last = stretch.Entries[len(stretch.Entries)-1].Position
	}
	t.candidates = gate.NewCandidates(social.EntryIDs(stretch.Entries))
	return t, nil
}
