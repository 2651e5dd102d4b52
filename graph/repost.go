package graph

import (
	"context"

	"github.com/feedline/feedline/graph/model"
	"github.com/feedline/feedline/internal/social"
)

func (r mutationResolver) Repost(ctx context.Context, id social.Ref) (*model.PostPayload, error) {
	return r.switchOnPost(ctx, r.Posting.SetRepost, id, true)
}

func (r mutationResolver) Unrepost(ctx context.Context, id social.Ref) (*model.PostPayload, error) {
	return r.switchOnPost(ctx, r.Posting.SetRepost, id, false)
}
