package account

import (
	"context"
	"reflect"
	"slices"

	"github.com/feedline/feedline/internal/social"
	"github.com/feedline/feedline/internal/storage/postgres"
)

// ProfileEdit is the changes to a profile.
type ProfileEdit struct {
	Handle, Name, Metadata social.Change[string]
	AvatarURL, Bio         social.Change[*string]
	IsPrivate              social.Change[bool]
	MutedKinds             social.Change[[]social.ActivityKind]
}

func (e ProfileEdit) applyTo(p *social.Profile) {
	e.Handle.Apply(&p.Handle)
	e.Name.Apply(&p.Name)
	e.Metadata.Apply(&p.Metadata)
	e.AvatarURL.Apply(&p.AvatarURL)
	e.Bio.Apply(&p.Bio)
	e.IsPrivate.Apply(&p.IsPrivate)
	if e.MutedKinds.Set {
		p.MutedKinds = slices.Compact(slices.Sorted(slices.Values(e.MutedKinds.Value)))
	}
}

// UpdateProfile changes the viewer's profile.
func (s *Service) UpdateProfile(ctx context.Context, viewer social.ID, edit ProfileEdit) (*social.User, error) {
	if edit.Metadata.Set {
		return nil, &social.Error{Code: social.CodeForbidden, Field: "metadata", Message: "a user's metadata is the application's; only a service token can set it"}
	}
	return s.editProfile(ctx, viewer, func(social.Profile) ProfileEdit { return edit })
}

// SetKindMuted stops or resumes the viewer's notifications of one kind.
func (s *Service) SetKindMuted(ctx context.Context, viewer social.ID, kind social.ActivityKind, on bool) (*social.User, error) {
	return s.editProfile(ctx, viewer, func(profile social.Profile) ProfileEdit {
		kinds := slices.DeleteFunc(slices.Clone(profile.MutedKinds), func(muted social.ActivityKind) bool { return muted == kind })
		if on {
			kinds = append(kinds, kind)
		}
		return ProfileEdit{MutedKinds: social.Change[[]social.ActivityKind]{Set: true, Value: kinds}}
	})
}

// editProfile applies the edit that editOf returns for the viewer's profile as it is.
func (s *Service) editProfile(ctx context.Context, viewer social.ID, editOf func(social.Profile) ProfileEdit) (user *social.User, err error) {
	err = s.store.Write(ctx, func(tx *postgres.Tx) error {
		if user, err = tx.LockActor(viewer); err != nil {
			return err
		}
		edit := editOf(user.Profile)
		if edit.Handle.Set && edit.Handle.Value != user.Handle { // They may keep one that they could not choose.
			if err := social.CheckHandle(edit.Handle.Value); err != nil {
				return err
			}
			if err := refuseRetiredHandle(tx, edit.Handle.Value); err != nil {
				return err
			}
		}
		before := user.Profile
		edit.applyTo(&user.Profile)
		if err := user.Check(); err != nil || reflect.DeepEqual(user.Profile, before) {
			return err
		}
		if err := tx.UpdateProfiles(user); err != nil {
			return err
		}
		if user.IsPrivate && !before.IsPrivate { // A backend's older change must not open the account again.
			now, err := tx.Now()
			if err != nil {
				return err
			}
			if _, err := tx.AdvanceAsOf(postgres.PrivacyAsOf, map[social.ID]*social.Millis{viewer: &now}); err != nil {
				return err
			}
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
		if err := tx.HoldOffRemovals(); err != nil {
			return nil, false, err
		}
		if user, err := tx.CreateUser(wish, "", externalID); user != nil || err != nil {
			return user, err == nil, err
		}
		wish.Handle = social.GenerateHandle()
	}
}
