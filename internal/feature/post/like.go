package post

import (
	"context"

	"github.com/feedline/feedline/internal/base/collect"
	"github.com/feedline/feedline/internal/feature/external"
	"github.com/feedline/feedline/internal/social"
	"github.com/feedline/feedline/internal/storage/postgres"
	"github.com/feedline/feedline/internal/storage/postgres/tables"
)

func newLikeBatcher(store *postgres.Store) *postgres.Batcher[external.Act, bool] {
	return postgres.NewBatcher(store, postgres.BatchedWrite[external.Act, bool]{
		Apply: func(tx *postgres.Tx, likes []external.Act) ([]external.Result, error) {
			return setLikes(tx, likes, false)
		},
		Target: func(l external.Act) social.ID { return l.Target.ID },
		Key:    func(l external.Act) any { return l.Pair() },
	})
}

// SetLike likes or unlikes a post. An unlike also holds for a post that the viewer cannot see.
func (s *Service) SetLike(ctx context.Context, viewer social.ID, ref social.Ref, on bool) (changed bool, err error) {
	if err := ref.Expect(social.PostKinds()...); err != nil {
		return false, err
	}
	changed, err = s.likes.Do(ctx, external.UserAct(viewer, "postId", ref, on))
	if !on {
		err = social.IgnoreNotFound(err)
	}
	return changed, err
}

// SyncLikes makes users like posts, or stop. The application owns the likes, so no block stops one.
func SyncLikes(b *external.Batch, likes []external.Relation) ([]external.Result, error) {
	return b.ApplyRelations(likes, social.PostKinds(), func(acts []external.Act) ([]external.Result, error) { return setLikes(b.Tx, acts, true) })
}

// setLikes locks, checks, stores, notifies and records likes and unlikes of different pairs.
func setLikes(tx *postgres.Tx, likes []external.Act, byService bool) ([]external.Result, error) {
	results, err := checkLikes(tx, likes, byService)
	if err != nil {
		return nil, err
	}
	var accepted []external.Act
	for i, l := range likes {
		if results[i].Err == nil {
			accepted = append(accepted, l)
		}
	}
	changed, err := external.SetPairs(tx, tables.Likes, accepted)
	if err != nil {
		return nil, err
	}
	var activities []social.Activity
	var events []social.Event
	for i, l := range likes {
		if results[i].Value = results[i].Err == nil && changed[l.Pair()]; !results[i].Value {
			continue
		}
		if l.Notifies() {
			activities = append(activities, social.Activity{Kind: social.ActivityLike, Actor: l.User, Subject: l.Target})
		}
		kind := social.EventUnliked
		if l.On {
			kind = social.EventLiked
		}
		events = append(events, social.Event{Kind: kind, Actor: social.UserRef(l.User), Subject: l.Target})
	}
	if err := tx.Notify(activities...); err != nil {
		return nil, err
	}
	return results, tx.Record(events...)
}

// checkLikes locks the posts and the users, and returns results that have only the refusals.
func checkLikes(tx *postgres.Tx, likes []external.Act, byService bool) ([]external.Result, error) {
	posts, err := tx.LockPosts(collect.Map(likes, func(l external.Act) postgres.PostTarget {
		return postgres.PostTarget{UserTarget: l.UserTarget, EvenIfUnseen: byService || !l.On}
	}))
	if err != nil {
		return nil, err
	}
	var actors []social.ID
	var blockable []social.Pair
	for _, l := range likes {
		if post, found := posts[l.UserTarget]; found {
			actors = append(actors, l.User)
			if l.On && !byService {
				blockable = append(blockable, social.Pair{User: l.User, Object: post.Author})
			}
		}
	}
	users, err := tx.LockUsers(actors...)
	if err != nil {
		return nil, err
	}
	blocked, err := tx.Blocked(blockable)
	results := make([]external.Result, len(likes))
	for i, l := range likes {
		switch post, found := posts[l.UserTarget]; {
		case !found:
			results[i].Err = social.NotFound(social.PostKinds()...)
		case users[l.User] == nil:
			results[i].Err = postgres.ErrActorDeleted()
		case l.On && blocked[social.Pair{User: l.User, Object: post.Author}]:
			results[i].Err = postgres.ErrBlocked()
		}
	}
	return results, err
}
