// Package follow changes the graph: follows, mutes and blocks, and the members, admins and bans of groups.
package follow

import (
	"context"

	"github.com/feedline/feedline/internal/base/collect"
	"github.com/feedline/feedline/internal/feature/external"
	"github.com/feedline/feedline/internal/social"
	"github.com/feedline/feedline/internal/storage/postgres"
)

// Service follows, mutes and blocks, and undoes those.
type Service struct {
	store   *postgres.Store
	follows *postgres.Batcher[external.Act, Result]
}

// New returns a Service.
func New(store *postgres.Store) *Service {
	return &Service{store: store, follows: postgres.NewBatcher(store, postgres.BatchedWrite[external.Act, Result]{
		Apply: func(tx *postgres.Tx, acts []external.Act) ([]postgres.Outcome[Result], error) {
			return decideAll(tx, acts, false, (*changes).setFollow)
		},
		Target: func(a external.Act) social.ID { return a.Target.ID },
		Key:    func(a external.Act) any { return a.Pair() },
	})}
}

// Result is how a follow stands after a write.
type Result struct {
	Changed   bool
	Requested bool           // it waits for the answer of a private user, or of a private group's admins
	Since     *social.Millis // the time of the first follow that still stands, or nil
}

// Set follows a source, or stops. For a private user or group it makes or withdraws a request.
func (s *Service) Set(ctx context.Context, viewer social.ID, target social.Ref, on bool) (Result, error) {
	if target == social.UserRef(viewer) {
		return Result{}, social.BadInput("targetId", "you cannot follow or unfollow yourself")
	}
	if err := target.Expect(social.SourceKinds()...); err != nil {
		return Result{}, err
	}
	result, err := s.follows.Do(ctx, external.UserAct(viewer, "targetId", target, on))
	if !on {
		err = social.IgnoreNotFound(err)
	}
	return result, err
}

// SyncFollows makes users follow sources, or stop. They need no approval.
func SyncFollows(b *external.Batch, follows []external.Relation) ([]external.Result, error) {
	return syncAll(b, follows, social.SourceKinds(), (*changes).setFollow)
}

// decision says what one act changes, given its locked ends.
type decision func(*changes, external.Act, ends) (Result, error)

func syncAll(b *external.Batch, relations []external.Relation, kinds []social.Kind, decide decision) ([]external.Result, error) {
	return b.ApplyRelations(relations, kinds, func(acts []external.Act) ([]external.Result, error) {
		outcomes, err := decideAll(b.Tx, acts, true, decide)
		return collect.Map(outcomes, func(o postgres.Outcome[Result]) external.Result {
			return external.Result{Value: o.Value.Changed, Err: o.Err}
		}), err
	})
}

// decideAll locks, decides and stores acts on different pairs.
func decideAll(tx *postgres.Tx, acts []external.Act, byService bool, decide decision) ([]postgres.Outcome[Result], error) {
	locked, err := lockEnds(tx, acts, byService)
	if err != nil {
		return nil, err
	}
	c, err := newChanges(tx, acts)
	if err != nil {
		return nil, err
	}
	c.byService = byService
	outcomes := make([]postgres.Outcome[Result], len(acts))
	for i, a := range acts {
		if outcomes[i].Err = locked[i].missing; outcomes[i].Err == nil {
			outcomes[i].Value, outcomes[i].Err = decide(c, a, locked[i])
		}
	}
	if err := c.store(tx); err != nil {
		return nil, err
	}
	return outcomes, syncOptions(tx, acts, outcomes)
}

func (c *changes) setFollow(a external.Act, ends ends) (Result, error) {
	state := ends.state
	overruled := c.byService && predatesRemoval(a, state)
	needsApproval := ends.isPrivate && (!c.byService || overruled)
	switch {
	case !a.On:
		return c.endFollow(a, ends)
	case c.followHistory.IsOutdated(a):
		return Result{}, nil
	case c.followHistory.Moves(a):
		c.move(state, a.Switch)
		return Result{Since: a.CreatedAt}, nil
	case state.FollowedAt != nil:
		c.followHistory.Note(a)
		return Result{Since: state.FollowedAt}, nil
	case ends.barred != nil:
		return Result{}, ends.barred
	case overruled && !needsApproval:
		return Result{}, nil
	case state.Requested && needsApproval:
		return Result{Requested: true}, nil
	case state.Requested: // The follow takes the request's place, also in the count.
		c.endRequest(state)
	case c.isAtLimit(ends.follower):
		return Result{}, social.ErrTooManyFollows(a.Field)
	case needsApproval:
		c.request(a)
		return Result{Changed: true, Requested: true}, nil
	}
	return Result{Changed: true, Since: new(c.follow(state, a.Switch))}, nil
}

// endFollow also ends a request, and the office of a group's admin.
func (c *changes) endFollow(a external.Act, ends ends) (Result, error) {
	result, err := c.stepDown(a, ends)
	if err != nil || c.followHistory.IsOutdated(a) {
		return result, err
	}
	c.followHistory.Note(a)
	return Result{Changed: c.leave(ends.state)}, nil
}

// predatesRemoval reports whether the target has ended this follow, and no time of the act shows that it is a newer one.
func predatesRemoval(a external.Act, state postgres.FollowState) bool {
	isLater := func(at *social.Millis) bool { return at != nil && *at > *state.RemovedAt }
	return state.RemovedAt != nil && !isLater(a.CreatedAt) && !isLater(a.AsOf)
}
