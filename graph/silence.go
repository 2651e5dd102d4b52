package graph

import (
	"context"

	"github.com/feedline/feedline/graph/generated"
	"github.com/feedline/feedline/graph/model"
	"github.com/feedline/feedline/internal/social"
)

func (r mutationResolver) Mute(ctx context.Context, user social.Ref) (*model.RelationPayload, error) {
	return r.silence(ctx, r.Follows.SetMute, user, true)
}

func (r mutationResolver) Unmute(ctx context.Context, user social.Ref) (*model.RelationPayload, error) {
	return r.silence(ctx, r.Follows.SetMute, user, false)
}

func (r mutationResolver) Block(ctx context.Context, user social.Ref) (*model.RelationPayload, error) {
	return r.silence(ctx, r.Follows.SetBlock, user, true)
}

func (r mutationResolver) Unblock(ctx context.Context, user social.Ref) (*model.RelationPayload, error) {
	return r.silence(ctx, r.Follows.SetBlock, user, false)
}

func (s *Services) silence(
	ctx context.Context, set func(context.Context, social.ID, social.Ref, bool) (bool, error), user social.Ref, on bool,
) (*model.RelationPayload, error) {
	viewer, err := requireViewer(ctx)
	if err != nil {
		return nil, err
	}
	changed, err := set(ctx, viewer, user, on)
	return s.relationPayload(ctx, user, changed, err)
}

// relationPayload takes the result of the viewer's write about another user.
func (s *Services) relationPayload(ctx context.Context, user social.Ref, changed bool, err error) (*model.RelationPayload, error) {
	if err != nil {
		return nil, err
	}
	payload, loaders := &model.RelationPayload{}, s.loaders(ctx)
	if payload.Of, err = targetOf[*model.User](loaders, user, changed); err != nil {
		return nil, err
	}
	if viewer := social.CallerFrom(ctx).UserID; viewer != 0 {
		payload.By, err = need[*model.User](loaders, social.UserRef(viewer))
	}
	return payload, err
}

func (r queryResolver) MutedUsers(ctx context.Context, first *int, after *string) (*generated.UserConnection, error) {
	return userConnection(r.viewerPage(ctx, social.MutedUsers, first, after))
}

func (r queryResolver) BlockedUsers(ctx context.Context, first *int, after *string) (*generated.UserConnection, error) {
	return userConnection(r.viewerPage(ctx, social.BlockedUsers, first, after))
}
