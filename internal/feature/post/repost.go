package post

import (
	"cmp"
	"context"
	"time"

	"github.com/feedline/feedline/internal/base/fallback"
	"github.com/feedline/feedline/internal/social"
	"github.com/feedline/feedline/internal/storage/postgres"
)

// SetRepost passes a post on to the viewer's followers, or takes that back.
func (s *Service) SetRepost(ctx context.Context, viewer social.ID, ref social.Ref, on bool) (changed bool, err error) {
	if err := ref.Expect(social.PostKinds()...); err != nil {
		return false, err
	}
	err = s.store.Write(ctx, func(tx *postgres.Tx) error {
		post, err := tx.RequirePost(social.Caller{UserID: viewer, Service: !on}, ref) // An undo holds for a post that is out of sight.
		if err != nil && !on {
			return social.IgnoreNotFound(err)
		} else if err != nil {
			return err
		}
		if _, err := tx.LockActor(viewer); err != nil {
			return err
		}
		set, kind := unrepost, social.EventUnreposted
		if on {
			set, kind = repost, social.EventReposted
		}
		if changed, err = set(tx, viewer, post); !changed || err != nil {
			return err
		}
		if err := tx.Notify(social.Activity{Kind: social.ActivityRepost, Actor: viewer, Subject: ref}); err != nil {
			return err
		}
		return tx.Record(social.Event{Kind: kind, Actor: social.UserRef(viewer), Subject: ref})
	})
	return changed, err
}

// repost stores a repost and delivers it to the user's followers. One that is redone is no news to them,
// so it is delivered quietly.
func repost(tx *postgres.Tx, user social.ID, post *social.Post) (changed bool, err error) {
	if public, err := tx.IsPublic(post.ID); !public {
		return false, cmp.Or[error](err, social.Errorf(social.CodeForbidden, "only a post that everyone can see can be reposted"))
	}
	if err := tx.RefuseIfBlocked(user, post.AuthorID); err != nil {
		return false, err
	}
	added, redone, err := tx.AddRepost(user, post.ID)
	if added == nil || err != nil {
		return false, err
	}
	return true, tx.StartDelivery(social.Delivery{
		Post: social.DeliveredPost{Entry: added.Entry(), Author: user}, Source: user, Quiet: redone,
		Marker: new(social.MarkerOf(post.ID, post.CreatedAt, added.CreatedAt)),
	})
}

func unrepost(tx *postgres.Tx, user social.ID, post *social.Post) (changed bool, err error) {
	removed, err := tx.RemoveRepost(user, post.ID)
	if removed == nil || err != nil {
		return false, err
	}
	return true, tx.RemoveFromOutbox(removed.Entry(), user)
}

// ForgetUndoneReposts deletes, once an hour until ctx ends, the undone reposts that are too old to be redone.
func (s *Service) ForgetUndoneReposts(ctx context.Context, report fallback.Report) {
	for ctx.Err() == nil {
		more, err := s.store.ForgetUndoneReposts(ctx)
		if report(ctx, "forget undone reposts", err); more {
			continue
		}
		select {
		case <-time.After(time.Hour):
		case <-ctx.Done():
		}
	}
}
