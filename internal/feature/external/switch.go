package external

import (
	"cmp"

	"github.com/feedline/feedline/internal/social"
	"github.com/feedline/feedline/internal/storage/postgres"
)

// Switch turns a relation, such as a follow or a like, on or off. A user's own has only On and Reaction.
type Switch struct {
	On        bool
	Reaction  string                // of a like; empty if it names none
	Options   *social.FollowOptions // of a follow; nil to keep those it has
	CreatedAt *social.Millis        // nil for now
	AsOf      *social.Millis        // when the application's record changed; nil if it does not say
	Quiet     bool
}

// Notifies reports whether notifications must hear of it. Turning off only ever takes one back.
func (s Switch) Notifies() bool { return !s.Quiet || !s.On }

// Act is a Switch with the two ends of its relation.
type Act struct {
	social.UserTarget
	Switch
	Field string // the argument that named the target
}

// UserAct returns a user's own act on the target in the argument field.
func UserAct(user social.ID, field string, target social.Ref, on bool) Act {
	return Act{UserTarget: social.UserTarget{User: user, Target: target}, Switch: Switch{On: on}, Field: field}
}

// NewPair returns the row that the act stores if it turns its relation on.
func (a Act) NewPair() postgres.NewPair {
	return postgres.NewPair{Pair: a.Pair(), CreatedAt: a.CreatedAt, AsOf: a.AsOf, Kind: a.Target.Kind, Reaction: a.Reaction}
}

// Relation is an Act as a backend sends it.
type Relation struct {
	User, Target social.Reference
	Switch
	Field string
}

// ApplyRelations refuses the changes whose ends are unknown, deleted or not of some kinds, and gives the
// others to apply.
func (b *Batch) ApplyRelations(changes []Relation, kinds []social.Kind, apply func([]Act) ([]Result, error)) ([]Result, error) {
	results := make([]Result, len(changes))
	var accepted []int
	var ends []social.Reference
	for i, change := range changes {
		if results[i].Err = b.checkRelation(change, kinds); results[i].Err == nil {
			accepted, ends = append(accepted, i), append(ends, change.User, change.Target)
		}
	}
	if err := b.Create(ends); err != nil {
		return nil, err
	}
	var acts []Act
	for _, i := range accepted {
		change := changes[i]
		change.CreatedAt = b.NotAfterNow(change.CreatedAt)
		target := social.Ref{Kind: change.Target.Kind, ID: b.ID(change.Target)}
		acts = append(acts, Act{UserTarget: social.UserTarget{User: b.ID(change.User), Target: target}, Switch: change.Switch, Field: change.Field})
	}
	applied, err := apply(acts)
	for n, result := range applied {
		results[accepted[n]] = Result{Value: result.Value, Err: OrDeleted(result.Err)}
	}
	return results, err
}

func (b *Batch) checkRelation(r Relation, kinds []social.Kind) error {
	if r.User == r.Target || (r.Target.Kind == social.KindUser && b.ID(r.User) != 0 && b.ID(r.User) == b.ID(r.Target)) {
		return social.BadInput(r.Field, "%s must not be the user themselves", r.Field)
	}
	return cmp.Or(b.CheckTime("createdAt", r.CreatedAt), b.CheckTime("asOf", r.AsOf), r.Target.Expect(r.Field, kinds...),
		firstReason(b.Require("userExternalId", r.User), b.Require(r.Field, r.Target)))
}
