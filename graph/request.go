package graph

import (
	"cmp"
	"context"

	"github.com/feedline/feedline/graph/generated"
	"github.com/feedline/feedline/graph/model"
	"github.com/feedline/feedline/internal/feature/follow"
	"github.com/feedline/feedline/internal/social"
)

func (r queryResolver) FollowRequests(ctx context.Context, first *int, after *string, group *social.Ref) (*generated.FollowerConnection, error) {
	if group != nil {
		return r.joinRequests(ctx, *group, first, after)
	}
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

func (s *Services) joinRequests(ctx context.Context, id social.Ref, first *int, after *string) (*generated.FollowerConnection, error) {
	if err := cmp.Or(social.CallerFrom(ctx).RequireUserOrService(), id.Expect(social.KindGroup)); err != nil {
		return nil, err
	}
	group, err := need[*model.Group](s.loaders(ctx), id)
	if err != nil {
		return nil, err
	}
	page, err := pageOf(group, social.WholeList(social.FollowRequests), first, after)
	if page.Closed {
		return nil, social.ErrNotAdmin()
	}
	return followerConnection(page, err, group.ReceivedRequestCount)
}

func (r mutationResolver) AcceptFollowRequest(ctx context.Context, user social.Ref, group *social.Ref) (*model.RelationPayload, error) {
	return r.answer(ctx, follow.Follower{User: user, Group: group}, true)
}

func (r mutationResolver) RejectFollowRequest(ctx context.Context, user social.Ref, group *social.Ref) (*model.RelationPayload, error) {
	return r.answer(ctx, follow.Follower{User: user, Group: group}, false)
}

func (s *Services) answer(ctx context.Context, follower follow.Follower, accept bool) (*model.RelationPayload, error) {
	caller, err := s.requireAnyWriter(ctx, social.WriteFollows)
	if err != nil {
		return nil, err
	}
	changed, err := s.Follows.Answer(ctx, caller, follower, accept)
	return s.relationPayload(ctx, follower.User, changed, err)
}

func (r mutationResolver) RemoveFollower(ctx context.Context, user social.Ref, group *social.Ref) (*model.RelationPayload, error) {
	caller, err := r.requireAnyWriter(ctx, social.WriteFollows)
	if err != nil {
		return nil, err
	}
	changed, err := r.Follows.RemoveFollower(ctx, caller, follow.Follower{User: user, Group: group})
	return r.relationPayload(ctx, user, changed, err)
}
