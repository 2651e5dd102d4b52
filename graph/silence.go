package graph

import (
	"context"

	"github.com/feedline/feedline/graph/generated"
	"github.com/feedline/feedline/internal/social"
)

func (r mutationResolver) Mute(ctx context.Context, user social.Ref) (*generated.RelationPayload, error) {
	return r.silence(ctx, r.Follows.SetMute, user, true)
}

func (r mutationResolver) Unmute(ctx context.Context, user social.Ref) (*generated.RelationPayload, error) {
	return r.silence(ctx, r.Follows.SetMute, user, false)
}

func (r mutationResolver) Block(ctx context.Context, user social.Ref) (*generated.RelationPayload, error) {
	return r.silence(ctx, r.Follows.SetBlock, user, true)
}

func (r mutationResolver) Unblock(ctx context.Context, user social.Ref) (*generated.RelationPayload, error) {
	return r.silence(ctx, r.Follows.SetBlock, user, false)
}

func (s *Services) silence(
	ctx context.Context, set func(context.Context, social.ID, social.Ref, bool) (bool, error), user social.Ref, on bool,
) (*generated.RelationPayload, error) {
	viewer, err := requireViewer(ctx)
	if err != nil {
		return nil, err
	}
	payload := &generated.RelationPayload{}
	if payload.Changed, err = set(ctx, viewer, user, on); err != nil {
		return nil, err
	}
	if payload.User, err = s.needUser(ctx, user.ID); err != nil {
		return nil, err
	}
	payload.Viewer, err = s.needUser(ctx, viewer)
	return payload, err
}

func (r queryResolver) MutedUsers(ctx context.Context, first *int, after *string) (*generated.UserConnection, error) {
	return r.silenced(ctx, social.Mutes, first, after)
}

func (r queryResolver) BlockedUsers(ctx context.Context, first *int, after *string) (*generated.UserConnection, error) {
	return r.silenced(ctx, social.Blocks, first, after)
}

func (s *Services) silenced(ctx context.Context, relation social.Relation, first *int, after *string) (*generated.UserConnection, error) {
	viewer, req, err := viewerPage(ctx, first, after)
	if err != nil {
		return nil, err
	}
	scope := s.scope(ctx)
	page, err := s.Follows.Silenced(ctx, scope, relation, viewer, req)
	return userConnection(scope, page), err
}

// viewerPage checks a request for one of the viewer's own lists.
func viewerPage(ctx context.Context, first *int, after *string) (viewer social.ID, req social.PageRequest, err error) {
	if viewer, err = requireViewer(ctx); err == nil {
		req, err = social.ParsePageRequest(first, after)
	}
	return viewer, req, err
}
