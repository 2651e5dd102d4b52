package post

import (
	"context"

	"github.com/feedline/feedline/internal/social"
	"github.com/feedline/feedline/internal/storage/postgres"
)

// Delete deletes the caller's own post, or for a service any, and returns it as it was.
func (s *Service) Delete(ctx context.Context, caller social.Caller, ref social.Ref) (post *social.Post, err error) {
	if !caller.Service {
		if _, err := caller.RequireUser(); err != nil {
			return nil, err
		}
	}
	err = s.store.Write(ctx, func(tx *postgres.Tx) error {
		if post, err = tx.RequirePost(caller, ref); err != nil {
			return err
		}
		if !caller.Service && post.AuthorID != caller.UserID {
			return social.Errorf(social.CodeForbidden, "only its author can delete a post")
		}
		return remove(tx, caller, post)
	})
	return post, err
}

// RemoveComment deletes a comment on one of the viewer's own posts, and returns it as it was.
func (s *Service) RemoveComment(ctx context.Context, viewer social.ID, ref social.Ref) (comment *social.Post, err error) {
	if err := ref.Expect(social.KindComment); err != nil {
		return nil, err
	}
	caller := social.Caller{UserID: viewer}
	err = s.store.Write(ctx, func(tx *postgres.Tx) error {
		if comment, err = tx.RequirePost(caller, ref); err != nil {
			return err
		}
		if comment.SubjectAuthorID != viewer {
			return social.Errorf(social.CodeForbidden, "you can remove only comments on your own posts")
		}
		return remove(tx, caller, comment)
	})
	return comment, err
}

// Remove deletes any post for a service.
func Remove(tx *postgres.Tx, ref social.Ref) error {
	post, err := tx.RequirePost(social.Unrestricted(), ref)
	if err != nil {
		return err
	}
	return remove(tx, social.Unrestricted(), post)
}

func remove(tx *postgres.Tx, caller social.Caller, post *social.Post) error {
	if err := tx.Record(social.Event{Kind: social.EventPostDeleted, Actor: social.UserRef(caller.UserID), Subject: post.Ref()}); err != nil {
		return err
	}
	return tx.DeletePost(post)
}
