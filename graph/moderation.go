package graph

import (
	"context"

	"github.com/feedline/feedline/graph/generated"
	"github.com/feedline/feedline/graph/model"
	"github.com/feedline/feedline/internal/social"
)

func (r mutationResolver) Report(ctx context.Context, target social.Ref, reason string) (*generated.ReportPayload, error) {
	changed, err := r.Moderation.Report(ctx, social.CallerFrom(ctx), target, reason)
	return &generated.ReportPayload{Changed: changed}, err
}

func (r mutationResolver) CloseReport(ctx context.Context, id social.Ref) (*generated.ReportPayload, error) {
	changed, err := r.Moderation.Close(ctx, social.CallerFrom(ctx), id)
	return &generated.ReportPayload{Changed: changed}, err
}

func (r mutationResolver) SetPostHidden(ctx context.Context, id social.Ref, hidden bool) (*model.PostPayload, error) {
	changed, err := r.Moderation.SetHidden(ctx, social.CallerFrom(ctx), id, hidden)
	return r.postPayload(ctx, id, changed, err)
}

func (r mutationResolver) SetUserSuspended(ctx context.Context, id social.Ref, suspended bool) (*generated.UserPayload, error) {
	if err := r.Moderation.SetSuspended(ctx, social.CallerFrom(ctx), id, suspended); err != nil {
		return nil, err
	}
	user, err := need[*model.User](r.loaders(ctx), id)
	return &generated.UserPayload{User: user}, err
}

func (r queryResolver) Reports(ctx context.Context, first *int, after *string) (*generated.ReportConnection, error) {
	req, err := social.ParsePageRequest(first, after)
	if err != nil {
		return nil, err
	}
	loaders := r.loaders(ctx)
	page, err := r.Moderation.Reports(ctx, loaders.Gate, req)
	if err != nil {
		return nil, err
	}
	nodes, err := model.NewReports(loaders, page.Values(), r.Moderation)
	edges := model.Edges(page, nodes, func(at social.Position, node *model.Report) generated.ReportEdge {
		return generated.ReportEdge{Cursor: at.Cursor(), Node: node}
	})
	return &generated.ReportConnection{Edges: edges, Nodes: nodes, PageInfo: model.NewPageInfo(page)}, err
}

func (r queryResolver) HiddenPosts(ctx context.Context, first *int, after *string) (*generated.PostConnection, error) {
	return postConnection(r.servicePage(ctx, social.HiddenPosts, first, after))
}

func (r queryResolver) SuspendedUsers(ctx context.Context, first *int, after *string) (*generated.UserConnection, error) {
	return userConnection(r.servicePage(ctx, social.SuspendedUsers, first, after))
}
