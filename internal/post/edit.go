package post

import (
	"context"

	"github.com/feedline/feedline/internal/postgres"
	"github.com/feedline/feedline/internal/social"
)

// Edit is the changes to a post's body.
type Edit struct {
	Title, Content, Metadata social.Change[string]
	ImageURLs                social.Change[[]string]
}

// Edit changes the viewer's own post. One that changes nothing does not mark the post as edited.
func (s *Service) Edit(ctx context.Context, viewer social.ID, ref social.Ref, edit Edit) (post *social.Post, err error) {
	_, err = s.store.Write(ctx, func(tx *postgres.Tx) error {
		if post, err = lockPost(tx, ref); err != nil {
			return err
		}
		if post.AuthorID != viewer {
			return social.Errorf(social.CodeForbidden, "only its author can edit a post")
		}
		body := post.Body
		edit.Title.Apply(&body.Title)
		edit.Content.Apply(&body.Content)
		edit.Metadata.Apply(&body.Metadata)
		edit.ImageURLs.Apply(&body.ImageURLs)
		if err := body.Check(post.Kind); err != nil || body.Equal(post.Body) {
			return err
		}
		post, err = tx.EditPost(post.ID, body)
		return err
	})
	return post, err
}

// Delete deletes the caller's own post, or for a service any, and gives it as it was.
func (s *Service) Delete(ctx context.Context, caller social.Caller, ref social.Ref) (post *social.Post, err error) {
	if !caller.Service {
		if _, err := caller.RequireUser(); err != nil {
			return nil, err
		}
	}
	_, err = s.store.Write(ctx, func(tx *postgres.Tx) error {
		if post, err = lockPost(tx, ref); err != nil {
			return err
		}
		if !caller.Service && post.AuthorID != caller.UserID {
			return social.Errorf(social.CodeForbidden, "only its author can delete a post")
		}
		return tx.DeletePost(post)
	})
	return post, err
}
