package feed

import (
	"context"
	"sort"
	"time"

	"github.com/feedline/feedline/internal/social"
	"github.com/feedline/feedline/internal/storage/postgres"
	"github.com/feedline/feedline/internal/view/gate"
)

// overflow has twice as many settled entries as an inbox, for filtered pages that the inbox does not fill.
// It is not filtered itself, so every filter shares it and no edit outdates it. It is never changed.
type overflow struct {
	settled
	social.Stretch
}

// entriesIn returns the first entries of a span that is all older than the top.
func (o *overflow) entriesIn(span social.Span) social.Stretch {
	start := sort.Search(len(o.Entries), func(i int) bool { return o.Entries[i].OlderThan(span.Newer) })
	end := sort.Search(len(o.Entries), func(i int) bool { return !span.Older.OlderThan(o.Entries[i].Position) })
	return social.Stretch{Entries: o.Entries[start:max(start, end)], End: o.End || end < len(o.Entries)}
}

// fromOverflow goes on with a filtered page where the inbox has ended. If no entry of the inbox has passed, matches
// are rare, and the indexes in SQL find them faster.
func (s *Service) fromOverflow(
	ctx context.Context, g *gate.Gate, feed social.Feed, state postgres.FeedState, filter *social.FeedFilter, page *collector,
) error {
	if feed.Filter == nil || feed.IncludeReposts || page.Rest().OldestFirst || len(page.Items) == 0 {
		return nil
	}
	span := page.Rest()
	o, err := s.currentOverflow(ctx, state.Inbox, filter, span.Newer)
	if err != nil || o.top.OlderThan(span.Newer) {
		return err
	}
	stretches := []social.Stretch{o.entriesIn(span)}
	if feed.IncludeOwn {
		views, err := s.windows.Read(ctx, span, state.Outbox)
		if err != nil {
			s.opts.Fallback(ctx, "read windows", err)
			return nil
		}
		stretches = append(stretches, views[0].Stretch)
	}
	return s.addAdmitted(ctx, g, feed, state, filter, page, splitAfter(merge(stretches), feed, s.windows.Size()/3+1)...)
}

// currentOverflow returns a reader's overflow. It reads a new one if the inbox ends above the top of the cached one.
func (s *Service) currentOverflow(ctx context.Context, inbox social.ListVersion, filter *social.FeedFilter, inboxEnd social.Position) (o *overflow, err error) {
	// A page must have a backdated post as soon as any process has stored it.
	if err := s.store.SyncChanges(ctx); err != nil {
		return nil, err
	}
	kept := s.cachedWith(filter, inbox.Generation)
	if o = kept.overflow; o != nil && (!o.top.OlderThan(inboxEnd) || time.Since(o.madeAt) < minSettledAge) {
		return o, nil
	}
	kept.overflow = &overflow{}
	if kept.overflow.settled, kept.overflow.Stretch, err = s.readSettled(ctx, filter.Reader, 2*s.windows.Size()); err != nil {
		return nil, err
	}
	s.keepFilter(kept)
	return kept.overflow, nil
}
