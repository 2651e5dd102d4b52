// Package moderate lets users report, and a service hide and suspend. Neither of those loses anything:
// they only change what the visibility rule says.
package moderate

import (
	"cmp"
	"context"
	"errors"

	"github.com/feedline/feedline/internal/feature/external"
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
		changed, err = setHidden(tx, ref, hidden, nil)
		return err
	})
	return changed, err
}

// SetSuspended lets a service suspend a user, or end that.
func (s *Service) SetSuspended(ctx context.Context, caller social.Caller, ref social.Ref, suspended bool) error {
	if err := cmp.Or(caller.RequireService(), ref.Expect(social.KindUser)); err != nil {
		return err
	}
	return s.store.Write(ctx, func(tx *postgres.Tx) error {
		_, err := setSuspended(tx, ref, suspended, nil)
		return err
	})
}

// Hide is a backend's change that hides a post or suspends a user, or undoes that.
type Hide struct {
	Target social.Reference
	On     bool
	AsOf   *social.Millis
}

// SyncHides applies changes to different posts and users.
func SyncHides(b *external.Batch, hides []Hide) ([]external.Result, error) {
	results := make([]external.Result, len(hides))
	for i, h := range hides {
		results[i].Err = cmp.Or(b.CheckTime("asOf", h.AsOf), h.Target.Expect("target", append(social.PostKinds(), social.KindUser)...),
			external.IgnoreDeleted(b.Require("target", h.Target)))
		if results[i].Err != nil {
			continue
		}
		var err error
		if results[i].Value, err = syncHide(b, h); err != nil {
			return nil, err
		}
	}
	return results, nil
}

// syncHide applies a change whose target exists or has been deleted. A suspension outlives the account.
func syncHide(b *external.Batch, h Hide) (changed bool, err error) {
	set := setHidden
	if h.Target.Kind == social.KindUser {
		set = setSuspended
	}
	changed, err = set(b.Tx, social.Ref{Kind: h.Target.Kind, ID: b.ID(h.Target)}, h.On, h.AsOf)
	switch {
	case !errors.Is(external.OrDeleted(err), external.ErrDeleted):
		return changed, err
	case h.Target.Kind == social.KindUser && h.Target.ExternalID != "":
		return false, b.SetFormerSuspended(h.Target, h.On, h.AsOf)
	default:
		return false, nil
	}
}

func setHidden(tx *postgres.Tx, ref social.Ref, hidden bool, asOf *social.Millis) (changed bool, err error) {
	post, err := tx.RequirePost(social.Unrestricted(), ref)
	if err != nil {
		return false, err
	}
	outdated, err := tx.AdvanceAsOf(postgres.HidingAsOf, map[social.ID]*social.Millis{post.ID: asOf})
	if err != nil || outdated[post.ID] || post.IsHidden == hidden {
		return false, err
	}
	if err := tx.SetHidden(post.ID, hidden); err != nil {
		return false, err
	}
	return true, tx.Record(social.Event{Kind: social.EventPostEdited, Subject: ref})
}

func setSuspended(tx *postgres.Tx, ref social.Ref, suspended bool, asOf *social.Millis) (changed bool, err error) {
	users, err := tx.LockUsers(ref.ID)
	user := users[ref.ID]
	if user == nil {
		return false, cmp.Or[error](err, social.NotFound(social.KindUser))
	}
	outdated, err := tx.AdvanceAsOf(postgres.SuspensionAsOf, map[social.ID]*social.Millis{user.ID: asOf})
	if err != nil || outdated[user.ID] || user.IsSuspended == suspended {
		return false, err
	}
	if err := tx.SetSuspended(user.ID, suspended); err != nil {
		return false, err
	}
	return true, tx.Record(social.Event{Kind: social.EventUserUpdated, Subject: ref})
}
