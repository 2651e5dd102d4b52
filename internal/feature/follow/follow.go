// Package follow changes the graph between users: follows, mutes and blocks.
package follow

import (
	"context"

	"github.com/feedline/feedline/internal/feature/external"
	"github.com/feedline/feedline/internal/social"
	"github.com/feedline/feedline/internal/storage/postgres"
)

// Service follows, mutes and blocks, and undoes those.
type Service struct {
	store   *postgres.Store
	follows *postgres.Batcher[act, Result]
}

// New returns a Service.
func New(store *postgres.Store) *Service {
	return &Service{store: store, follows: postgres.NewBatcher(store, postgres.BatchedWrite[act, Result]{
		Apply:  func(tx *postgres.Tx, acts []act) ([]postgres.Outcome[Result], error) { return setAll(tx, acts, false) },
		Target: func(a act) social.ID { return a.Target.ID },
		Key:    func(a act) any { return a.User }, // Each of a user's follows counts towards their limit.
	})}
}

// act follows the source that is its target, or stops.
type act struct {
	social.UserTarget
	external.Switch
	field string // the argument that named the target
}

func (a act) check() error {
	if a.Target == social.UserRef(a.User) {
		return social.BadInput(a.field, "you cannot follow or unfollow yourself")
	}
	return a.Target.Expect(social.SourceKinds()...)
}

// Result is how a follow stands after a write.
type Result struct {
	Changed   bool
	Requested bool           // it waits for a private user's answer
	Since     *social.Millis // the time of the first follow that still stands, or nil
}

// Set follows a source, or stops. For a private user it makes or withdraws a request.
func (s *Service) Set(ctx context.Context, viewer social.ID, target social.Ref, on bool) (Result, error) {
	a := act{UserTarget: social.UserTarget{User: viewer, Target: target}, Switch: external.Switch{On: on}, field: "targetId"}
	if err := a.check(); err != nil {
		return Result{}, err
	}
	result, err := s.follows.Do(ctx, a)
	if !on {
		err = social.IgnoreNotFound(err)
	}
	return result, err
}

// Sync lets a service make a user follow a source, or stop.
func (s *Service) Sync(ctx context.Context, caller social.Caller, userExternalID string, target social.Reference, follow external.Switch) (bool, error) {
	return external.Write(ctx, s.store, caller, func(tx *postgres.Tx) (bool, error) {
		follow, err := follow.ClampCreatedAt(tx)
		if err != nil {
			return false, err
		}
		// Two users who follow each other are created in the same order by both writes.
		if target.Kind == social.KindUser && target.ExternalID != "" && target.ExternalID < userExternalID {
			if _, err := external.Resolve(tx, "target", target, social.KindUser); err != nil {
				return false, err
			}
		}
		user, err := external.ResolveID(tx, "userExternalId", social.KindUser, userExternalID)
		if err != nil {
			return false, err
		}
		ref, err := external.Resolve(tx, "target", target, social.SourceKinds()...)
		if err != nil {
			return false, err
		}
		a := act{UserTarget: social.UserTarget{User: user, Target: ref}, Switch: follow, field: "target"}
		if err := a.check(); err != nil {
			return false, err
		}
		result, err := postgres.Only(setAll(tx, []act{a}, true))
		return result.Changed, external.OrDeleted(err)
	})
}

// setAll locks, decides and stores the acts of different users.
func setAll(tx *postgres.Tx, acts []act, byService bool) ([]postgres.Outcome[Result], error) {
	locked, err := lockEnds(tx, acts, byService)
	if err != nil {
		return nil, err
	}
	var c changes
	outcomes := make([]postgres.Outcome[Result], len(acts))
	for i, a := range acts {
		if outcomes[i].Err = locked[i].missing; outcomes[i].Err == nil {
			outcomes[i].Value, outcomes[i].Err = c.set(a, locked[i], byService)
		}
	}
	return outcomes, c.store(tx)
}

// set decides an act.
func (c *changes) set(a act, ends ends, byService bool) (Result, error) {
	// A service cannot overrule a target who has ended the follow, unless it shows that the follow is newer.
	overruled := byService && ends.state.RemovedAt != nil && (a.CreatedAt == nil || *a.CreatedAt <= *ends.state.RemovedAt)
	needsApproval := ends.isPrivate && (!byService || overruled)
	switch state := ends.state; {
	case !a.On:
		return Result{Changed: c.leave(state)}, nil
	case state.FollowedAt != nil:
		return Result{Since: state.FollowedAt}, nil
	case ends.blocked:
		return Result{}, postgres.ErrBlocked()
	case overruled && !needsApproval:
		return Result{}, nil
	case state.Requested && needsApproval:
		return Result{Requested: true}, nil
	case state.Requested: // The follow takes the request's place, also in the count.
		c.endRequest(state)
	case ends.follower.FollowCount() >= social.MaxFollows:
		return Result{}, social.BadInput(a.field,
			"you follow or have asked to follow %d users, questions and topics, which is the most allowed; unfollow one first", social.MaxFollows)
	case needsApproval:
		c.request(state)
		return Result{Changed: true, Requested: true}, nil
	}
	return Result{Changed: true, Since: new(c.follow(ends.state, a.Switch))}, nil
}
