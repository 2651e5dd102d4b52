package follow

import (
	"context"

	"github.com/feedline/feedline/internal/social"
	"github.com/feedline/feedline/internal/storage/postgres"
	"github.com/feedline/feedline/internal/storage/postgres/tables"
)

// SetMute mutes or unmutes a user.
func (s *Service) SetMute(ctx context.Context, viewer social.ID, user social.Ref, on bool) (changed bool, err error) {
	err = s.store.Write(ctx, func(tx *postgres.Tx) error {
		if other, err := lockUsers(tx, viewer, user, "mute"); other == nil {
			return err
		}
		if changed, err = tx.SetPair(tables.Mutes, social.Pair{User: viewer, Object: user.ID}, on); !changed {
			return err
		}
		return tx.DiscardInboxes(viewer)
	})
	return changed, err
}

// SetBlock blocks or unblocks a user. A block ends the follows and requests between the two.
func (s *Service) SetBlock(ctx context.Context, viewer social.ID, user social.Ref, on bool) (changed bool, err error) {
	err = s.store.Write(ctx, func(tx *postgres.Tx) error {
		if other, err := lockUsers(tx, viewer, user, "block"); other == nil {
			return err
		}
		if changed, err = tx.SetPair(tables.Blocks, social.Pair{User: viewer, Object: user.ID}, on); !changed {
			return err
		}
		states, err := tx.FollowStates(social.UserTarget{User: viewer, Target: user}, social.UserTarget{User: user.ID, Target: social.UserRef(viewer)})
		if err != nil {
			return err
		}
		c := changes{readers: []social.ID{viewer, user.ID}}
		c.leave(states[0]) // After an unblock there is no follow to end.
		if c.leave(states[1]) {
			c.rememberRemoval(states[1])
		}
		return c.store(tx)
	})
	return changed, err
}

// lockUsers locks the viewer and another user, whom they need not be able to see. It returns that
// user, or nil if there is none.
func lockUsers(tx *postgres.Tx, viewer social.ID, user social.Ref, verb string) (*social.User, error) {
	if err := user.Expect(social.KindUser); err != nil {
		return nil, err
	}
	if user.ID == viewer {
		return nil, social.BadInput("userId", "you cannot %s yourself", verb)
	}
	_, other, err := tx.LockPair(social.Unrestricted(), viewer, user.ID)
	return other, social.IgnoreNotFound(err)
}
