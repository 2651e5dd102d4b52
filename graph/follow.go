package graph

import (
	"context"

	"github.com/feedline/feedline/graph/generated"
	"github.com/feedline/feedline/graph/loader"
	"github.com/feedline/feedline/graph/model"
	"github.com/feedline/feedline/internal/feature/follow"
	"github.com/feedline/feedline/internal/social"
)

func (r mutationResolver) Follow(ctx context.Context, target social.Ref) (*model.FollowPayload, error) {
	return r.setFollow(ctx, target, true)
}

func (r mutationResolver) Unfollow(ctx context.Context, target social.Ref) (*model.FollowPayload, error) {
	return r.setFollow(ctx, target, false)
}

func (s *Services) setFollow(ctx context.Context, target social.Ref, on bool) (*model.FollowPayload, error) {
	viewer, err := s.requireWriter(ctx, social.WriteFollows)
	if err != nil {
		return nil, err
	}
	result, err := s.Follows.Set(ctx, viewer, target, on)
	return s.followPayload(ctx, target, result, err)
}

// SetFollowOptions is open to a user even where only a backend makes follows, as muting is.
func (r mutationResolver) SetFollowOptions(ctx context.Context, target social.Ref, edit social.FollowOptionsEdit) (*model.FollowPayload, error) {
	viewer, err := requireViewer(ctx)
	if err != nil {
		return nil, err
	}
	result, err := r.Follows.SetOptions(ctx, viewer, target, edit)
	return r.followPayload(ctx, target, result, err)
}

// followPayload takes the result of a write about one of the viewer's follows.
func (s *Services) followPayload(ctx context.Context, target social.Ref, result follow.Result, err error) (*model.FollowPayload, error) {
	if err != nil {
		return nil, err
	}
	payload, loaders := &model.FollowPayload{Requested: result.Requested}, s.loaders(ctx)
	if payload.Of, err = targetOf[model.Followable](loaders, target, result.Changed); err != nil {
		return nil, err
	}
	if node, ok := payload.Of.Node.(model.Followable); ok && result.Since != nil {
		payload.Edge = new(followeeEdge(social.Position{Time: *result.Since, ID: target.ID}, node))
	}
	payload.Viewer, err = need[*model.User](loaders, social.UserRef(social.CallerFrom(ctx).UserID))
	return payload, err
}

func (userResolver) Followers(_ context.Context, u *model.User, first *int, after *string) (*generated.FollowerConnection, error) {
	return followers(u, u.FollowerCount, first, after)
}

func (questionResolver) Followers(_ context.Context, q *model.Question, first *int, after *string) (*generated.FollowerConnection, error) {
	return followers(q, q.FollowerCount, first, after)
}

func followers(target model.Owner, total int, first *int, after *string) (*generated.FollowerConnection, error) {
	page, err := pageOf(target, social.WholeList(social.Followers), first, after)
	return followerConnection(page, err, total)
}

func followerConnection(page loader.Page, err error, total int) (*generated.FollowerConnection, error) {
	c, err := connect(page, err, followerEdge)
	if err != nil {
		return nil, err
	}
	return &generated.FollowerConnection{Edges: c.Edges, Nodes: c.Nodes, PageInfo: c.PageInfo, TotalCount: total}, nil
}

func followerEdge(at social.Position, node *model.User) generated.FollowerEdge {
	return generated.FollowerEdge{Cursor: at.Cursor(), Node: node, FollowedAt: at.Time}
}

func (userResolver) Followees(_ context.Context, u *model.User, kind *social.Kind, first *int, after *string) (*generated.FolloweeConnection, error) {
	name, err := social.Followed(model.FolloweeKind(kind))
	if err != nil {
		return nil, err
	}
	page, err := pageOf(u, social.WholeList(name), first, after)
	c, err := connect(page, err, followeeEdge)
	if err != nil {
		return nil, err
	}
	return &generated.FolloweeConnection{Edges: c.Edges, Nodes: c.Nodes, PageInfo: c.PageInfo, TotalCount: u.FolloweeCount(kind)}, nil
}

func followeeEdge(at social.Position, node model.Followable) model.FolloweeEdge {
	return model.FolloweeEdge{Cursor: at.Cursor(), Node: node, FollowedAt: at.Time}
}

// CommonFollowees is empty without a viewer: the field cannot be null, and must not take the user with it.
func (userResolver) CommonFollowees(_ context.Context, u *model.User, first *int, after *string) (*generated.UserConnection, error) {
	return userConnection(pageOf(u, social.WholeList(social.CommonFollowees), first, after))
}
