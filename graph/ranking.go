package graph

import (
	"cmp"
	"context"

	"github.com/feedline/feedline/graph/generated"
	"github.com/feedline/feedline/graph/loader"
	"github.com/feedline/feedline/graph/model"
	"github.com/feedline/feedline/internal/base/collect"
	"github.com/feedline/feedline/internal/feature/discover"
	"github.com/feedline/feedline/internal/social"
	"github.com/feedline/feedline/internal/view/gate"
)

func (r queryResolver) RankedFeed(
	ctx context.Context, scope *discover.Scope, topic *social.Ref, filter *generated.PostFilter, ranking, params *string, first *int, after *string,
) (*generated.PostConnection, error) {
	only, err := filterOf(r.loaders(ctx), filter)
	if err != nil {
		return nil, err
	}
	page, err := r.Discovery.Ranked(ctx, r.gate(ctx), discover.RankRequest{
		Selection: discover.Selection{Scope: cmp.Or(orZero(scope), discover.Following), Topic: topic, Filter: only, Params: orZero(params)},
		Ranking:   orZero(ranking), First: sizeOr(first, social.DefaultPageSize), After: orZero(after),
	})
	if err != nil {
		return nil, err
	}
	loaders := loader.New(ctx, page.Gate, r.Lists)
	nodes, err := model.Nodes[model.Post](page.Posts, loaders.Together(page.Posts...))
	info := &model.PageInfo{HasNextPage: page.HasNext, HasPreviousPage: orZero(after) != ""}
	if n := len(page.Cursors); n > 0 {
		info.StartCursor, info.EndCursor = &page.Cursors[0], &page.Cursors[n-1]
	}
	return &generated.PostConnection{Edges: model.RankedEdges(loaders, page, nodes), Nodes: nodes, PageInfo: info}, err
}

func (r queryResolver) ExplainRanking(
	ctx context.Context, user generated.Reference, scope discover.Scope, formula string, params *string,
	topic *social.Ref, filter *generated.PostFilter, first *int,
) ([]*generated.Scored, error) {
	reference, err := referenceOf("user", &user)
	if err := cmp.Or(social.CallerFrom(ctx).RequireService(), err); err != nil {
		return nil, err
	}
	loaders := r.loaders(ctx)
	only, err := filterOf(loaders, filter)
	if err != nil {
		return nil, err
	}
	explained, err := r.Discovery.Explain(ctx, loaders.Gate, discover.ExplainRequest{
		Selection: discover.Selection{Scope: scope, Topic: topic, Filter: only, Params: orZero(params)},
		User:      reference, Formula: formula, First: sizeOr(first, social.DefaultPageSize),
	})
	if err != nil {
		return nil, err
	}
	posts, err := loaders.Gate.Posts(ctx, collect.Map(explained, func(e discover.Explained) social.ID { return e.Post }))
	if err != nil {
		return nil, err
	}
	return scoredPosts(loaders, explained, posts)
}

// scoredPosts pairs explanations with their posts, and leaves out any that has just been deleted.
func scoredPosts(loaders *loader.Loaders, explained []discover.Explained, posts []*gate.Post) (rows []*generated.Scored, err error) {
	var objects []gate.Object
	for i, e := range explained {
		if posts[i] == nil {
			continue
		}
		row := &generated.Scored{Score: e.Score, Variables: e.Variables}
		if e.Failure != nil {
			row.Error = new(e.Failure.Error())
		}
		rows, objects = append(rows, row), append(objects, posts[i])
	}
	nodes, err := model.Nodes[model.Post](objects, loaders.Together(objects...))
	for i, node := range nodes {
		rows[i].Post = node
	}
	return rows, err
}

func (r queryResolver) Rankings(ctx context.Context) ([]*social.Ranking, error) {
	if err := social.CallerFrom(ctx).RequireService(); err != nil {
		return nil, err
	}
	rankings, err := r.Discovery.Rankings(ctx)
	return collect.Map(rankings, func(ranking social.Ranking) *social.Ranking { return &ranking }), err
}

func (r mutationResolver) SetRanking(ctx context.Context, name string, formula *string) (*social.Ranking, error) {
	if err := social.CallerFrom(ctx).RequireService(); err != nil {
		return nil, err
	}
	if formula == nil {
		return nil, r.Discovery.DeleteRanking(ctx, name)
	}
	ranking := social.Ranking{Name: name, Formula: *formula}
	if err := r.Discovery.SetRanking(ctx, ranking); err != nil {
		return nil, err
	}
	return &ranking, nil
}

func (r mutationResolver) DismissPost(ctx context.Context, id social.Ref) (*model.PostPayload, error) {
	return r.switchOnPost(ctx, func(ctx context.Context, viewer social.ID, post social.Ref, _ bool) (bool, error) {
		return r.Posting.Dismiss(ctx, viewer, post)
	}, id, true)
}
