package post

import (
	"cmp"
	"context"

	"github.com/feedline/feedline/internal/social"
	"github.com/feedline/feedline/internal/storage/postgres"
)

// Delete deletes a post that social.CanDeletePost lets the caller delete, and returns it as it was.
func (s *Service) Delete(ctx context.Context, caller social.Caller, ref social.Ref) (*social.Post, error) {
	return s.deleteIf(ctx, caller, ref, func(post *social.Post, isAdmin bool) error {
		if !social.CanDeletePost(caller, post, isAdmin) {
			return social.Errorf(social.CodeForbidden, "only its author, the author of what it comments on and its group's admins can delete a post")
		}
		return nil
	})
}

// RemoveComment deletes a comment on a post that is the viewer's own or in a group that they run, and returns it as it was.
func (s *Service) RemoveComment(ctx context.Context, viewer social.ID, ref social.Ref) (*social.Post, error) {
	if err := ref.Expect(social.KindComment); err != nil {
		return nil, err
	}
	return s.deleteIf(ctx, social.Caller{UserID: viewer}, ref, func(comment *social.Post, isAdmin bool) error {
		if !social.CanRemoveComment(viewer, comment, isAdmin) {
			return social.Errorf(social.CodeForbidden, "you can remove only comments on your own posts, and in groups that you are an admin of")
		}
		return nil
	})
}

// deleteIf deletes a post unless check refuses. isAdmin says that the caller is an admin of its root's group.
func (s *Service) deleteIf(
	ctx context.Context, caller social.Caller, ref social.Ref, check func(post *social.Post, isAdmin bool) error,
) (post *social.Post, err error) {
	if err := caller.RequireUserOrService(); err != nil {
		return nil, err
	}
	err = s.store.Write(ctx, func(tx *postgres.Tx) error {
		if post, err = tx.RequirePost(caller, ref); err != nil {
			return err
		}
		if refusal := check(post, false); refusal != nil {
			isAdmin, err := tx.IsAdminOver(caller.UserID, post)
			if err = cmp.Or(err, check(post, isAdmin)); err != nil {
				return err
			}
		}
		return remove(tx, caller, post)
	})
	return post, err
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
