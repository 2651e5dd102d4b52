package post

import (
	"context"

	"github.com/feedline/feedline/internal/base/collect"
	"github.com/feedline/feedline/internal/feature/external"
	"github.com/feedline/feedline/internal/social"
	"github.com/feedline/feedline/internal/storage/postgres"
	"github.com/feedline/feedline/internal/storage/postgres/tables"
)

// like is a like or an unlike of the post that is its target.
type like struct {
	social.UserTarget
	external.Switch
}

func newLikeBatcher(store *postgres.Store) *postgres.Batcher[like, bool] {
	return postgres.NewBatcher(store, postgres.BatchedWrite[like, bool]{
		Apply: func(tx *postgres.Tx, likes []like) ([]postgres.Outcome[bool], error) {
			return setLikes(tx, likes, false)
		},
		Target: func(l like) social.ID { return l.Target.ID },
		Key:    func(l like) any { return l.Pair() },
	})
}

// SetLike likes or unlikes a post.
func (s *Service) SetLike(ctx context.Context, viewer social.ID, ref social.Ref, on bool) (changed bool, err error) {
	if err := ref.Expect(social.PostKinds()...); err != nil {
		return false, err
	}
	changed, err = s.likes.Do(ctx, like{UserTarget: social.UserTarget{User: viewer, Target: ref}, Switch: external.Switch{On: on}})
	if !on {
		err = social.IgnoreNotFound(err)
	}
	return changed, err
}

// SyncLike lets a service make a user like a post, or stop. The application owns the like, so no block stops it.
func (s *Service) SyncLike(ctx context.Context, caller social.Caller, userExternalID string, post social.Reference, to external.Switch) (bool, error) {
	return external.Write(ctx, s.store, caller, func(tx *postgres.Tx) (bool, error) {
		to, err := to.ClampCreatedAt(tx)
		if err != nil {
			return false, err
		}
		ref, err := external.Resolve(tx, "post", post, social.PostKinds()...)
		if err != nil {
			return false, err
		}
		user, err := external.ResolveID(tx, "userExternalId", social.KindUser, userExternalID)
		if err != nil {
			return false, err
		}
		changed, err := postgres.Only(setLikes(tx, []like{{UserTarget: social.UserTarget{User: user, Target: ref}, Switch: to}}, true))
		return changed, external.OrDeleted(err)
	})
}

// setLikes locks, checks, stores, notifies and records. An outcome says whether the like changed.
func setLikes(tx *postgres.Tx, likes []like, byService bool) ([]postgres.Outcome[bool], error) {
	outcomes, err := checkLikes(tx, likes, byService)
	if err != nil {
		return nil, err
	}
	var add []postgres.NewPair
	var remove []social.Pair
	for i, l := range likes {
		switch {
		case outcomes[i].Err != nil:
		case l.On:
			add = append(add, postgres.NewPair{Pair: l.Pair(), CreatedAt: l.CreatedAt})
		default:
			remove = append(remove, l.Pair())
		}
	}
	changed, err := tx.SetPairs(tables.Likes, add, remove)
	if err != nil {
		return nil, err
	}
	var activities []social.Activity
	var events []social.Event
	for i, l := range likes {
		if outcomes[i].Value = changed[l.Pair()]; !outcomes[i].Value {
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
	return outcomes, tx.Record(events...)
}

// checkLikes locks the posts and the users, and returns outcomes that have only the refusals.
func checkLikes(tx *postgres.Tx, likes []like, byService bool) ([]postgres.Outcome[bool], error) {
	authors, err := tx.LockPosts(collect.Map(likes, func(l like) postgres.PostTarget {
		return postgres.PostTarget{UserTarget: l.UserTarget, EvenIfUnseen: byService || !l.On}
	}))
	if err != nil {
		return nil, err
	}
	var actors []social.ID
	var blockable []social.Pair
	for _, l := range likes {
		if author, found := authors[l.UserTarget]; found {
			actors = append(actors, l.User)
			if l.On && !byService {
				blockable = append(blockable, social.Pair{User: l.User, Object: author})
			}
		}
	}
	users, err := tx.LockUsers(actors...)
	if err != nil {
		return nil, err
	}
	blocked, err := tx.Blocked(blockable)
	outcomes := make([]postgres.Outcome[bool], len(likes))
	for i, l := range likes {
		switch author, found := authors[l.UserTarget]; {
		case !found:
			outcomes[i].Err = social.NotFound(social.PostKinds()...)
		case users[l.User] == nil:
			outcomes[i].Err = postgres.ErrActorDeleted()
		case l.On && blocked[social.Pair{User: l.User, Object: author}]:
			outcomes[i].Err = postgres.ErrBlocked()
		}
	}
	return outcomes, err
}
