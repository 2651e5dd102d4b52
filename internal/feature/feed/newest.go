package feed

import (
	"context"

	"github.com/feedline/feedline/internal/social"
	"github.com/feedline/feedline/internal/view/gate"
)

// newest returns the posts of a span of the viewer's feed. Unlike a page, it may be of any length.
func (s *Service) newest(ctx context.Context, g *gate.Gate, feed social.Feed, span social.Span) ([]*gate.Post, error) {
	state, err := s.snapshot(ctx, g.Viewer().UserID)
	if err != nil {
		return nil, err
	}
	items, _, err := s.collect(ctx, g, feed, state, span)
	return social.Page[*gate.Post]{Items: items}.Values(), err
}

// Filter returns whom a reader follows and silences now.
func (s *Service) Filter(ctx context.Context, reader social.ID) (*social.FeedFilter, error) {
	state, err := s.store.FeedState(ctx, reader)
	if err != nil {
		return nil, err
	}
	return s.filter(ctx, state.Inbox)
}
