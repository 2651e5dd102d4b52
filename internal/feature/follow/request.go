package follow

import (
	"context"

	"github.com/feedline/feedline/internal/feature/external"
	"github.com/feedline/feedline/internal/social"
	"github.com/feedline/feedline/internal/storage/postgres"
)

// Answer accepts or rejects a user's request to follow the viewer. Without one, nothing changes.
func (s *Service) Answer(ctx context.Context, viewer social.ID, user social.Ref, accept bool) (changed bool, err error) {
	err = s.store.Write(ctx, func(tx *postgres.Tx) error {
		other, err := lockUsers(tx, viewer, user, "answer")
		if accept && err == nil && !social.CanSeeUser(social.Caller{UserID: viewer}, other) {
			return social.NotFound(social.KindUser)
		}
		if other == nil {
			return err
		}
		states, err := tx.FollowStates(social.UserTarget{User: user.ID, Target: social.UserRef(viewer)})
		if err != nil {
			return err
		}
		var c changes
		if changed = c.endRequest(states[0]); changed && accept {
			// The viewer needs no news of a follow that they have just allowed.
			c.follow(states[0], external.Switch{On: true, Quiet: true})
			c.activities = append(c.activities, social.Activity{Kind: social.ActivityFollowAccepted, Actor: viewer, Subject: user})
		} else if changed {
			c.rememberRemoval(states[0])
		}
		return c.store(tx)
	})
	return changed, err
}

// RemoveFollower ends a user's follow of the viewer.
func (s *Service) RemoveFollower(ctx context.Context, viewer social.ID, user social.Ref) (changed bool, err error) {
	err = s.store.Write(ctx, func(tx *postgres.Tx) error {
		if other, err := lockUsers(tx, viewer, user, "remove"); other == nil {
			return err
		}
		states, err := tx.FollowStates(social.UserTarget{User: user.ID, Target: social.UserRef(viewer)})
		if err != nil {
			return err
		}
		var c changes
		if changed = c.unfollow(states[0]); changed {
			c.rememberRemoval(states[0])
		}
		return c.store(tx)
	})
	return changed, err
}
