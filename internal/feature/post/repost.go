package post

import (
	"cmp"
	"context"

	"github.com/feedline/feedline/internal/base/collect"
	"github.com/feedline/feedline/internal/base/fallback"
	"github.com/feedline/feedline/internal/base/pace"
	"github.com/feedline/feedline/internal/feature/external"
	"github.com/feedline/feedline/internal/social"
	"github.com/feedline/feedline/internal/storage/postgres"
	"github.com/feedline/feedline/internal/storage/postgres/tables"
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
		changed, err = setRepost(tx, external.UserAct(viewer, "postId", ref, on), post)
		return err
	})
	return changed, err
}

// SyncReposts makes users repost posts, or stop, by the rules of their own reposts.
func SyncReposts(b *external.Batch, reposts []external.Relation) ([]external.Result, error) {
	return b.ApplyRelations(reposts, social.PostKinds(), func(acts []external.Act) ([]external.Result, error) {
		posts, err := b.LockAnyPosts(collect.Map(acts, func(a external.Act) social.ID { return a.Target.ID }))
		if err != nil {
			return nil, err
		}
		users, err := b.LockUserIDs(collect.Map(acts, func(a external.Act) social.ID { return a.User })...)
		if err != nil {
			return nil, err
		}
		history, err := external.ReadHistory(b.Tx, tables.Reposts, acts)
		if err != nil {
			return nil, err
		}
		results := make([]external.Result, len(acts))
		for i, a := range acts {
			post := posts[a.Target.ID]
			if post == nil || post.Kind != a.Target.Kind || !users[a.User] || history.IsOutdated(a) {
				continue
			}
			if history.Moves(a) {
				results[i].Err = moveRepost(b.Tx, a, post)
			} else {
				results[i].Value, results[i].Err = setRepost(b.Tx, a, post)
			}
			if err := results[i].Err; err == nil {
				history.Note(a)
			} else if social.CodeOf(err) != social.CodeForbidden {
				return nil, err
			}
		}
		return results, history.Store(b.Tx)
	})
}

// setRepost checks, stores, notifies and records an act whose post and user are locked.
func setRepost(tx *postgres.Tx, a external.Act, post *social.Post) (changed bool, err error) {
	set, kind := unrepost, social.EventUnreposted
	if a.On {
		if err := checkRepost(tx, a.User, post); err != nil {
			return false, err
		}
		set, kind = repost, social.EventReposted
	}
	if changed, err = set(tx, a, post); !changed || err != nil {
		return false, err
	}
	if a.Notifies() {
		if err := tx.Notify(social.Activity{Kind: social.ActivityRepost, Actor: a.User, Subject: a.Target, Undo: !a.On}); err != nil {
			return false, err
		}
	}
	return true, tx.Record(social.Event{Kind: kind, Actor: social.UserRef(a.User), Subject: a.Target})
}

// moveRepost gives a repost the act's time, and tells nobody.
func moveRepost(tx *postgres.Tx, a external.Act, post *social.Post) error {
	if err := checkRepost(tx, a.User, post); err != nil {
		return err
	}
	if _, err := unrepost(tx, a, post); err != nil {
		return err
	}
	a.Quiet = true
	_, err := repost(tx, a, post)
	return err
}

func checkRepost(tx *postgres.Tx, user social.ID, post *social.Post) error {
	if public, err := tx.IsPublic(post.ID); !public {
		return cmp.Or[error](err, social.Errorf(social.CodeForbidden, "only a post that everyone can see can be reposted"))
	}
	return tx.RefuseIfBlocked(user, post.AuthorID)
}

// repost stores a repost and delivers it to the user's followers. One that is redone is no news to them,
// so it is delivered quietly.
func repost(tx *postgres.Tx, a external.Act, post *social.Post) (changed bool, err error) {
	added, redone, err := tx.AddRepost(a.NewPair())
	if added == nil || err != nil {
		return false, err
	}
	return true, tx.StartDelivery(social.Delivery{
		Post: social.DeliveredPost{Entry: added.Entry(), Author: a.User}, Source: a.User, Quiet: a.Quiet || redone,
		Marker: new(social.MarkerOf(post.ID, post.CreatedAt, added.CreatedAt)),
	})
}

func unrepost(tx *postgres.Tx, a external.Act, post *social.Post) (changed bool, err error) {
	removed, err := tx.RemoveRepost(a.User, post.ID)
	if removed == nil || err != nil {
		return false, err
	}
	return true, tx.RemoveFromOutbox(removed.Entry(), a.User)
}

// ForgetUndoneReposts deletes, once an hour until ctx ends, the undone reposts that are too old to be redone.
func (s *Service) ForgetUndoneReposts(ctx context.Context, report fallback.Report) {
	pace.Hourly(ctx, func() bool {
		more, err := s.store.ForgetUndoneReposts(ctx)
		report(ctx, "forget undone reposts", err)
		return more
	})
}
