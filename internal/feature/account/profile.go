package account

import (
	"context"
	"reflect"

	"github.com/feedline/feedline/internal/feature/external"
	"github.com/feedline/feedline/internal/social"
	"github.com/feedline/feedline/internal/storage/postgres"
)

// ProfileEdit is the changes to a profile.
type ProfileEdit struct {
	Handle, Name   social.Change[string]
	AvatarURL, Bio social.Change[*string]
	IsPrivate      social.Change[bool]
}

func (e ProfileEdit) applyTo(p *social.Profile) error {
	e.Handle.Apply(&p.Handle)
	e.Name.Apply(&p.Name)
	e.AvatarURL.Apply(&p.AvatarURL)
	e.Bio.Apply(&p.Bio)
	e.IsPrivate.Apply(&p.IsPrivate)
	return p.Check()
}

// UpdateProfile changes the viewer's profile.
func (s *Service) UpdateProfile(ctx context.Context, viewer social.ID, edit ProfileEdit) (user *social.User, err error) {
	err = s.store.Write(ctx, func(tx *postgres.Tx) error {
		if user, err = tx.LockActor(viewer); err != nil {
			return err
		}
		if edit.Handle.Set && edit.Handle.Value != user.Handle { // They may keep one that they could not choose.
			if err := social.CheckHandle(edit.Handle.Value); err != nil {
				return err
			}
			if err := refuseRetiredHandle(tx, edit.Handle.Value); err != nil {
				return err
			}
		}
		if changed, err := update(tx, user, edit); !changed || err != nil {
			return err
		}
		return tx.Record(social.Event{Kind: social.EventUserUpdated, Actor: user.Ref(), Subject: user.Ref()})
	})
	return user, err
}

// refuseRetiredHandle keeps a suspended user who deletes their account from coming back under its handle.
// The error is the one that the handle gave while the account existed.
func refuseRetiredHandle(tx *postgres.Tx, handle string) error {
	retired, err := tx.IsHandleRetired(handle)
	if retired {
		return postgres.ErrHandleTaken(handle)
	}
	return err
}

func update(tx *postgres.Tx, user *social.User, edit ProfileEdit) (changed bool, err error) {
	before := user.Profile
	if err := edit.applyTo(&user.Profile); err != nil || reflect.DeepEqual(user.Profile, before) {
		return false, err
	}
	return true, tx.UpdateProfile(user.ID, user.Profile)
}

// Upsert lets a service create or update the user with an external id.
func (s *Service) Upsert(ctx context.Context, caller social.Caller, externalID string, edit ProfileEdit, restore bool) (user *social.User, err error) {
	if err := caller.RequireService(); err != nil {
		return nil, err
	}
	if _, err := s.findOrCheckExternalID(ctx, externalID); err != nil {
		return nil, err
	}
	err = s.store.Write(ctx, func(tx *postgres.Tx) error {
		var created bool
		if user, created, err = ensureUser(tx, externalID, social.Profile{}); err != nil {
			return err
		}
		if created && !restore && user.TokensValidFrom != 0 {
			return external.ErrNeedsRestore(social.KindUser)
		}
		switch changed, err := update(tx, user, edit); {
		case err != nil:
			return err
		case created:
			return tx.Record(social.Event{Kind: social.EventUserCreated, Subject: user.Ref()})
		case changed:
			return tx.Record(social.Event{Kind: social.EventUserUpdated, Subject: user.Ref()})
		}
		return nil
	})
	return user, err
}

// ensureUser locks the user with an external id, or creates them with the wished-for profile. The
// handle is a generated one if the wish is not a handle or is taken.
func ensureUser(tx *postgres.Tx, externalID string, wish social.Profile) (_ *social.User, created bool, _ error) {
	if social.CheckHandle(wish.Handle) != nil {
		wish.Handle = social.GenerateHandle()
	}
	if social.CheckText("name", wish.Name, social.MaxName) != nil {
		wish.Name = ""
	}
	for {
		if user, err := tx.LockByExternalID(externalID); user != nil || err != nil {
			return user, false, err
		}
		// This waits for a removal of the same id, whose time then counts against older tokens.
		if err := tx.LockExternalID(social.Reference{Ref: social.UserRef(0), ExternalID: externalID}); err != nil {
			return nil, false, err
		}
		if user, err := tx.CreateUser(wish, "", externalID); user != nil || err != nil {
			return user, err == nil, err
		}
		wish.Handle = social.GenerateHandle()
	}
}
