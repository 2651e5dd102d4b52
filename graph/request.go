package graph

import (
	"context"

	"github.com/feedline/feedline/graph/generated"
	"github.com/feedline/feedline/graph/model"
	"github.com/feedline/feedline/internal/social"
)

func (r queryResolver) FollowRequests(ctx context.Context, first *int, after *string) (*generated.FollowerConnection, error) {
	page, err := r.viewerPage(ctx, social.FollowRequests, first, after)
	if err != nil {
		return nil, err
	}
	viewer, err := need[*model.User](r.loaders(ctx), social.UserRef(social.CallerFrom(ctx).UserID))
	if err != nil {
		return nil, err
	}
	return followerConnection(page, nil, viewer.ReceivedRequestCount)
}

func (r mutationResolver) AcceptFollowRequest(ctx context.Context, user social.Ref) (*model.RelationPayload, error) {
	return r.answer(ctx, user, true)
}

func (r mutationResolver) RejectFollowRequest(ctx context.Context, user social.Ref) (*model.RelationPayload, error) {
	return r.answer(ctx, user, false)
}

func (s *Services) answer(ctx context.Context, user social.Ref, accept bool) (*model.RelationPayload, error) {
	viewer, err := s.requireWriter(ctx, social.WriteFollows)
	if err != nil {
		return nil, err
	}
	changed, err := s.Follows.Answer(ctx, viewer, user, accept)
	return s.relationPayload(ctx, user, changed, err)
}

func (r mutationResolver) RemoveFollower(ctx context.Context, user social.Ref) (*model.RelationPayload, error) {
	viewer, err := r.requireWriter(ctx, social.WriteFollows)
	if err != nil {
		return nil, err
	}
	changed, err := r.Follows.RemoveFollower(ctx, viewer, user)
	return r.relationPayload(ctx, user, changed, err)
}
