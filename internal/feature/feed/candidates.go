package feed

import (
	"context"
	"time"

	"github.com/feedline/feedline/internal/social"
	"github.com/feedline/feedline/internal/view/gate"
)

// firstReadSize is how many entries newer than a tail are asked for at first. It is small because Redis sends
// that many from each window, however few of them are newer.
const firstReadSize = social.DefaultPageSize + 1

// Candidates returns the newest social.MaxRanked posts in the viewer's feed that pass a filter, which may be nil.
// It puts them in found, which is empty and may have room. It also returns whom the viewer follows and silences.
// Without a filter, only the newest posts are read like a page of the feed, and the older ones come from the cached tail.
func (s *Service) Candidates(
	ctx context.Context, g *gate.Gate, only *social.PostFilter, found []social.Candidate,
) ([]social.Candidate, *social.FeedFilter, error) {
	state, err := s.snapshot(ctx, g.Viewer().UserID)
	if err != nil {
		return nil, nil, err
	}
	filter, err := s.filter(ctx, state.Inbox)
	if err != nil {
		return nil, nil, err
	}
	g = g.WithFeedFilter(filter)
	feed := social.DefaultFeed(g.Viewer().UserID)
	if feed.Filter = only; only != nil || filter.Version != state.Inbox.Version || !s.store.HearsChanges() {
		found, err = s.fillCandidates(ctx, g, feed, state, found, social.Top())
		return found, filter, err
	}

	t, err := s.currentTail(ctx, g, state.Inbox, filter)
	if err != nil {
		return nil, nil, err
	}
	found, err = s.candidatesAbove(ctx, g, state, found, t.top)
	if err != nil {
		return nil, nil, err
	}
	// Once many posts are newer than the tail, it is dropped, so that the next request reads one that has them.
	if outgrown := len(found) >= min(s.windows.Size(), social.MaxRanked); outgrown && time.Since(t.madeAt) > minSettledAge {
		kept := s.cachedWith(filter, state.Inbox.Generation)
		kept.tail = nil
		s.keepFilter(kept)
	}
	found, err = s.fillCandidates(ctx, g, feed, state, t.candidates.AppendShown(found, social.MaxRanked-len(found)), t.last)
	return found, filter, err
}

// candidatesAbove adds the newest posts above a position to found, which is empty.
func (s *Service) candidatesAbove(
	ctx context.Context, g *gate.Gate, state snapshot, found []social.Candidate, end social.Position,
) ([]social.Candidate, error) {
	for span := (social.Span{Newer: social.Top(), Older: end, Limit: firstReadSize}); span.Limit > 0; span.Limit = social.MaxRanked - len(found) {
		items, _, err := s.collect(ctx, g, social.DefaultFeed(g.Viewer().UserID), state, span)
		if err != nil {
			return nil, err
		}
		for _, item := range items {
			found, span.Newer = append(found, item.Value.Candidate()), item.Position
		}
		if len(items) < span.Limit {
			break
		}
	}
	return found, nil
}

// fillCandidates adds the posts below a position, until there are social.MaxRanked.
func (s *Service) fillCandidates(
	ctx context.Context, g *gate.Gate, feed social.Feed, state snapshot, found []social.Candidate, below social.Position,
) ([]social.Candidate, error) {
	if len(found) == social.MaxRanked || below == social.Bottom() {
		return found, nil
	}
	items, _, err := s.collect(ctx, g, feed, state, social.Span{Newer: below, Older: social.Bottom(), Limit: social.MaxRanked - len(found)})
	for _, item := range items {
		found = append(found, item.Value.Candidate())
	}
	return found, err
}
