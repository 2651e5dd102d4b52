package graph

import (
	"context"

	"github.com/feedline/feedline/graph/generated"
	"github.com/feedline/feedline/graph/model"
	"github.com/feedline/feedline/internal/social"
)

func (r mutationResolver) Like(ctx context.Context, id social.Ref) (*model.PostPayload, error) {
	return r.setLike(ctx, id, true)
}

func (r mutationResolver) Unlike(ctx context.Context, id social.Ref) (*model.PostPayload, error) {
	return r.setLike(ctx, id, false)
}

func (s *Services) setLike(ctx context.Context, id social.Ref, on bool) (*model.PostPayload, error) {
	viewer, err := s.requireWriter(ctx, social.WriteLikes)
	if err != nil {
		return nil, err
	}
	changed, err := s.Posting.SetLike(ctx, viewer, id, on)
	return s.postPayload(ctx, id, changed, err)
}

func (blogResolver) Likers(_ context.Context, b *model.Blog, first *int, after *string) (*generated.UserConnection, error) {
	return userConnection(pageOf(b, social.WholeList(social.Likers), first, after))
}

func (questionResolver) Likers(_ context.Context, q *model.Question, first *int, after *string) (*generated.UserConnection, error) {
	return userConnection(pageOf(q, social.WholeList(social.Likers), first, after))
}

func (commentResolver) Likers(_ context.Context, c *model.Comment, first *int, after *string) (*generated.UserConnection, error) {
	return userConnection(pageOf(c, social.WholeList(social.Likers), first, after))
}

func (userResolver) LikedPosts(_ context.Context, u *model.User, first *int, after *string) (*generated.PostConnection, error) {
	page, err := pageOf(u, social.WholeList(social.LikedPosts), first, after)
	if page.Closed {
		return nil, nil
	}
	return postConnection(page, err)
}
