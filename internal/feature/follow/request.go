package follow

import (
	"context"

	"github.com/feedline/feedline/internal/feature/external"
	"github.com/feedline/feedline/internal/social"
	"github.com/feedline/feedline/internal/storage/postgres"
)

// Answer accepts or rejects a user's request to follow the viewer. Without one, nothing changes.
func (s *Service) Answer(ctx context.Context, viewer social.ID, user social.Ref, accept bool) (changed bool, err error) {
	if err := checkOtherUser(viewer, user, "answer"); err != nil {
		return false, err
	}
	if !accept {
		return s.turnAway(ctx, viewer, user, (*changes).endRequest)
	}
	return s.changeFollower(ctx, social.Caller{UserID: viewer}, viewer, user, func(c *changes, state postgres.FollowState) bool {
		if c.endRequest(state) {
			// The viewer needs no news of a follow that they have just allowed.
			c.follow(state, external.Switch{On: true, Quiet: true})
			c.activities = append(c.activities, social.Activity{Kind: social.ActivityFollowAccepted, Actor: viewer, Subject: user})
		}
		return state.Requested
	})
}

// RemoveFollower ends a user's follow of the viewer.
func (s *Service) RemoveFollower(ctx context.Context, viewer social.ID, user social.Ref) (changed bool, err error) {
	if err := checkOtherUser(viewer, user, "remove"); err != nil {
		return false, err
	}
	return s.turnAway(ctx, viewer, user, (*changes).unfollow)
}

// turnAway ends the follow or the request of a user, whom the viewer need not be able to see.
func (s *Service) turnAway(ctx context.Context, viewer social.ID, user social.Ref, end func(*changes, postgres.FollowState) bool) (bool, error) {
	changed, err := s.changeFollower(ctx, social.Unrestricted(), viewer, user, func(c *changes, state postgres.FollowState) bool {
		ended := end(c, state)
		if ended {
			c.rememberRemoval(state, nil)
		}
		return ended
	})
	return changed, social.IgnoreNotFound(err)
}

// changeFollower has decide change how a user stands to the viewer. The user must be visible to sight.
func (s *Service) changeFollower(
	ctx context.Context, sight social.Caller, viewer social.ID, user social.Ref, decide func(*changes, postgres.FollowState) bool,
) (changed bool, err error) {
	err = s.store.Write(ctx, func(tx *postgres.Tx) error {
		if _, _, err := tx.LockPair(sight, viewer, user.ID); err != nil {
			return err
		}
		states, err := tx.FollowStates(social.UserTarget{User: user.ID, Target: social.UserRef(viewer)})
		if err != nil {
			return err
		}
		c, err := newChanges(tx, nil)
		if err != nil {
			return err
		}
		changed = decide(c, states[0])
		return c.store(tx)
	})
	return changed, err
}

// SyncRequests makes or withdraws requests to follow users. It does not ask whether the user is private,
// because the change that makes them so may be yet to come.
func SyncRequests(b *external.Batch, requests []external.Relation) ([]external.Result, error) {
	return syncAll(b, requests, []social.Kind{social.KindUser}, (*changes).setRequest)
}

func (c *changes) setRequest(a external.Act, ends ends) (Result, error) {
	state, follows := ends.state, ends.state.FollowedAt != nil
	isDated := a.AsOf != nil || a.CreatedAt != nil
	switch {
	case !a.On && c.requestHistory.IsOutdated(a):
		return Result{}, nil
	case !a.On:
		c.requestHistory.Note(a)
		return Result{Changed: c.endRequest(state)}, nil
	case c.followHistory.IsOutdated(a), follows && !c.followHistory.IsNewer(a), isDated && predatesRemoval(a, state):
		return Result{}, nil
	case ends.blocked:
		return Result{}, postgres.ErrBlocked()
	case !follows && !state.Requested && c.isAtLimit(ends.follower):
		return Result{}, errTooManyFollows(a.Field)
	}
	// Whoever asks to follow does not follow at that time, so the request also ends an older follow.
	c.followHistory.Note(turnedOff(a))
	changed := c.unfollow(state)
	if c.requestHistory.IsOutdated(a) {
		return Result{Changed: changed}, nil
	}
	if c.requestHistory.Note(a); !state.Requested {
		c.request(a)
	}
	return Result{Changed: !state.Requested}, nil
}

func turnedOff(a external.Act) external.Act {
	a.On = false
	return a
}
