package follow

import (
	"slices"

	"github.com/feedline/feedline/internal/base/collect"
	"github.com/feedline/feedline/internal/feature/external"
	"github.com/feedline/feedline/internal/social"
	"github.com/feedline/feedline/internal/storage/postgres"
)

// ends are the locked ends of a follow, and how they stand to each other.
type ends struct {
	missing             error // set if either end is gone or out of sight
	follower            *social.User
	state               postgres.FollowState
	barred              error // set if a block or a ban keeps the follower from the target
	postgres.Membership       // if the target is a group
	isPrivate           bool  // the target is
}

// lockEnds locks each act's follower and source. The follower must be able to see the source, unless the
// act is an undo or a service's.
func lockEnds(tx *postgres.Tx, acts []external.Act, byService bool) ([]ends, error) {
	rows, err := lockRows(tx, acts, byService)
	if err != nil {
		return nil, err
	}
	all, owners, targets := make([]ends, len(acts)), make([]social.Pair, len(acts)), make([]social.UserTarget, len(acts))
	for i, a := range acts {
		targets[i], owners[i].User = a.UserTarget, a.User
		all[i], owners[i].Object = rows.endsOf(a.UserTarget, byService || !a.On)
	}
	states, err := tx.FollowStates(targets...)
	if err != nil {
		return nil, err
	}
	blocked, err := tx.Blocked(owners)
	if err != nil {
		return nil, err
	}
	inGroups := collect.Map(actsOn(acts, social.KindGroup), external.Act.Pair)
	maxAdmins := len(inGroups) // This is enough to tell whether an admin stays if all the rest of the batch leave.
	if byService {
		maxAdmins = 0 // A service may remove the last admin.
	}
	memberships, err := tx.Memberships(maxAdmins, inGroups...)
	for i, a := range acts {
		all[i].state, all[i].Membership = states[i], memberships[a.Pair()]
		if blocked[owners[i]] {
			all[i].barred = postgres.ErrBlocked()
		} else if all[i].IsBanned {
			all[i].barred = social.ErrBanned()
		}
	}
	return all, err
}

// actsOn returns the acts whose target is of one of some kinds.
func actsOn(acts []external.Act, kinds ...social.Kind) []external.Act {
	return slices.DeleteFunc(slices.Clone(acts), func(a external.Act) bool { return !slices.Contains(kinds, a.Target.Kind) })
}

// lockedRows are the rows that some acts have got.
type lockedRows struct {
	questions map[social.UserTarget]postgres.LockedPost
	topics    map[social.ID]*social.Topic
	groups    map[social.ID]*social.Group
	users     map[social.ID]*social.User
}

func lockRows(tx *postgres.Tx, acts []external.Act, byService bool) (rows lockedRows, err error) {
	var questions []postgres.PostTarget
	var topics, groups, users []social.ID
	for _, a := range acts {
		users = append(users, a.User)
		switch a.Target.Kind {
		case social.KindUser:
			users = append(users, a.Target.ID)
		case social.KindQuestion:
			questions = append(questions, postgres.PostTarget{UserTarget: a.UserTarget, EvenIfUnseen: byService || !a.On})
		case social.KindTopic:
			topics = append(topics, a.Target.ID)
		case social.KindGroup:
			groups = append(groups, a.Target.ID)
		case social.KindBlog, social.KindComment, social.KindNotification, social.KindReport, social.KindRepost:
		}
	}
	if rows.questions, err = tx.LockPosts(questions); err != nil {
		return rows, err
	}
	if rows.topics, err = tx.LockTopics(topics...); err != nil {
		return rows, err
	}
	if rows.groups, err = tx.LockGroups(groups...); err != nil {
		return rows, err
	}
	rows.users, err = tx.LockUsers(users...)
	return rows, err
}

// endsOf also returns the target's owner: the target, its author, or zero for a topic or a group.
func (r lockedRows) endsOf(pair social.UserTarget, evenIfUnseen bool) (_ ends, owner social.ID) {
	follower, target, isUser := r.users[pair.User], r.users[pair.Target.ID], pair.Target.Kind == social.KindUser
	owner = r.questions[pair].Author
	isTopic := pair.Target.Kind == social.KindTopic && r.topics[pair.Target.ID] != nil
	isGroup := pair.Target.Kind == social.KindGroup && r.groups[pair.Target.ID] != nil
	switch {
	case !isUser && !isTopic && !isGroup && owner == 0:
		return ends{missing: social.NotFound(social.SourceKinds()...)}, 0
	case follower == nil:
		return ends{missing: postgres.ErrActorDeleted()}, 0
	case isGroup:
		return ends{follower: follower, isPrivate: r.groups[pair.Target.ID].IsPrivate}, 0
	case !isUser:
		return ends{follower: follower}, owner
	case !social.CanSeeUser(social.Caller{UserID: pair.User, Service: evenIfUnseen}, target):
		return ends{missing: social.NotFound(social.KindUser)}, 0
	default:
		return ends{follower: follower, isPrivate: target.IsPrivate}, target.ID
	}
}
