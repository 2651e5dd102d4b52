package feed

import (
	"context"
	"time"

	"github.com/feedline/feedline/internal/social"
	"github.com/feedline/feedline/internal/view/gate"
)

const (
	// firstReadSize is how many entries newer than a tail are asked for at first. It is small because Redis sends
	// that many from each window, however few of them are newer.
	firstReadSize = social.DefaultPageSize + 1
	// minTailAge keeps a busy feed from having its tail read again and again.
	minTailAge = time.Minute
)

// Ranks returns the ranks of the newest social.MaxRanked posts in the viewer's feed, and the viewer's filter.
// The newest posts are read like a page of the feed, and the older ones come from the cached tail.
func (s *Service) Ranks(ctx context.Context, g *gate.Gate) ([]social.PostRank, *social.FeedFilter, error) {
	state, err := s.snapshot(ctx, g.Viewer().UserID)
	if err != nil {
		return nil, nil, err
	}
	filter, err := s.filter(ctx, state.Inbox)
	if err != nil {
		return nil, nil, err
	}
	g = g.WithFeedFilter(filter)
	if filter.Version != state.Inbox.Version || !s.store.HearsChanges() {
		ranks, err := s.fillRanks(ctx, g, nil, social.Top())
		return ranks, filter, err
	}

	t, err := s.currentTail(ctx, g, state.Inbox, filter)
	if err != nil {
		return nil, nil, err
	}
	ranks, err := s.ranksAbove(ctx, g, state, t.top)
	if err != nil {
		return nil, nil, err
	}
	// Once many posts are newer than the tail, it is dropped, so that the next request reads one that has them.
	if outgrown := len(ranks) >= min(s.windows.Size(), social.MaxRanked); outgrown && time.Since(t.madeAt) > minTailAge {
		s.keepFilter(cachedFilter{FeedFilter: filter, generation: state.Inbox.Generation})
	}
	ranks, err = s.fillRanks(ctx, g, t.appendRanks(ranks), t.last)
	return ranks, filter, err
}

// ranksAbove returns the ranks of the newest posts above a position.
func (s *Service) ranksAbove(ctx context.Context, g *gate.Gate, state snapshot, end social.Position) ([]social.PostRank, error) {
	ranks := make([]social.PostRank, 0, social.MaxRanked)
	for span := (social.Span{Newer: social.Top(), Older: end, Limit: firstReadSize}); span.Limit > 0; span.Limit = social.MaxRanked - len(ranks) {
		items, _, err := s.collect(ctx, g, social.DefaultFeed(g.Viewer().UserID), state, span)
		if err != nil {
			return nil, err
		}
		for _, item := range items {
			ranks, span.Newer = append(ranks, item.Value.Rank(s.opts.RankHalfLife)), item.Position
		}
		if len(items) < span.Limit {
			break
		}
	}
	return ranks, nil
}

// fillRanks adds the ranks of the posts below a position, until there are social.MaxRanked.
func (s *Service) fillRanks(ctx context.Context, g *gate.Gate, ranks []social.PostRank, below social.Position) ([]social.PostRank, error) {
	if len(ranks) == social.MaxRanked || below == social.Bottom() {
		return ranks, nil
	}
	posts, err := s.newest(ctx, g, social.Span{Newer: below, Older: social.Bottom(), Limit: social.MaxRanked - len(ranks)})
	for _, post := range posts {
		ranks = append(ranks, post.Rank(s.opts.RankHalfLife))
	}
	return ranks, err
}
