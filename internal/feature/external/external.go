// Package external holds what the features share to apply a backend's changes: it turns the
// application's own ids into Feedline's, and decides which changes are outdated. Changes may come twice,
// late or out of order, so what is unknown is NOT_FOUND, and what was deleted stays deleted.
package external

import (
	"cmp"
	"errors"
	"slices"

	"github.com/feedline/feedline/internal/base/collect"
	"github.com/feedline/feedline/internal/social"
	"github.com/feedline/feedline/internal/storage/postgres"
)

// Result is what became of a change: whether it changed anything, or why it was not applied.
type Result = postgres.Outcome[bool]

// ErrDeleted is the reason why a change that names something deleted does nothing. The backend sees no error.
var ErrDeleted = errors.New("it names something that has been deleted")

// Batch is a transaction that applies changes of one kind, of which none depends on another.
type Batch struct {
	*postgres.Tx
	// Single is set for a mutation such as upsertPost, and not for sync. Such a mutation creates the users
	// that it names, and is refused if it upserts a deleted user or topic.
	Single bool

	now   social.Millis
	found map[social.Reference]postgres.Identity
}

// NewBatch starts a batch by looking up all that its changes name.
func NewBatch(tx *postgres.Tx, single bool, named []social.Reference) (b *Batch, err error) {
	b = &Batch{Tx: tx, Single: single}
	if b.now, err = tx.Now(); err != nil {
		return nil, err
	}
	b.found, err = tx.Identify(named)
	return b, err
}

// ID returns the id that a reference stands for, or zero if it is unknown or deleted.
func (b *Batch) ID(r social.Reference) social.ID { return b.found[r].ID }

// IsDeleted reports whether a reference is an external id that has been deleted.
func (b *Batch) IsDeleted(r social.Reference) bool { return b.found[r].Deleted }

// Require returns nil if the object that the argument field names exists, or is one that Create makes.
func (b *Batch) Require(field string, r social.Reference) error {
	switch {
	case b.ID(r) != 0:
		return nil
	case b.IsDeleted(r):
		return ErrDeleted
	case r.ExternalID == "":
		return social.NotFound(r.Kind)
	case b.creates(r):
		return social.CheckRequired(field, r.ExternalID, social.MaxExternalID)
	default:
		return social.Errorf(social.CodeNotFound, "no %s has the external id in %s; if it is on its way, try again", r.Kind, field)
	}
}

// creates reports whether naming an object creates it. Sync does not create a user, who may be private.
func (b *Batch) creates(r social.Reference) bool {
	return r.Kind == social.KindTopic || (r.Kind == social.KindUser && b.Single)
}

// Create makes, with no details, those of some objects that are unknown and that naming creates.
func (b *Batch) Create(named []social.Reference) error {
	var users []*social.User
	var topics []*social.Topic
	for r := range collect.Set(named) {
		switch {
		case b.found[r] != postgres.Identity{} || !b.creates(r) || social.IsBlank(r.ExternalID):
		case r.Kind == social.KindUser:
			users = append(users, &social.User{ExternalID: r.ExternalID, Profile: social.Profile{Handle: social.GenerateHandle()}})
		default:
			topics = append(topics, &social.Topic{ExternalID: r.ExternalID})
		}
	}
	if err := b.CreateUsers(users, false); err != nil {
		return err
	}
	if err := b.CreateTopics(topics, false); err != nil {
		return err
	}
	for _, topic := range topics {
		b.found[social.ExternalReference(social.KindTopic, topic.ExternalID)] = postgres.Identity{ID: topic.ID}
	}
	var events []social.Event
	for _, user := range users {
		b.found[social.ExternalReference(social.KindUser, user.ExternalID)] = postgres.Identity{ID: user.ID}
		events = append(events, social.Event{Kind: social.EventUserCreated, Subject: user.Ref()})
	}
	return b.Record(events...)
}

// IDs returns the ids of some objects in order, without repeats and without those that are unknown or deleted.
func (b *Batch) IDs(references []social.Reference) []social.ID {
	return collect.Distinct(slices.DeleteFunc(collect.Map(references, b.ID), func(id social.ID) bool { return id == 0 }))
}

// CheckUpsert returns nil if a change with some asOf may create or update a user or a topic.
func (b *Batch) CheckUpsert(r social.Reference, restore bool, asOf *social.Millis) error {
	switch err := b.CheckTime("asOf", asOf); {
	case err != nil || b.ID(r) != 0:
		return err
	case !b.IsDeleted(r) || restore:
		return social.CheckExternalID(r.ExternalID)
	case b.Single:
		return social.Conflict("externalId", "the %s with this externalId has been deleted; to make a new one with it, pass restore: true", r.Kind)
	default:
		return ErrDeleted
	}
}

// CheckTime refuses a time that is further ahead than clocks can explain.
func (b *Batch) CheckTime(field string, at *social.Millis) error {
	return social.CheckNotAhead(field, at, b.now)
}

// NotAfterNow takes a time that is just ahead of the database's clock as now.
func (b *Batch) NotAfterNow(at *social.Millis) *social.Millis {
	if at == nil {
		return nil
	}
	return new(min(*at, b.now))
}

// OrDeleted takes the error of locking an object that the batch has found. If that is missing, it was deleted.
func OrDeleted(err error) error {
	if err != nil && slices.Contains([]social.Code{social.CodeNotFound, social.CodeUnauthenticated}, social.CodeOf(err)) {
		return ErrDeleted
	}
	return err
}

// IgnoreDeleted returns nil for ErrDeleted.
func IgnoreDeleted(err error) error {
	if errors.Is(err, ErrDeleted) {
		return nil
	}
	return err
}

// firstReason returns ErrDeleted if that is among some errors, because sending the change again would
// not help, and otherwise the first.
func firstReason(errs ...error) error {
	if slices.Contains(errs, ErrDeleted) {
		return ErrDeleted
	}
	return cmp.Or(errs...)
}
