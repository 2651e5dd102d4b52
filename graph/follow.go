package graph

import (
	"context"

	"github.com/feedline/feedline/graph/generated"
	"github.com/feedline/feedline/graph/model"
	"github.com/feedline/feedline/internal/social"
)

func (r mutationResolver) Follow(ctx context.Context, target social.Ref) (*generated.FollowPayload, error) {
	viewer, err := requireViewer(ctx)
	if err != nil {
		return nil, err
	}
	at, changed, err := r.Follows.Follow(ctx, viewer, target)
	if err != nil {
		return nil, err
	}
	payload, err := r.followPayload(ctx, viewer, target, changed)
	if err == nil {
		payload.Edge = new(followeeEdge(social.Position{Time: at, ID: target.ID}, payload.Target))
	}
	return payload, err
}

func (r mutationResolver) Unfollow(ctx context.Context, target social.Ref) (*generated.FollowPayload, error) {
	viewer, err := requireViewer(ctx)
	if err != nil {
		return nil, err
	}
	changed, err := r.Follows.Unfollow(ctx, viewer, target)
	if err != nil {
		return nil, err
	}
	return r.followPayload(ctx, viewer, target, changed)
}

func (s *Services) followPayload(ctx context.Context, viewer social.ID, target social.Ref, changed bool) (_ *generated.FollowPayload, err error) {
	payload := &generated.FollowPayload{Changed: changed}
	if target.Kind == social.KindUser {
		payload.Target, err = s.needUser(ctx, target.ID)
	} else {
		payload.Target, err = needPost[model.Followable](s.findPost(ctx, target))
	}
	if err == nil {
		payload.Viewer, err = s.needUser(ctx, viewer)
	}
	return payload, err
}

func (r userResolver) Followers(ctx context.Context, u *model.User, first *int, after *string) (*generated.FollowerConnection, error) {
	return r.followers(ctx, u.Scope(), u.ID().ID, u.FollowerCount, first, after)
}

func (r questionResolver) Followers(ctx context.Context, q *model.Question, first *int, after *string) (*generated.FollowerConnection, error) {
	return r.followers(ctx, q.Scope(), q.ID().ID, q.FollowerCount, first, after)
}

func (s *Services) followers(
	ctx context.Context, scope *model.Scope, target social.ID, total int, first *int, after *string,
) (*generated.FollowerConnection, error) {
	req, err := social.ParsePageRequest(first, after)
	if err != nil {
		return nil, err
	}
	page, err := s.Follows.Followers(ctx, scope, target, req)
	nodes := scope.NewUsers(page.Values())
	edges := model.Edges(page, nodes, func(at social.Position, node *model.User) generated.FollowerEdge {
		return generated.FollowerEdge{Cursor: at.Cursor(), Node: node, FollowedAt: at.Time}
	})
	return &generated.FollowerConnection{Edges: edges, Nodes: nodes, PageInfo: model.NewPageInfo(page), TotalCount: total}, err
}

func (r userResolver) Followees(ctx context.Context, u *model.User, kind *social.Kind, first *int, after *string) (*generated.FolloweeConnection, error) {
	req, err := social.ParsePageRequest(first, after)
	if err != nil {
		return nil, err
	}
	scope := u.Scope()
	if orZero(kind) != social.KindQuestion {
		page, err := r.Follows.FollowedUsers(ctx, scope, u.ID().ID, req)
		return followeeConnection(page, scope.NewUsers(page.Values()), u.FollowedUserCount), err
	}
	page, err := r.Follows.FollowedQuestions(ctx, scope, u.ID().ID, req)
	if err != nil {
		return nil, err
	}
	questions, err := scope.NewPosts(page.Values())
	return followeeConnection(page, questions, u.FollowedQuestionCount), err
}

func followeeConnection[T, Node any](page social.Page[T], followees []Node, total int) *generated.FolloweeConnection {
	nodes := narrow[model.Followable](followees)
	return &generated.FolloweeConnection{
		Edges: model.Edges(page, nodes, followeeEdge), Nodes: nodes, PageInfo: model.NewPageInfo(page), TotalCount: total,
	}
}

func followeeEdge(at social.Position, node model.Followable) generated.FolloweeEdge {
	return generated.FolloweeEdge{Cursor: at.Cursor(), Node: node, FollowedAt: at.Time}
}

// CommonFollowees is empty without a viewer: the field cannot be null, and must not take the user with it.
func (r userResolver) CommonFollowees(ctx context.Context, u *model.User, first *int, after *string) (*generated.UserConnection, error) {
	req, err := social.ParsePageRequest(first, after)
	if err != nil {
		return nil, err
	}
	scope := u.Scope()
	page, err := r.Follows.CommonFollowees(ctx, scope, u.ID().ID, scope.Caller.UserID, req)
	return userConnection(scope, page), err
}

func userConnection(scope *model.Scope, page social.Page[social.User]) *generated.UserConnection {
	nodes := scope.NewUsers(page.Values())
	edges := model.Edges(page, nodes, func(at social.Position, node *model.User) generated.UserEdge {
		return generated.UserEdge{Cursor: at.Cursor(), Node: node}
	})
	return &generated.UserConnection{Edges: edges, Nodes: nodes, PageInfo: model.NewPageInfo(page)}
}
