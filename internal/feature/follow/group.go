package follow

import (
	"context"

	"github.com/feedline/feedline/internal/feature/external"
	"github.com/feedline/feedline/internal/social"
	"github.com/feedline/feedline/internal/storage/postgres"
	"github.com/feedline/feedline/internal/storage/postgres/tables"
)

// This file has a group's admins and bans. Both bear on who its members are: an admin is always a member,
// and a banned user never. So that a backend's changes can come in any order, making someone an admin also
// counts as a follow at that time, and leaving or a ban also counts as stepping down.

// SetAdmin lets an admin of a group, or a service, make a member an admin or end that.
func (s *Service) SetAdmin(ctx context.Context, caller social.Caller, group, user social.Ref, on bool) (changed bool, err error) {
	return s.manage(ctx, caller, group, user, on, !on, (*changes).setAdmin)
}

// SetBan lets an admin of a group, or a service, ban a user from it or lift that. A ban ends their membership or request.
func (s *Service) SetBan(ctx context.Context, caller social.Caller, group, user social.Ref, on bool) (changed bool, err error) {
	if err := checkOtherUser(caller.UserID, user, "ban or unban"); err != nil {
		return false, err
	}
	return s.manage(ctx, caller, group, user, on, true, (*changes).setBan)
}

// SyncAdmins makes users admins of groups, or ends that. A user who is no member becomes one.
func SyncAdmins(b *external.Batch, admins []external.Relation) ([]external.Result, error) {
	return syncAll(b, admins, tables.Admins.ObjectKinds, (*changes).setAdmin)
}

// SyncBans bans users from groups, or lifts that.
func SyncBans(b *external.Batch, bans []external.Relation) ([]external.Result, error) {
	return syncAll(b, bans, tables.Bans.ObjectKinds, (*changes).setBan)
}

// manage has decide change how a user stands in a group. With evenIfUnseen, the change also holds for a user
// whom the caller cannot see, and the answer is then the same as for one who does not exist: nothing has changed.
func (s *Service) manage(
	ctx context.Context, caller social.Caller, group, user social.Ref, on, evenIfUnseen bool, decide decision,
) (changed bool, err error) {
	if err := user.Expect(social.KindUser); err != nil {
		return false, err
	}
	err = s.store.Write(ctx, func(tx *postgres.Tx) error {
		if _, err := tx.LockGroupAsAdmin(caller, group); err != nil {
			return err
		}
		users, err := tx.LockUsers(user.ID)
		seen := social.CanSeeUser(caller, users[user.ID])
		switch {
		case err != nil:
			return err
		case !seen && !evenIfUnseen:
			return social.NotFound(social.KindUser)
		case users[user.ID] == nil:
			return nil
		}
		acts := []external.Act{external.UserAct(user.ID, "userId", group, on)}
		result, err := postgres.Only(decideAll(tx, acts, caller.Service, func(c *changes, a external.Act, ends ends) (Result, error) {
			c.admin = caller.UserID
			return decide(c, a, ends)
		}))
		changed = result.Changed && seen
		return err
	})
	return changed, err
}

func (c *changes) setAdmin(a external.Act, ends ends) (Result, error) {
	if !a.On {
		return c.stepDown(a, ends)
	}
	isMember, becomesAdmin := ends.IsMember, !ends.IsAdmin && !c.adminHistory.IsOutdated(a)
	if !isMember && !c.byService {
		return Result{}, social.BadInput(a.Field, "only a member of the group can be made an admin")
	}
	if becomesAdmin {
		if err := social.CheckCanAdminister(a.Field, ends.follower.AdminGroupCount+c.gainedGroups[a.User]); err != nil {
			return Result{}, err
		}
	}
	join := a
	if isMember {
		join.CreatedAt = nil // The act's is when they became an admin.
	}
	joined, err := c.setFollow(join, ends) // For a user whom an admin has removed since, that is at most a request.
	if err != nil || (!isMember && joined.Since == nil) || c.adminHistory.IsOutdated(a) {
		return Result{Changed: joined.Changed}, err
	}
	if c.adminHistory.Note(a); becomesAdmin {
		c.admins.add, c.readers = append(c.admins.add, a.NewPair()), append(c.readers, a.User)
		c.gainedGroups[a.User]++
		c.recordUpdate(a.Target)
	}
	return Result{Changed: becomesAdmin}, nil
}

// stepDown takes an act that turns something off, and ends the user's being an admin of its target. It does
// nothing unless that is a group.
func (c *changes) stepDown(a external.Act, ends ends) (Result, error) {
	if a.Target.Kind != social.KindGroup || c.adminHistory.IsOutdated(a) {
		return Result{}, nil
	}
	if ends.IsAdmin && !c.byService && ends.OtherAdmins <= c.lostAdmins[a.Target.ID] && ends.OtherMembers {
		return Result{}, social.Errorf(social.CodeForbidden, "the last admin cannot leave or step down while the group has other members; make one of them an admin first")
	}
	if ends.IsAdmin && a.AsOf == nil && !c.byService { // Neither an import nor a backend's older change may undo this.
		a.AsOf = &ends.state.ReadAt
	}
	if c.adminHistory.Note(a); ends.IsAdmin {
		c.admins.remove, c.readers = append(c.admins.remove, a.Pair()), append(c.readers, a.User)
		c.lostAdmins[a.Target.ID]++
		c.recordUpdate(a.Target)
	}
	return Result{Changed: ends.IsAdmin}, nil
}

func (c *changes) setBan(a external.Act, ends ends) (Result, error) {
	changed := !c.banHistory.IsOutdated(a) && a.On != ends.IsBanned
	if a.On {
		// A ban that has been lifted since still ends a membership that is known to be older.
		off := turnedOff(a)
		stands := ends.IsMember || ends.state.Requested
		ousts := stands && (changed || c.followHistory.IsNewer(off))
		if ousts || !ends.IsAdmin || c.adminHistory.IsNewer(off) {
			if _, err := c.stepDown(off, ends); err != nil {
				return Result{}, err
			}
		}
		if ousts {
			c.leave(ends.state)
			c.rememberRemoval(ends.state, a.AsOf)
		}
		if (ousts || !stands) && !c.followHistory.IsOutdated(off) {
			c.followHistory.Note(off)
		}
	}
	if !c.banHistory.IsOutdated(a) {
		c.banHistory.Note(a)
	}
	switch {
	case !changed:
		return Result{}, nil
	case a.On:
		c.bans.add = append(c.bans.add, a.NewPair())
	default:
		c.bans.remove = append(c.bans.remove, a.Pair())
	}
	c.recordUpdate(a.Target)
	return Result{Changed: true}, nil
}

func (c *changes) recordUpdate(group social.Ref) {
	c.events = append(c.events, social.Event{Kind: social.EventGroupUpdated, Actor: social.UserRef(c.admin), Subject: group})
}
