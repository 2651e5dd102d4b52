package graph

import (
	"context"

	"github.com/feedline/feedline/graph/generated"
	"github.com/feedline/feedline/graph/loader"
	"github.com/feedline/feedline/graph/model"
	"github.com/feedline/feedline/internal/feature/feed"
	"github.com/feedline/feedline/internal/social"
)

func (s *Services) viewerFeed(
	ctx context.Context, kinds []social.Kind, includeOwn, includeReposts *bool, filter *generated.PostFilter,
) (which social.Feed, err error) {
	which = social.Feed{Kinds: kindsOrAll(kinds), IncludeOwn: orZero(includeOwn), IncludeReposts: orZero(includeReposts)}
	if which.Reader, err = requireViewer(ctx); err == nil && filter != nil {
		which.Filter, err = filterOf(s.loaders(ctx), filter)
	}
	return which, err
}

func (r queryResolver) Feed(
	ctx context.Context, first *int, cursor *feed.Cursor, after *string, last *int, before *string,
	kinds []social.Kind, includeOwn, includeReposts *bool, filter *generated.PostFilter,
) (*model.FeedConnection, error) {
	which, err := r.viewerFeed(ctx, kinds, includeOwn, includeReposts, filter)
	if err != nil {
		return nil, err
	}
	req := feed.Request{Feed: which, First: first, Last: last, Cursor: cursor, After: orZero(after), Before: orZero(before)}
	page, err := r.Feeds.Read(ctx, r.gate(ctx), req)
	if err != nil {
		return nil, err
	}
	return model.NewFeedConnection(loader.New(ctx, page.Gate, r.Lists), page)
}

func (r mutationResolver) MarkFeedSeen(ctx context.Context, cursor string) (*generated.UserPayload, error) {
	viewer, err := requireViewer(ctx)
	if err != nil {
		return nil, err
	}
	if err := r.Feeds.MarkSeen(ctx, viewer, cursor); err != nil {
		return nil, err
	}
	user, err := need[*model.User](r.loaders(ctx), social.UserRef(viewer))
	return &generated.UserPayload{User: user}, err
}

func (r userResolver) FeedSeenCursor(ctx context.Context, user *model.User) (*string, error) {
	if !user.IsViewer() {
		return nil, nil
	}
	return loader.Once(user.Siblings().Loaders, "seen cursor", func() (*string, error) { return r.Feeds.SeenCursor(ctx, user.User.ID) })
}

func (r userResolver) UnseenFeedCount(ctx context.Context, user *model.User) (*int, error) {
	if !user.IsViewer() {
		return nil, nil
	}
	count, err := loader.Once(user.Siblings().Loaders, "unseen count", func() (int, error) { return r.Feeds.UnseenCount(ctx, r.gate(ctx)) })
	return &count, err
}
