package graph

import (
	"context"

	"github.com/feedline/feedline/graph/generated"
	"github.com/feedline/feedline/graph/model"
	"github.com/feedline/feedline/internal/social"
)

func (r queryResolver) Blog(ctx context.Context, id social.Ref) (*model.Blog, error) {
	return find[*model.Blog](r.loaders(ctx), id)
}

func (r queryResolver) Question(ctx context.Context, id social.Ref) (*model.Question, error) {
	return find[*model.Question](r.loaders(ctx), id)
}

func (r queryResolver) Posts(ctx context.Context, kinds []social.Kind, first *int, after *string, withoutMuted *bool) (*generated.PostConnection, error) {
	query := social.ListQuery{Name: social.AllPosts, Kinds: kindsOrAll(kinds), WithoutMuted: orZero(withoutMuted)}
	return postConnection(r.rootPage(ctx, 0, query, first, after))
}

func (userResolver) Posts(
	_ context.Context, u *model.User, kinds []social.Kind, first *int, after *string, includeReposts *bool,
) (*generated.PostConnection, error) {
	query := social.ListQuery{Name: social.Outbox, Owner: social.KindUser, Kinds: kindsOrAll(kinds), IncludeReposts: orZero(includeReposts)}
	return postConnection(pageOf(u, query, first, after))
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
