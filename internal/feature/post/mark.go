package post

import (
	"context"

	"github.com/feedline/feedline/internal/base/collect"
	"github.com/feedline/feedline/internal/feature/external"
	"github.com/feedline/feedline/internal/social"
	"github.com/feedline/feedline/internal/storage/postgres"
	"github.com/feedline/feedline/internal/storage/postgres/tables"
)

// This file has the private marks that a user puts on posts: bookmarks, muted threads and dismissals. Nobody is told of them.

// SetBookmark adds a post to the viewer's bookmarks, or takes it off.
func (s *Service) SetBookmark(ctx context.Context, viewer social.ID, ref social.Ref, on bool) (changed bool, err error) {
	return s.setMark(ctx, tables.Bookmarks, external.UserAct(viewer, "postId", ref, on))
}

// SetThreadMuted stops or resumes the viewer's notifications about a blog or a question, and all that is under it.
func (s *Service) SetThreadMuted(ctx context.Context, viewer social.ID, ref social.Ref, on bool) (changed bool, err error) {
	return s.setMark(ctx, tables.MutedThreads, external.UserAct(viewer, "postId", ref, on))
}

// Dismiss keeps a post out of the viewer's ranked lists for good.
func (s *Service) Dismiss(ctx context.Context, viewer social.ID, ref social.Ref) (changed bool, err error) {
	return s.setMark(ctx, tables.DismissedPosts, external.UserAct(viewer, "postId", ref, true))
}

// SyncBookmarks makes users bookmark posts, or stop.
func SyncBookmarks(b *external.Batch, bookmarks []external.Relation) ([]external.Result, error) {
	return syncMarks(b, tables.Bookmarks, bookmarks)
}

// SyncMutedThreads makes users mute threads, or stop.
func SyncMutedThreads(b *external.Batch, mutes []external.Relation) ([]external.Result, error) {
	return syncMarks(b, tables.MutedThreads, mutes)
}

// setMark can take a mark off a post that the user cannot see.
func (s *Service) setMark(ctx context.Context, table tables.Pairs, a external.Act) (changed bool, err error) {
	if err := a.Target.Expect(table.ObjectKinds...); err != nil {
		return false, err
	}
	err = s.store.Write(ctx, func(tx *postgres.Tx) error {
		changed, err = postgres.Only(setMarks(tx, table, []external.Act{a}, false))
		return err
	})
	if !a.On {
		err = social.IgnoreNotFound(err)
	}
	return changed, err
}

func syncMarks(b *external.Batch, table tables.Pairs, marks []external.Relation) ([]external.Result, error) {
	return b.ApplyRelations(marks, table.ObjectKinds, func(acts []external.Act) ([]external.Result, error) { return setMarks(b.Tx, table, acts, true) })
}

func setMarks(tx *postgres.Tx, table tables.Pairs, acts []external.Act, byService bool) ([]external.Result, error) {
	results, _, err := lockPostsAndUsers(tx, acts, byService)
	if err != nil {
		return nil, err
	}
	changed, err := external.SetPairs(tx, table, notRefused(acts, results))
	for i, a := range acts {
		results[i].Value = changed[a.Pair()]
	}
	return results, err
}

// lockPostsAndUsers locks both ends of some acts on posts. It returns results that have only the refusals
// for a missing end, and each post's author. A user must see the post, unless the act is an undo or a service's.
func lockPostsAndUsers(tx *postgres.Tx, acts []external.Act, byService bool) (results []external.Result, authors []social.ID, err error) {
	posts, err := tx.LockPosts(collect.Map(acts, func(a external.Act) postgres.PostTarget {
		return postgres.PostTarget{UserTarget: a.UserTarget, EvenIfUnseen: byService || !a.On}
	}))
	if err != nil {
		return nil, nil, err
	}
	var actors []social.ID
	for target := range posts {
		actors = append(actors, target.User)
	}
	alive, err := lockActors(tx, actors, byService)
	results, authors = make([]external.Result, len(acts)), make([]social.ID, len(acts))
	for i, a := range acts {
		switch authors[i] = posts[a.UserTarget].Author; {
		case authors[i] == 0:
			results[i].Err = social.NotFound(social.PostKinds()...)
		case !alive[a.User]:
			results[i].Err = postgres.ErrActorDeleted()
		}
	}
	return results, authors, err
}

// lockActors returns those of some users who are not deleted. A user's own act must not cross a block that is being
// made, so it takes the lock that a block takes. No block stops a service, whose batches thus need not wait for each other.
func lockActors(tx *postgres.Tx, users []social.ID, byService bool) (map[social.ID]bool, error) {
	if byService {
		return tx.HoldUsers(users...)
	}
	return tx.LockUserIDs(users...)
}

// notRefused returns the acts whose results have no error.
func notRefused(acts []external.Act, results []external.Result) (accepted []external.Act) {
	for i, a := range acts {
		if results[i].Err == nil {
			accepted = append(accepted, a)
		}
	}
	return accepted
}
