// Package external turns the application's own ids into Feedline's, for the writes by which its
// backend keeps the two in step. Its jobs may come twice, late or out of order, so an unknown user or
// topic is created, an unknown post is NOT_FOUND, and what was deleted stays deleted.
//
// Resolve every reference before locking any row: the ids' own locks come first.
package external

import (
	"context"
	"errors"
	"slices"

	"github.com/feedline/feedline/internal/social"
	"github.com/feedline/feedline/internal/storage/postgres"
)

// The reasons for which a write is undone without being an error.
var (
	ErrDeleted  = errors.New("it names something that has been deleted")
	ErrOutdated = errors.New("a newer one has been applied")
)

// ErrNeedsRestore returns the error for an upsert of a user or a topic that has been deleted.
func ErrNeedsRestore(kind social.Kind) error {
	return social.Conflict("externalId", "the %s with this externalId has been deleted; to make a new one with it, pass restore: true", kind)
}

// Write runs a service's write, and reports whether it changed anything.
func Write(ctx context.Context, store *postgres.Store, caller social.Caller, fn func(*postgres.Tx) (changed bool, err error)) (changed bool, err error) {
	if err := caller.RequireService(); err != nil {
		return false, err
	}
	err = store.Write(ctx, func(tx *postgres.Tx) (err error) {
		changed, err = fn(tx)
		return err
	})
	if errors.Is(err, ErrDeleted) || errors.Is(err, ErrOutdated) {
		return false, nil
	}
	return changed && err == nil, err
}

// OrDeleted takes the error of locking what Resolve has found. If that is missing, it was deleted.
func OrDeleted(err error) error {
	if err != nil && (social.CodeOf(err) == social.CodeNotFound || social.CodeOf(err) == social.CodeUnauthenticated) {
		return ErrDeleted
	}
	return err
}

// Find returns the id that a reference stands for, without creating anything. For an external id that
// is neither there nor deleted it returns zero, and keeps others from creating it.
func Find(tx *postgres.Tx, r social.Reference) (social.ID, error) {
	if r.ExternalID == "" {
		if issued, err := tx.WasIssued(r.ID); issued || err != nil {
			return r.ID, err
		}
		return 0, social.NotFound(r.Kind)
	}
	if id, err := tx.FindExternalID(r); id != 0 || err != nil {
		return id, err
	}
	if err := tx.LockExternalID(r); err != nil {
		return 0, err
	}
	if id, err := tx.FindExternalID(r); id != 0 || err != nil {
		return id, err
	}
	deleted, err := tx.WasDeleted(r)
	if deleted {
		return 0, ErrDeleted
	}
	return 0, err
}

// Resolve returns the object that the argument field names, which must be of one of some kinds.
func Resolve(tx *postgres.Tx, field string, r social.Reference, kinds ...social.Kind) (social.Ref, error) {
	if err := r.Expect(field, kinds...); err != nil {
		return social.Ref{}, err
	}
	for { // An import, or a user's first token, may create the same one first.
		id, err := Find(tx, r)
		if id == 0 && err == nil {
			id, err = create(tx, field, r)
		}
		if id != 0 || err != nil {
			return social.Ref{Kind: r.Kind, ID: id}, err
		}
	}
}

// ResolveID is Resolve for an argument that is an external id.
func ResolveID(tx *postgres.Tx, field string, kind social.Kind, externalID string) (social.ID, error) {
	r, err := social.ByExternalID(field, kind, externalID)
	if err != nil {
		return 0, err
	}
	ref, err := Resolve(tx, field, r, kind)
	return ref.ID, err
}

// ResolveAll is ResolveID for a list. It keeps their order, and leaves out repeats and deleted ones.
func ResolveAll(tx *postgres.Tx, field string, kind social.Kind, externalIDs []string) (ids []social.ID, err error) {
	found := map[string]social.ID{}
	for _, externalID := range slices.Compact(slices.Sorted(slices.Values(externalIDs))) { // Every write locks them in this order.
		if found[externalID], err = ResolveID(tx, field, kind, externalID); err != nil && !errors.Is(err, ErrDeleted) {
			return nil, err
		}
	}
	for _, externalID := range externalIDs {
		if id := found[externalID]; id != 0 && !slices.Contains(ids, id) {
			ids = append(ids, id)
		}
	}
	return ids, nil
}

// create returns zero if another write has taken the external id, or the handle.
func create(tx *postgres.Tx, field string, r social.Reference) (social.ID, error) {
	if r.Kind.IsPost() {
		return 0, social.Errorf(social.CodeNotFound, "no %s has the external id in %s; if it is on its way, try again", r.Kind, field)
	}
	if err := social.CheckRequired(field, r.ExternalID, social.MaxExternalID); err != nil {
		return 0, err
	}
	if r.Kind == social.KindTopic {
		return tx.CreateTopic(r.ExternalID)
	}
	user, err := tx.CreateUser(social.Profile{Handle: social.GenerateHandle()}, "", r.ExternalID)
	if user == nil || err != nil {
		return 0, err
	}
	return user.ID, tx.Record(social.Event{Kind: social.EventUserCreated, Subject: user.Ref()})
}

// Remove has a capability delete what a reference names. An external id that is not there yet is
// remembered as deleted.
func Remove(ctx context.Context, store *postgres.Store, caller social.Caller, r social.Reference, remove func(*postgres.Tx, social.Ref) error) (bool, error) {
	return Write(ctx, store, caller, func(tx *postgres.Tx) (bool, error) {
		id, err := Find(tx, r)
		if id == 0 && err == nil { // An import may be creating it.
			if err = tx.HoldOffImports(); err == nil {
				id, err = tx.FindExternalID(r)
			}
		}
		switch {
		case err != nil:
			return false, err
		case id == 0:
			return tx.RememberDeleted(r)
		default:
			return true, OrDeleted(remove(tx, social.Ref{Kind: r.Kind, ID: id}))
		}
	})
}
