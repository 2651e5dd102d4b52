package post

import (
	"cmp"
	"context"
	"slices"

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

// Like likes a post, or changes the reaction of a like. The reaction must have passed Reactions().Check,
// or be empty, which leaves that of a like as it is.
func (s *Service) Like(ctx context.Context, viewer social.ID, ref social.Ref, reaction string) (changed bool, err error) {
	if err := ref.Expect(social.PostKinds()...); err != nil {
		return false, err
	}
	like := external.UserAct(viewer, "postId", ref, true)
	like.Reaction = reaction
	return s.likes.Do(ctx, like)
}

// Unlike takes a like back, also from a post that the viewer cannot see.
func (s *Service) Unlike(ctx context.Context, viewer social.ID, ref social.Ref) (changed bool, err error) {
	if err := ref.Expect(social.PostKinds()...); err != nil {
		return false, err
	}
	changed, err = s.likes.Do(ctx, external.UserAct(viewer, "postId", ref, false))
	return changed, social.IgnoreNotFound(err)
}

// Reactions returns the names that a like can have.
func (s *Service) Reactions() social.Reactions { return s.store.Reactions() }

// SyncLikes makes users like posts, or stop. The application owns the likes, so no block stops one.
func SyncLikes(b *external.Batch, likes []external.Relation) ([]external.Result, error) {
	return b.ApplyRelations(likes, social.PostKinds(), func(acts []external.Act) ([]external.Result, error) { return setLikes(b.Tx, acts, true) })
}

// setLikes locks, checks, stores, notifies and records likes and unlikes of different pairs.
func setLikes(tx *postgres.Tx, likes []external.Act, byService bool) ([]external.Result, error) {
	results, authors, err := lockPostsAndUsers(tx, likes, byService)
	if err == nil && !byService {
		err = refuseAcrossBlocks(tx, likes, authors, results)
	}
	if err != nil {
		return nil, err
	}
	switched, renamed, err := storeLikes(tx, notRefused(likes, results))
	if err != nil {
		return nil, err
	}
	var activities []social.Activity
	var events []social.Event
	for i, l := range likes {
		if results[i].Value = switched[l.Pair()] || renamed[l.Pair()]; !results[i].Value {
			continue
		}
		if switched[l.Pair()] && l.Notifies() {
			activities = append(activities, social.Activity{Kind: social.ActivityLike, Actor: l.User, Subject: l.Target, Undo: !l.On})
		}
		event := social.Event{Kind: social.EventUnliked, Actor: social.UserRef(l.User), Subject: l.Target}
		if l.On {
			event.Kind, event.Reaction = social.EventLiked, new(cmp.Or(l.Reaction, tx.Reactions().Names[0]))
		}
		events = append(events, event)
	}
	if err := tx.Notify(activities...); err != nil {
		return nil, err
	}
	return results, tx.Record(events...)
}

// storeLikes reports which likes it has added or removed, and which have only got another reaction.
func storeLikes(tx *postgres.Tx, likes []external.Act) (switched, renamed map[social.Pair]bool, err error) {
	add, remove, err := external.Current(tx, tables.Likes, likes)
	if err != nil {
		return nil, nil, err
	}
	if switched, err = tx.SetPairs(tables.Likes, add, remove); err != nil {
		return nil, nil, err
	}
	renamed, err = tx.ChangeReactions(slices.DeleteFunc(add, func(like postgres.NewPair) bool {
		// A change with asOf states the whole like, so that the order of arrival does not matter.
		return switched[like.Pair] || (like.Reaction == "" && like.AsOf == nil)
	}))
	return switched, renamed, err
}

// refuseAcrossBlocks refuses each like whose user has a block with the post's author.
func refuseAcrossBlocks(tx *postgres.Tx, likes []external.Act, authors []social.ID, results []external.Result) error {
	var pairs []social.Pair
	for i, l := range likes {
		if l.On && results[i].Err == nil {
			pairs = append(pairs, social.Pair{User: l.User, Object: authors[i]})
		}
	}
	blocked, err := tx.Blocked(pairs)
	for i, l := range likes {
		if l.On && results[i].Err == nil && blocked[social.Pair{User: l.User, Object: authors[i]}] {
			results[i].Err = postgres.ErrBlocked()
		}
	}
	return err
}
