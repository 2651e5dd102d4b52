// Package post is blogs, questions and comments, and their likes.
package post

import (
	"context"

	"github.com/feedline/feedline/internal/postgres"
	"github.com/feedline/feedline/internal/social"
	"github.com/feedline/feedline/internal/window"
)

// Service is everyone's posts.
type Service struct {
	store   *postgres.Store
	windows *window.Cache
}

// New makes a Service.
func New(store *postgres.Store, windows *window.Cache) *Service { return &Service{store, windows} }

// Find gives the post with this id, or nil.
func (s *Service) Find(ctx context.Context, ref social.Ref) (*social.Post, error) {
	return s.store.Post(ctx, ref)
}

// All gives a page of everyone's posts.
func (s *Service) All(ctx context.Context, l social.Loader, kinds []social.Kind, req social.PageRequest) (social.Page[social.Post], error) {
	return social.ReadPage(ctx, req, s.store.AllPosts(kinds), social.HydratePosts(l, kinds))
}

// By gives a page of one user's posts.
func (s *Service) By(ctx context.Context, l social.Loader, author social.ID, kinds []social.Kind, req social.PageRequest) (social.Page[social.Post], error) {
	fetch := s.windows.List(s.store, social.List{Name: social.Outbox, Owner: author}, s.store.PostsBy(author, kinds))
	return social.ReadPage(ctx, req, fetch, social.HydratePosts(l, kinds))
}

// Comments gives a page of the comments on a blog or a question.
func (s *Service) Comments(ctx context.Context, l social.Loader, subject social.ID, req social.PageRequest) (social.Page[social.Post], error) {
	return social.ReadPage(ctx, req, s.store.Comments(subject), social.HydratePosts(l, social.PostKinds()))
}

// SetLike likes or unlikes a post.
func (s *Service) SetLike(ctx context.Context, viewer social.ID, ref social.Ref, on bool) error {
	_, err := s.store.Write(ctx, func(tx *postgres.Tx) error {
		post, err := lockPost(tx, ref)
		if err != nil {
			return err
		}
		if _, err := tx.LockActor(viewer); err != nil {
			return err
		}
		if on {
			if err := tx.RefuseIfBlocked(viewer, post.AuthorID); err != nil {
				return err
			}
		}
		return tx.SetLike(viewer, ref, on)
	})
	return err
}

func lockPost(tx *postgres.Tx, ref social.Ref) (*social.Post, error) {
	post, err := tx.LockPost(ref)
	if err == nil && post == nil {
		return nil, social.NotFound("post")
	}
	return post, err
}
