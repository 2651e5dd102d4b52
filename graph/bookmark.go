package graph

import (
	"context"

	"github.com/feedline/feedline/graph/generated"
	"github.com/feedline/feedline/graph/model"
	"github.com/feedline/feedline/internal/social"
)

func (r mutationResolver) SetBookmark(ctx context.Context, id social.Ref, on bool) (*model.PostPayload, error) {
	return r.switchOnPost(ctx, r.Posting.SetBookmark, id, on)
}

func (userResolver) Bookmarks(_ context.Context, u *model.User, first *int, after *string) (*generated.PostConnection, error) {
	return privatePosts(u, social.Bookmarks, first, after)
}
