package graph

import (
	"context"

	"github.com/feedline/feedline/graph/generated"
	"github.com/feedline/feedline/graph/model"
	"github.com/feedline/feedline/internal/social"
)

func (r queryResolver) Reactions(context.Context) ([]string, error) {
	return r.Posting.Reactions().Names, nil
}

// reactionOf reads an argument reaction. It returns the empty text for none.
func (s *Services) reactionOf(name *string) (string, error) {
	if name == nil {
		return "", nil
	}
	return *name, s.Posting.Reactions().Check(*name)
}

func (r mutationResolver) Like(ctx context.Context, id social.Ref, name *string) (*model.PostPayload, error) {
	viewer, err := r.requireWriter(ctx, social.WriteLikes)
	if err != nil {
		return nil, err
	}
	reaction, err := r.reactionOf(name)
	if err != nil {
		return nil, err
	}
	changed, err := r.Posting.Like(ctx, viewer, id, reaction)
	return r.postPayload(ctx, id, changed, err)
}

func (r mutationResolver) Unlike(ctx context.Context, id social.Ref) (*model.PostPayload, error) {
	viewer, err := r.requireWriter(ctx, social.WriteLikes)
	if err != nil {
		return nil, err
	}
	changed, err := r.Posting.Unlike(ctx, viewer, id)
	return r.postPayload(ctx, id, changed, err)
}

func (blogResolver) Likers(_ context.Context, b *model.Blog, first *int, after, reaction *string) (*generated.UserConnection, error) {
	return likers(b, first, after, reaction)
}

func (questionResolver) Likers(_ context.Context, q *model.Question, first *int, after, reaction *string) (*generated.UserConnection, error) {
	return likers(q, first, after, reaction)
}

func (commentResolver) Likers(_ context.Context, c *model.Comment, first *int, after, reaction *string) (*generated.UserConnection, error) {
	return likers(c, first, after, reaction)
}

func likers(post model.Post, first *int, after, reaction *string) (*generated.UserConnection, error) {
	query := social.WholeList(social.Likers)
	if reaction != nil {
		if err := post.Siblings().Gate.Reactions().CheckOn(post.Row(), *reaction); err != nil {
			return nil, err
		}
		query.Reaction = *reaction
	}
	return userConnection(pageOf(post, query, first, after))
}

func (userResolver) LikedPosts(_ context.Context, u *model.User, first *int, after *string) (*generated.PostConnection, error) {
	return privatePosts(u, social.LikedPosts, first, after)
}

// privatePosts reads a list of a user's that is null for those who may not see it.
func privatePosts(u *model.User, name social.ListName, first *int, after *string) (*generated.PostConnection, error) {
	page, err := pageOf(u, social.WholeList(name), first, after)
	if page.Closed {
		return nil, nil
	}
	return postConnection(page, err)
}
