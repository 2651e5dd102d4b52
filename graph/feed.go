package graph

import (
	"context"

	"github.com/feedline/feedline/graph/loader"
	"github.com/feedline/feedline/graph/model"
	"github.com/feedline/feedline/internal/feature/feed"
	"github.com/feedline/feedline/internal/social"
)

func viewerFeed(ctx context.Context, kinds []social.Kind, includeOwn, includeReposts *bool) (social.Feed, error) {
	viewer, err := requireViewer(ctx)
	return social.Feed{Reader: viewer, Kinds: kindsOrAll(kinds), IncludeOwn: orZero(includeOwn), IncludeReposts: orZero(includeReposts)}, err
}

func (r queryResolver) Feed(
	ctx context.Context, first *int, cursor *feed.Cursor, after *string, last *int, before *string,
	kinds []social.Kind, includeOwn, includeReposts *bool,
) (*model.FeedConnection, error) {
	which, err := viewerFeed(ctx, kinds, includeOwn, includeReposts)
	if err != nil {
		return nil, err
	}
	return r.readFeed(ctx, feed.Request{Feed: which, First: first, Last: last, Cursor: cursor, After: orZero(after), Before: orZero(before)})
}

func (s *Services) readFeed(ctx context.Context, req feed.Request) (*model.FeedConnection, error) {
	page, err := s.Feeds.Read(ctx, s.gate(ctx), req)
	if err != nil {
		return nil, err
	}
	return model.NewFeedConnection(loader.New(ctx, page.Gate, s.Lists), page)
}
