package follow

import (
	"context"

	"github.com/feedline/feedline/internal/base/collect"
	"github.com/feedline/feedline/internal/feature/external"
	"github.com/feedline/feedline/internal/social"
	"github.com/feedline/feedline/internal/storage/postgres"
	"github.com/feedline/feedline/internal/storage/postgres/tables"
)

// SetMute mutes or unmutes a user, whom the viewer need not be able to see.
func (s *Service) SetMute(ctx context.Context, viewer social.ID, user social.Ref, on bool) (changed bool, err error) {
	return s.silence(ctx, external.UserAct(viewer, "userId", user, on), "mute", setMutes)
}

// SetBlock blocks or unblocks a user, whom the viewer need not be able to see. A block ends the follows
// and requests between the two.
func (s *Service) SetBlock(ctx context.Context, viewer social.ID, user social.Ref, on bool) (changed bool, err error) {
	return s.silence(ctx, external.UserAct(viewer, "userId", user, on), "block", setBlocks)
}

// SyncMutes makes users mute others, or stop.
func SyncMutes(b *external.Batch, mutes []external.Relation) ([]external.Result, error) {
	return b.ApplyRelations(mutes, tables.Mutes.ObjectKinds, func(acts []external.Act) ([]external.Result, error) { return setMutes(b.Tx, acts) })
}

// SyncBlocks makes users block others, or stop.
func SyncBlocks(b *external.Batch, blocks []external.Relation) ([]external.Result, error) {
	return b.ApplyRelations(blocks, tables.Blocks.ObjectKinds, func(acts []external.Act) ([]external.Result, error) { return setBlocks(b.Tx, acts) })
}

func (s *Service) silence(
	ctx context.Context, a external.Act, verb string, set func(*postgres.Tx, []external.Act) ([]external.Result, error),
) (changed bool, err error) {
	if err := checkOtherUser(a.User, a.Target, verb); err != nil {
		return false, err
	}
	err = s.store.Write(ctx, func(tx *postgres.Tx) error {
		changed, err = postgres.Only(set(tx, []external.Act{a}))
		return err
	})
	return changed, social.IgnoreNotFound(err)
}

func checkOtherUser(viewer social.ID, user social.Ref, verb string) error {
	if user == social.UserRef(viewer) {
		return social.BadInput("userId", "you cannot %s yourself", verb)
	}
	return user.Expect(social.KindUser)
}

func setMutes(tx *postgres.Tx, acts []external.Act) ([]external.Result, error) {
	results, err := setUserPairs(tx, tables.Mutes, acts)
	if err != nil {
		return nil, err
	}
	var readers []social.ID
	for i, a := range acts {
		if results[i].Value {
			readers = append(readers, a.User)
		}
	}
	return results, tx.DiscardInboxes(readers...)
}

func setBlocks(tx *postgres.Tx, acts []external.Act) ([]external.Result, error) {
	results, err := setUserPairs(tx, tables.Blocks, acts)
	if err != nil {
		return nil, err
	}
	var readers []social.ID
	var unfollows []external.Act // for each block, the blocker's and then the blocked user's
	var isNew []bool
	var events []social.Event
	for i, a := range acts {
		if results[i].Value {
			kind := map[bool]social.EventKind{true: social.EventBlocked, false: social.EventUnblocked}[a.On]
			readers, events = append(readers, a.User, a.Target.ID), append(events, social.Event{Kind: kind, Actor: social.UserRef(a.User), Subject: a.Target})
		}
		if a.On && results[i].Err == nil {
			back := turnedOff(a)
			back.UserTarget = social.UserTarget{User: a.Target.ID, Target: social.UserRef(a.User)}
			unfollows, isNew = append(unfollows, turnedOff(a), back), append(isNew, results[i].Value)
		}
	}
	states, err := tx.FollowStates(collect.Map(unfollows, func(a external.Act) social.UserTarget { return a.UserTarget })...)
	if err != nil {
		return nil, err
	}
	c, err := newChanges(tx, unfollows)
	if err != nil {
		return nil, err
	}
	ended := map[social.Pair]bool{} // Two users may block each other in one batch.
	for i, a := range unfollows {
		// A block that has been lifted since still ends a follow that is known to be older, and keeps one from coming late.
		stands := !ended[a.Pair()] && (states[i].FollowedAt != nil || states[i].Requested)
		if stands && (isNew[i/2] || c.followHistory.IsNewer(a)) {
			ended[a.Pair()], stands = c.leave(states[i]), false
			if i%2 == 1 {
				c.rememberRemoval(states[i], a.AsOf)
			}
		}
		if !stands && !c.followHistory.IsOutdated(a) {
			c.followHistory.Note(a)
		}
	}
	c.readers, c.events = append(c.readers, readers...), append(events, c.events...)
	return results, c.store(tx)
}

// setUserPairs locks the users of some acts, and stores the acts whose users both exist.
func setUserPairs(tx *postgres.Tx, table tables.Pairs, acts []external.Act) ([]external.Result, error) {
	var ids []social.ID
	for _, a := range acts {
		ids = append(ids, a.User, a.Target.ID)
	}
	users, err := tx.LockUsers(ids...)
	if err != nil {
		return nil, err
	}
	results := make([]external.Result, len(acts))
	var accepted []external.Act
	for i, a := range acts {
		switch {
		case users[a.User] == nil:
			results[i].Err = postgres.ErrActorDeleted()
		case users[a.Target.ID] == nil:
			results[i].Err = social.NotFound(social.KindUser)
		default:
			accepted = append(accepted, a)
		}
	}
	changed, err := external.SetPairs(tx, table, accepted)
	for i, a := range acts {
		results[i].Value = changed[a.Pair()]
	}
	return results, err
}
