package follow

import (
	"cmp"
	"slices"

	"github.com/feedline/feedline/internal/feature/external"
	"github.com/feedline/feedline/internal/social"
	"github.com/feedline/feedline/internal/storage/postgres"
	"github.com/feedline/feedline/internal/storage/postgres/tables"
)

// changes collects what a write has decided about locked follows, so that a few statements can store it all.
type changes struct {
	byService                     bool
	followHistory, requestHistory *external.History

	follows       []postgres.FollowChange
	newRequests   []postgres.NewPair
	endedRequests []social.Pair
	gained        map[social.ID]int // how many more follows and requests each user will have

	// Each of these pairs is a user and their follower.
	newRemovals []postgres.NewPair
	oldRemovals []social.Pair

	readers    []social.ID // whose feeds change
	activities []social.Activity
	events     []social.Event
}

// newChanges reads the history of the follows and requests that some acts are about.
func newChanges(tx *postgres.Tx, acts []external.Act) (c *changes, err error) {
	c = &changes{gained: map[social.ID]int{}}
	if c.followHistory, err = external.ReadHistory(tx, tables.Follows, acts); err != nil {
		return nil, err
	}
	withUsers := slices.DeleteFunc(slices.Clone(acts), func(a external.Act) bool { return a.Target.Kind != social.KindUser })
	c.requestHistory, err = external.ReadHistory(tx, tables.FollowRequests, withUsers)
	return c, err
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
		c.notify(social.ActivityFollow, state.UserTarget)
	}
	c.record(social.EventFollowed, state.UserTarget)
	return since
}

// unfollow reports whether there was a follow to end.
func (c *changes) unfollow(state postgres.FollowState) bool {
	if state.FollowedAt != nil {
		c.changeFollow(postgres.FollowChange{UserTarget: state.UserTarget, CreatedAt: *state.FollowedAt})
		c.notify(social.ActivityFollow, state.UserTarget)
		c.record(social.EventUnfollowed, state.UserTarget)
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

// request asks a private user for a follow.
func (c *changes) request(a external.Act) {
	c.newRequests = append(c.newRequests, a.NewPair())
	c.gained[a.User]++
	if a.Notifies() {
		c.notify(social.ActivityFollowRequest, a.UserTarget)
	}
	c.record(social.EventFollowRequested, a.UserTarget)
}

// endRequest reports whether there was a request to end.
func (c *changes) endRequest(state postgres.FollowState) bool {
	if state.Requested {
		c.endedRequests = append(c.endedRequests, state.Pair())
		c.gained[state.User]--
		c.notify(social.ActivityFollowRequest, state.UserTarget)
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
	c.newRemovals = append(c.newRemovals, postgres.NewPair{Pair: social.Pair{User: state.Target.ID, Object: state.User}, CreatedAt: at})
}

func (c *changes) forgetRemoval(state postgres.FollowState) {
	if state.RemovedAt != nil {
		c.oldRemovals = append(c.oldRemovals, social.Pair{User: state.Target.ID, Object: state.User})
	}
}

func (c *changes) notify(kind social.ActivityKind, pair social.UserTarget) {
	if pair.Target.Kind != social.KindTopic { // A topic has no owner.
		c.activities = append(c.activities, social.Activity{Kind: kind, Actor: pair.User, Subject: pair.Target})
	}
}

func (c *changes) record(kind social.EventKind, pair social.UserTarget) {
	c.events = append(c.events, social.Event{Kind: kind, Actor: social.UserRef(pair.User), Subject: pair.Target})
}

func (c *changes) store(tx *postgres.Tx) error {
	for _, history := range []*external.History{c.followHistory, c.requestHistory} {
		if err := history.Store(tx); err != nil {
			return err
		}
	}
	if _, err := tx.SetPairs(tables.FollowRequests, c.newRequests, c.endedRequests); err != nil {
		return err
	}
	if _, err := tx.SetPairs(tables.RemovedFollowers, c.newRemovals, c.oldRemovals); err != nil {
		return err
	}
	if err := tx.ChangeFollows(c.follows); err != nil {
		return err
	}
	if err := tx.MarkAcceptedRequests(c.endedRequests); err != nil {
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
