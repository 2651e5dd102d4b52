package follow

import (
	"cmp"
	"context"

	"github.com/feedline/feedline/internal/feature/external"
	"github.com/feedline/feedline/internal/social"
	"github.com/feedline/feedline/internal/storage/postgres"
	"github.com/feedline/feedline/internal/storage/postgres/tables"
)

// Follower names a user who follows, or has asked to follow, the caller or a group that the caller runs.
type Follower struct {
	User  social.Ref
	Group *social.Ref // nil for the caller
}

// Answer accepts or rejects a request to follow. Without one, nothing changes.
func (s *Service) Answer(ctx context.Context, caller social.Caller, follower Follower, accept bool) (changed bool, err error) {
	if err := checkOtherUser(caller.UserID, follower.User, "answer"); err != nil {
		return false, err
	}
	if !accept {
		return s.turnAway(ctx, caller, follower, (*changes).endRequest)
	}
	return s.changeFollower(ctx, caller, follower, false, func(c *changes, state postgres.FollowState) bool {
		if !c.endRequest(state) {
			return false
		}
		// The caller needs no news of a follow that they have just allowed.
		c.follow(state, external.Switch{On: true, Quiet: true})
		if caller.UserID != 0 { // A notification needs an actor.
			c.activities = append(c.activities, social.Activity{
				Kind: social.ActivityFollowAccepted, Actor: caller.UserID, Subject: *cmp.Or(follower.Group, &follower.User), Recipient: follower.User.ID,
			})
		}
		return true
	})
}

// RemoveFollower ends a user's follow of the caller, or their membership of a group.
func (s *Service) RemoveFollower(ctx context.Context, caller social.Caller, follower Follower) (changed bool, err error) {
	if err := checkOtherUser(caller.UserID, follower.User, "remove"); err != nil {
		return false, err
	}
	return s.turnAway(ctx, caller, follower, (*changes).unfollow)
}

// turnAway ends the follow or the request of a user, whom the caller need not be able to see.
func (s *Service) turnAway(ctx context.Context, caller social.Caller, follower Follower, end func(*changes, postgres.FollowState) bool) (bool, error) {
	return s.changeFollower(ctx, caller, follower, true, func(c *changes, state postgres.FollowState) bool {
		ended := end(c, state)
		if ended {
			c.rememberRemoval(state, nil)
		}
		return ended
	})
}

// changeFollower has decide change how a user stands to the caller or their group. Unless evenIfUnseen is set,
// a user whom the caller cannot see is NOT_FOUND.
func (s *Service) changeFollower(
	ctx context.Context, caller social.Caller, follower Follower, evenIfUnseen bool, decide func(*changes, postgres.FollowState) bool,
) (changed bool, err error) {
	target := *cmp.Or(follower.Group, new(social.UserRef(caller.UserID)))
	err = s.store.Write(ctx, func(tx *postgres.Tx) (err error) {
		if follower.Group != nil {
			_, err = tx.LockGroupAsAdmin(caller, target)
		} else {
			_, err = caller.RequireUser()
		}
		if err != nil {
			return err
		}
		users, err := tx.LockUsers(caller.UserID, follower.User.ID)
		switch user := users[follower.User.ID]; {
		case err != nil:
			return err
		case !caller.Service && users[caller.UserID] == nil:
			return postgres.ErrActorDeleted()
		case !evenIfUnseen && !social.CanSeeUser(caller, user):
			return social.NotFound(social.KindUser)
		case user == nil:
			return nil
		}
		states, err := tx.FollowStates(social.UserTarget{User: follower.User.ID, Target: target})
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

// SyncRequests makes or withdraws requests to follow users and groups. It does not ask whether the target is
// private, because the change that makes a user so may be yet to come.
func SyncRequests(b *external.Batch, requests []external.Relation) ([]external.Result, error) {
	return syncAll(b, requests, tables.FollowRequests.ObjectKinds, (*changes).setRequest)
}

func (c *changes) setRequest(a external.Act, ends ends) (Result, error) {
	state, follows := ends.state, ends.state.FollowedAt != nil
	if a.On && (!follows || c.adminHistory.IsNewer(a)) { // Whoever asks to join is no admin at that time.
		if _, err := c.stepDown(turnedOff(a), ends); err != nil {
			return Result{}, err
		}
	}
	isDated := a.AsOf != nil || a.CreatedAt != nil
	switch {
	case !a.On && c.requestHistory.IsOutdated(a):
		return Result{}, nil
	case !a.On:
		c.requestHistory.Note(a)
		return Result{Changed: c.endRequest(state)}, nil
	case c.followHistory.IsOutdated(a), follows && !c.followHistory.IsNewer(a), isDated && predatesRemoval(a, state):
		return Result{}, nil
	case ends.barred != nil:
		return Result{}, ends.barred
	case !follows && !state.Requested && c.isAtLimit(ends.follower):
		return Result{}, social.ErrTooManyFollows(a.Field)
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
