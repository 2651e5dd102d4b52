// Package moderate lets users report, and a service hide and suspend. Neither of those loses anything:
// they only change what the visibility rule says.
package moderate

import (
	"cmp"
	"context"

	"github.com/feedline/feedline/internal/social"
	"github.com/feedline/feedline/internal/storage/postgres"
)

// Service keeps reports, hides posts and suspends users.
type Service struct{ store *postgres.Store }

// New returns a Service.
func New(store *postgres.Store) *Service { return &Service{store: store} }

// SetHidden lets a service hide a post, or show it again.
func (s *Service) SetHidden(ctx context.Context, caller social.Caller, ref social.Ref, hidden bool) (changed bool, err error) {
	if err := caller.RequireService(); err != nil {
		return false, err
	}
	err = s.store.Write(ctx, func(tx *postgres.Tx) error {
		post, err := tx.RequirePost(caller, ref)
		if err != nil {
			return err
		}
		if changed = post.IsHidden != hidden; !changed {
			return nil
		}
		if err := tx.SetHidden(post.ID, hidden); err != nil {
			return err
		}
		return tx.Record(social.Event{Kind: social.EventPostEdited, Subject: ref})
	})
	return changed, err
}

// SetSuspended lets a service suspend a user, or end that.
func (s *Service) SetSuspended(ctx context.Context, caller social.Caller, ref social.Ref, suspended bool) error {
	if err := cmp.Or(caller.RequireService(), ref.Expect(social.KindUser)); err != nil {
		return err
	}
	return s.store.Write(ctx, func(tx *postgres.Tx) error {
		users, err := tx.LockUsers(ref.ID)
		switch user := users[ref.ID]; {
		case err != nil:
			return err
		case user == nil:
			return social.NotFound(social.KindUser)
		case user.IsSuspended == suspended:
			return nil
		}
		if err := tx.SetSuspended(ref.ID, suspended); err != nil {
			return err
		}
		return tx.Record(social.Event{Kind: social.EventUserUpdated, Subject: ref})
	})
}
