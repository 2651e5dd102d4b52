package graph

import (
	"context"

	"github.com/feedline/feedline/graph/model"
	"github.com/feedline/feedline/internal/social"
)

func (r mutationResolver) Repost(ctx context.Context, id social.Ref) (*model.PostPayload, error) {
	return r.setRepost(ctx, id, true)
}

func (r mutationResolver) Unrepost(ctx context.Context, id social.Ref) (*model.PostPayload, error) {
	return r.setRepost(ctx, id, false)
}

func (s *Services) setRepost(ctx context.Context, id social.Ref, on bool) (*model.PostPayload, error) {
	viewer, err := requireViewer(ctx)
	if err != nil {
		return nil, err
	}
	changed, err := s.Posting.SetRepost(ctx, viewer, id, on)
	return s.postPayload(ctx, id, changed, err)
}
