package follow

import (
	"cmp"

	"github.com/feedline/feedline/internal/feature/external"
	"github.com/feedline/feedline/internal/social"
	"github.com/feedline/feedline/internal/storage/postgres"
)

// changes collects what a write has decided about locked ties, so that a few statements can store it all.
type changes struct {
	follows                    []postgres.FollowChange
	newRequests, endedRequests []social.Pair
	readers                    []social.ID // whose feeds change
	activities                 []social.Activity
	events                     []social.Event
}

// follow returns the follow's time.
func (c *changes) follow(tie postgres.Tie, to external.Switch) social.Millis {
	since := *cmp.Or(to.CreatedAt, &tie.ReadAt)
	c.changeFollow(tie.Aim, since, to, social.EventFollowed)
	return since
}

// unfollow reports whether there was a follow to end.
func (c *changes) unfollow(tie postgres.Tie) bool {
	if tie.FollowedAt != nil {
		c.changeFollow(tie.Aim, *tie.FollowedAt, external.Switch{On: false}, social.EventUnfollowed)
	}
	return tie.FollowedAt != nil
}

// changeFollow also takes a follow, or its end, to the follower's feed, the owner's notifications and the events.
func (c *changes) changeFollow(aim postgres.Aim, since social.Millis, to external.Switch, kind social.EventKind) {
	c.follows = append(c.follows, postgres.FollowChange{Aim: aim, CreatedAt: since, Added: to.On})
	c.readers = append(c.readers, aim.User)
	if to.Notifies() && aim.Target.Kind != social.KindTopic { // A topic has no owner.
		c.notify(social.ActivityFollow, aim)
	}
	c.record(kind, aim)
}

// request asks a private user for a follow.
func (c *changes) request(tie postgres.Tie) {
	c.newRequests = append(c.newRequests, tie.Pair())
	c.notify(social.ActivityFollowRequest, tie.Aim)
	c.record(social.EventFollowRequested, tie.Aim)
}

// endRequest reports whether there was a request to end.
func (c *changes) endRequest(tie postgres.Tie) bool {
	if tie.Requested {
		c.endedRequests = append(c.endedRequests, tie.Pair())
		c.notify(social.ActivityFollowRequest, tie.Aim)
	}
	return tie.Requested
}

// leave ends a follow, or a request for one, and reports whether there was either.
func (c *changes) leave(tie postgres.Tie) bool { return c.unfollow(tie) || c.endRequest(tie) }

func (c *changes) notify(kind social.ActivityKind, aim postgres.Aim) {
	c.activities = append(c.activities, social.Activity{Kind: kind, Actor: aim.User, Subject: aim.Target})
}

func (c *changes) record(kind social.EventKind, aim postgres.Aim) {
	c.events = append(c.events, social.Event{Kind: kind, Actor: social.UserRef(aim.User), Subject: aim.Target})
}

func (c *changes) store(tx *postgres.Tx) error {
	if err := tx.ChangeRequests(c.newRequests, c.endedRequests); err != nil {
		return err
	}
	if err := tx.ChangeFollows(c.follows); err != nil {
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
