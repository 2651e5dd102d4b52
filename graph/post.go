package graph

import (
	"context"

	"github.com/feedline/feedline/graph/generated"
	"github.com/feedline/feedline/graph/model"
	"github.com/feedline/feedline/internal/social"
)

func (s *Services) findPost(ctx context.Context, id social.Ref) (model.Post, error) {
	row, err := s.Posting.Find(ctx, id)
	if err != nil {
		return nil, err
	}
	return s.scope(ctx).NewPost(row)
}

// needPost gives a post as T, for a field that cannot be null.
func needPost[T any](found model.Post, err error) (T, error) {
	post, ok := found.(T)
	if !ok && err == nil {
		err = social.NotFound("post")
	}
	return post, err
}

func (r queryResolver) Blog(ctx context.Context, id social.Ref) (*model.Blog, error) {
	post, err := r.findPost(ctx, id)
	blog, _ := post.(*model.Blog)
	return blog, err
}

func (r queryResolver) Question(ctx context.Context, id social.Ref) (*model.Question, error) {
	post, err := r.findPost(ctx, id)
	question, _ := post.(*model.Question)
	return question, err
}

func (r queryResolver) Posts(ctx context.Context, kinds []social.Kind, first *int, after *string) (*generated.PostConnection, error) {
	scope := r.scope(ctx)
	return postConnection(scope, first, after, func(req social.PageRequest) (social.Page[social.Post], error) {
		return r.Posting.All(ctx, scope, kindsOrAll(kinds), req)
	})
}

func (r userResolver) Posts(ctx context.Context, u *model.User, kinds []social.Kind, first *int, after *string) (*generated.PostConnection, error) {
	return postConnection(u.Scope(), first, after, func(req social.PageRequest) (social.Page[social.Post], error) {
		return r.Posting.By(ctx, u.Scope(), u.ID().ID, kindsOrAll(kinds), req)
	})
}

type postReader func(social.PageRequest) (social.Page[social.Post], error)

func readPosts(scope *model.Scope, first *int, after *string, read postReader) (page social.Page[social.Post], nodes []model.Post, err error) {
	req, err := social.ParsePageRequest(first, after)
	if err == nil {
		page, err = read(req)
	}
	if err == nil {
		nodes, err = scope.NewPosts(page.Values())
	}
	return page, nodes, err
}

func postConnection(scope *model.Scope, first *int, after *string, read postReader) (*generated.PostConnection, error) {
	page, nodes, err := readPosts(scope, first, after, read)
	edges := model.Edges(page, nodes, func(at social.Position, node model.Post) generated.PostEdge {
		return generated.PostEdge{Cursor: at.Cursor(), Node: node}
	})
	return &generated.PostConnection{Edges: edges, Nodes: nodes, PageInfo: model.NewPageInfo(page)}, err
}

func (r blogResolver) Comments(ctx context.Context, b *model.Blog, first *int, after *string) (*generated.CommentConnection, error) {
	return r.comments(ctx, b.Scope(), b.ID().ID, first, after)
}

func (r questionResolver) Comments(ctx context.Context, q *model.Question, first *int, after *string) (*generated.CommentConnection, error) {
	return r.comments(ctx, q.Scope(), q.ID().ID, first, after)
}

func (s *Services) comments(ctx context.Context, scope *model.Scope, subject social.ID, first *int, after *string) (*generated.CommentConnection, error) {
	page, posts, err := readPosts(scope, first, after, func(req social.PageRequest) (social.Page[social.Post], error) {
		return s.Posting.Comments(ctx, scope, subject, req)
	})
	nodes := narrow[*model.Comment](posts)
	return &generated.CommentConnection{Edges: model.Edges(page, nodes, commentEdge), Nodes: nodes, PageInfo: model.NewPageInfo(page)}, err
}

func commentEdge(at social.Position, node *model.Comment) generated.CommentEdge {
	return generated.CommentEdge{Cursor: at.Cursor(), Node: node}
}
