package graph

import (
	"context"

	"github.com/feedline/feedline/graph/generated"
	"github.com/feedline/feedline/graph/loader"
	"github.com/feedline/feedline/graph/model"
	"github.com/feedline/feedline/internal/social"
)

func (r queryResolver) Blog(ctx context.Context, id social.Ref) (*model.Blog, error) {
	return find[*model.Blog](r.loaders(ctx), id)
}

func (r queryResolver) Question(ctx context.Context, id social.Ref) (*model.Question, error) {
	return find[*model.Question](r.loaders(ctx), id)
}

func (r queryResolver) Posts(
	ctx context.Context, kinds []social.Kind, first *int, after *string, withoutMuted *bool, filter *generated.PostFilter,
) (_ *generated.PostConnection, err error) {
	query := social.ListQuery{Name: social.AllPosts, Kinds: kindsOrAll(kinds), WithoutMuted: orZero(withoutMuted)}
	if query.Filter, err = filterOf(r.loaders(ctx), filter); err != nil {
		return nil, err
	}
	return postConnection(r.rootPage(ctx, 0, query, first, after))
}

func (r queryResolver) SearchPosts(
	ctx context.Context, text string, kinds []social.Kind, filter *generated.PostFilter, first *int, after *string,
) (*generated.PostConnection, error) {
	req, err := social.ParsePageRequest(first, after)
	if err != nil {
		return nil, err
	}
	loaders, query := r.loaders(ctx), social.ListQuery{Kinds: kindsOrAll(kinds)}
	if query.Filter, err = filterOf(loaders, filter); err != nil {
		return nil, err
	}
	page, err := r.Discovery.SearchPosts(ctx, loaders.Gate, text, query, req)
	return postConnection(loader.Page{Page: page, Siblings: loaders.Together(page.Values()...)}, err)
}

func (userResolver) Posts(
	_ context.Context, u *model.User, kinds []social.Kind, first *int, after *string, includeReposts *bool, filter *generated.PostFilter,
) (*generated.PostConnection, error) {
	return postsOf(u, social.ListQuery{Kinds: kindsOrAll(kinds), IncludeReposts: orZero(includeReposts)}, filter, first, after)
}

func (blogResolver) Comments(
	_ context.Context, b *model.Blog, first *int, after *string, withoutMuted, topLevelOnly, oldestFirst *bool,
) (*generated.CommentConnection, error) {
	return commentConnection(pageOf(b, comments(withoutMuted, topLevelOnly, oldestFirst), first, after))
}

func (questionResolver) Comments(
	_ context.Context, q *model.Question, first *int, after *string, withoutMuted, topLevelOnly, oldestFirst *bool,
) (*generated.CommentConnection, error) {
	return commentConnection(pageOf(q, comments(withoutMuted, topLevelOnly, oldestFirst), first, after))
}

func comments(withoutMuted, topLevelOnly, oldestFirst *bool) social.ListQuery {
	query := social.WholeList(social.Comments)
	if orZero(topLevelOnly) {
		query.Name = social.TopLevelComments
	}
	query.WithoutMuted, query.OldestFirst = orZero(withoutMuted), orZero(oldestFirst)
	return query
}

func (commentResolver) Replies(_ context.Context, c *model.Comment, first *int, after *string, withoutMuted *bool) (*generated.CommentConnection, error) {
	query := social.WholeList(social.Replies)
	query.WithoutMuted, query.OldestFirst = orZero(withoutMuted), true
	return commentConnection(pageOf(c, query, first, after))
}
