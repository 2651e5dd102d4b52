package follow

import (
	"cmp"
	"slices"

	"github.com/feedline/feedline/internal/base/collect"
	"github.com/feedline/feedline/internal/feature/external"
	"github.com/feedline/feedline/internal/social"
	"github.com/feedline/feedline/internal/storage/postgres"
	"github.com/feedline/feedline/internal/storage/postgres/tables"
)

// changes collects what a write has decided about locked follows, so that a few statements can store it all.
type changes struct {
	follows             []postgres.FollowChange
	newRequests         []postgres.NewPair
	endedRequests       []social.Pair
	removed, readmitted []social.Pair // of a user and their follower
	readers             []social.ID   // whose feeds change
	activities          []social.Activity
	events              []social.Event
}

// follow returns the follow's time.
func (c *changes) follow(state postgres.FollowState, to external.Switch) social.Millis {
	since := *cmp.Or(to.CreatedAt, &state.ReadAt)
	if state.RemovedAt != nil {
		c.readmitted = append(c.readmitted, social.Pair{User: state.Target.ID, Object: state.User})
	}
	c.changeFollow(state.UserTarget, since, to, social.EventFollowed)
	return since
}

// unfollow reports whether there was a follow to end.
func (c *changes) unfollow(state postgres.FollowState) bool {
	if state.FollowedAt != nil {
		c.changeFollow(state.UserTarget, *state.FollowedAt, external.Switch{On: false}, social.EventUnfollowed)
	}
	return state.FollowedAt != nil
}

// changeFollow also takes a follow, or its end, to the follower's feed, the owner's notifications and the events.
func (c *changes) changeFollow(pair social.UserTarget, since social.Millis, to external.Switch, kind social.EventKind) {
	c.follows = append(c.follows, postgres.FollowChange{UserTarget: pair, CreatedAt: since, Added: to.On})
	c.readers = append(c.readers, pair.User)
	if to.Notifies() && pair.Target.Kind != social.KindTopic { // A topic has no owner.
		c.notify(social.ActivityFollow, pair)
	}
	c.record(kind, pair)
}

// request asks a private user for a follow.
func (c *changes) request(state postgres.FollowState) {
	c.newRequests = append(c.newRequests, postgres.NewPair{Pair: state.Pair()})
	c.notify(social.ActivityFollowRequest, state.UserTarget)
	c.record(social.EventFollowRequested, state.UserTarget)
}

// endRequest reports whether there was a request to end.
func (c *changes) endRequest(state postgres.FollowState) bool {
	if state.Requested {
		c.endedRequests = append(c.endedRequests, state.Pair())
		c.notify(social.ActivityFollowRequest, state.UserTarget)
	}
	return state.Requested
}

// leave ends a follow, or a request for one, and reports whether there was either.
func (c *changes) leave(state postgres.FollowState) bool {
	return c.unfollow(state) || c.endRequest(state)
}

// rememberRemoval notes that the target has ended a follow or refused a request.
func (c *changes) rememberRemoval(state postgres.FollowState) {
	c.removed = append(c.removed, social.Pair{User: state.Target.ID, Object: state.User})
}

func (c *changes) notify(kind social.ActivityKind, pair social.UserTarget) {
	c.activities = append(c.activities, social.Activity{Kind: kind, Actor: pair.User, Subject: pair.Target})
}

func (c *changes) record(kind social.EventKind, pair social.UserTarget) {
	c.events = append(c.events, social.Event{Kind: kind, Actor: social.UserRef(pair.User), Subject: pair.Target})
}

func (c *changes) store(tx *postgres.Tx) error {
	if _, err := tx.SetPairs(tables.FollowRequests, c.newRequests, c.endedRequests); err != nil {
		return err
	}
	// An earlier removal of the same follower gives way, so that the row has the time of the latest.
	if _, err := tx.SetPairs(tables.RemovedFollowers, nil, slices.Concat(c.removed, c.readmitted)); err != nil {
		return err
	}
	removed := collect.Map(c.removed, func(pair social.Pair) postgres.NewPair { return postgres.NewPair{Pair: pair} })
	if _, err := tx.SetPairs(tables.RemovedFollowers, removed, nil); err != nil {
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
