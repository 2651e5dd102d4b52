package follow

import (
	"cmp"

	"github.com/feedline/feedline/internal/feature/external"
	"github.com/feedline/feedline/internal/social"
	"github.com/feedline/feedline/internal/storage/postgres"
	"github.com/feedline/feedline/internal/storage/postgres/tables"
)

// changes collects what a write has decided about locked follows, so that a few statements can store it all.
type changes struct {
	byService                                               bool
	admin                                                   social.ID // who makes these changes to another's standing in a group, or zero
	followHistory, requestHistory, adminHistory, banHistory *external.History

	follows []postgres.FollowChange
	// The rows to add and remove. A removal is a follow or a request that its target has ended.
	requests, admins, bans, removedFollowers, removedMembers pairChanges

	gained       map[social.ID]int // how many more follows and requests each user will have
	gainedGroups map[social.ID]int // of how many more groups each user will be an admin
	lostAdmins   map[social.ID]int // how many admins of each group have stepped down

	readers    []social.ID // whose feeds change
	activities []social.Activity
	events     []social.Event
}

type pairChanges struct {
	add    []postgres.NewPair
	remove []social.Pair
}

// newChanges reads the history of the pairs that some acts are about.
func newChanges(tx *postgres.Tx, acts []external.Act) (*changes, error) {
	c := &changes{gained: map[social.ID]int{}, gainedGroups: map[social.ID]int{}, lostAdmins: map[social.ID]int{}}
	for history, table := range map[**external.History]tables.Pairs{
		&c.followHistory: tables.Follows, &c.requestHistory: tables.FollowRequests, &c.adminHistory: tables.Admins, &c.banHistory: tables.Bans,
	} {
		var err error
		if *history, err = external.ReadHistory(tx, table, actsOn(acts, table.ObjectKinds...)); err != nil {
			return nil, err
		}
	}
	return c, nil
}

func (c *changes) isAtLimit(user *social.User) bool {
	return user.FollowCount()+c.gained[user.ID] >= social.MaxFollows
}

// follow makes a follow, and returns its time.
func (c *changes) follow(state postgres.FollowState, to external.Switch) social.Millis {
	since := *cmp.Or(to.CreatedAt, &state.ReadAt)
	c.forgetRemoval(state)
	c.changeFollow(postgres.FollowChange{UserTarget: state.UserTarget, CreatedAt: since, AsOf: to.AsOf, Added: true})
	if to.Notifies() {
		c.notify(social.ActivityFollow, state.UserTarget, true)
	}
	c.record(social.EventFollowed, state.UserTarget)
	return since
}

// unfollow reports whether there was a follow to end.
func (c *changes) unfollow(state postgres.FollowState) bool {
	if state.FollowedAt != nil {
		c.changeFollow(postgres.FollowChange{UserTarget: state.UserTarget, CreatedAt: *state.FollowedAt})
		c.notify(social.ActivityFollow, state.UserTarget, false)
		c.record(social.EventUnfollowed, state.UserTarget)
		if state.Target.Kind == social.KindGroup { // Only a member can be an admin.
			c.admins.remove = append(c.admins.remove, state.Pair())
		}
	}
	return state.FollowedAt != nil
}

// move gives a follow another time, and tells nobody.
func (c *changes) move(state postgres.FollowState, to external.Switch) {
	c.changeFollow(postgres.FollowChange{UserTarget: state.UserTarget, CreatedAt: *state.FollowedAt})
	c.changeFollow(postgres.FollowChange{UserTarget: state.UserTarget, CreatedAt: *to.CreatedAt, AsOf: to.AsOf, Added: true})
}

func (c *changes) changeFollow(change postgres.FollowChange) {
	c.follows, c.readers = append(c.follows, change), append(c.readers, change.User)
	if change.Added {
		c.gained[change.User]++
	} else {
		c.gained[change.User]--
	}
}

// request asks a private user or group for a follow.
func (c *changes) request(a external.Act) {
	c.requests.add = append(c.requests.add, a.NewPair())
	c.gained[a.User]++
	if a.Notifies() {
		c.notify(social.ActivityFollowRequest, a.UserTarget, true)
	}
	c.record(social.EventFollowRequested, a.UserTarget)
}

// endRequest reports whether there was a request to end.
func (c *changes) endRequest(state postgres.FollowState) bool {
	if state.Requested {
		c.requests.remove = append(c.requests.remove, state.Pair())
		c.gained[state.User]--
		c.notify(social.ActivityFollowRequest, state.UserTarget, false)
	}
	return state.Requested
}

// leave ends a follow, or a request for one, and reports whether there was either.
func (c *changes) leave(state postgres.FollowState) bool {
	return c.unfollow(state) || c.endRequest(state)
}

// rememberRemoval notes that the target ended a follow or refused a request at some time, which is nil for now.
func (c *changes) rememberRemoval(state postgres.FollowState, at *social.Millis) {
	c.forgetRemoval(state)
	removals, pair := c.removalOf(state)
	removals.add = append(removals.add, postgres.NewPair{Pair: pair, CreatedAt: at})
}

func (c *changes) forgetRemoval(state postgres.FollowState) {
	if state.RemovedAt != nil {
		removals, pair := c.removalOf(state)
		removals.remove = append(removals.remove, pair)
	}
}

// removalOf returns where the removal of a follow is stored, and as which pair.
func (c *changes) removalOf(state postgres.FollowState) (*pairChanges, social.Pair) {
	if state.Target.Kind == social.KindGroup {
		return &c.removedMembers, state.Pair()
	}
	return &c.removedFollowers, social.Pair{User: state.Target.ID, Object: state.User}
}

func (c *changes) notify(kind social.ActivityKind, pair social.UserTarget, on bool) {
	// A topic has no owner, and a group's admins hear only of requests.
	if pair.Target.Kind != social.KindTopic && (pair.Target.Kind != social.KindGroup || kind == social.ActivityFollowRequest) {
		c.activities = append(c.activities, social.Activity{Kind: kind, Actor: pair.User, Subject: pair.Target, Undo: !on})
	}
}

func (c *changes) record(kind social.EventKind, pair social.UserTarget) {
	c.events = append(c.events, social.Event{Kind: kind, Actor: social.UserRef(pair.User), Subject: pair.Target})
}

func (c *changes) store(tx *postgres.Tx) error {
	for _, history := range []*external.History{c.followHistory, c.requestHistory, c.adminHistory, c.banHistory} {
		if err := history.Store(tx); err != nil {
			return err
		}
	}
	for pairs, table := range map[*pairChanges]tables.Pairs{
		&c.requests: tables.FollowRequests, &c.admins: tables.Admins, &c.bans: tables.Bans,
		&c.removedFollowers: tables.RemovedFollowers, &c.removedMembers: tables.RemovedMembers,
	} {
		if _, err := tx.SetPairs(table, pairs.add, pairs.remove); err != nil {
			return err
		}
	}
	if err := tx.ChangeFollows(c.follows); err != nil {
		return err
	}
	if err := tx.MarkAcceptedRequests(c.requests.remove); err != nil {
		return err
	}
	if err := tx.DiscardInboxes(c.readers...); err != nil {
		return err
	}
	if err := tx.Notify(c.activities...); err != nil {
		return err
	}
	return tx.Record(c.events...)
}
