package account

import (
	"cmp"
	"reflect"

	"github.com/feedline/feedline/internal/base/collect"
	"github.com/feedline/feedline/internal/feature/external"
	"github.com/feedline/feedline/internal/social"
	"github.com/feedline/feedline/internal/storage/postgres"
)

// Upsert is a backend's change to a user.
type Upsert struct {
	User    social.Reference // by their external id
	Edit    ProfileEdit
	Restore bool // make a new account if this one has been deleted
	AsOf    *social.Millis
}

// SyncUsers creates or updates different users.
func SyncUsers(b *external.Batch, upserts []Upsert) ([]external.Result, error) {
	results := make([]external.Result, len(upserts))
	users, err := lockOrCreate(b, upserts, results)
	if err != nil {
		return nil, err
	}
	profileTimes, privacyTimes := map[social.ID]*social.Millis{}, map[social.ID]*social.Millis{}
	for i, user := range users {
		if user != nil {
			profileTimes[user.ID] = upserts[i].AsOf
		}
		if user != nil && upserts[i].Edit.IsPrivate.Set {
			privacyTimes[user.ID] = upserts[i].AsOf
		}
	}
	oldProfile, err := b.AdvanceAsOf(postgres.ProfileAsOf, profileTimes)
	if err != nil {
		return nil, err
	}
	oldPrivacy, err := b.AdvanceAsOf(postgres.PrivacyAsOf, privacyTimes)
	if err != nil {
		return nil, err
	}

	var updated []*social.User
	var events []social.Event
	for i, user := range users {
		if user == nil {
			continue
		}
		// An outdated change still says whether the account is private, unless a newer one has said so.
		edit, before := upserts[i].Edit, user.Profile
		if oldProfile[user.ID] {
			edit = ProfileEdit{IsPrivate: edit.IsPrivate}
		}
		edit.IsPrivate.Set = edit.IsPrivate.Set && !oldPrivacy[user.ID]
		edit.applyTo(&user.Profile)
		switch {
		case b.ID(upserts[i].User) == 0:
			results[i].Value, events = true, append(events, social.Event{Kind: social.EventUserCreated, Subject: user.Ref()})
		case !reflect.DeepEqual(user.Profile, before):
			results[i].Value, events = true, append(events, social.Event{Kind: social.EventUserUpdated, Subject: user.Ref()})
			updated = append(updated, user)
		}
	}
	if err := b.UpdateProfiles(updated...); err != nil {
		return nil, err
	}
	return results, b.Record(events...)
}

// lockOrCreate returns the user of each change. For a change that it refuses it returns nil, and puts the reason in results.
func lockOrCreate(b *external.Batch, upserts []Upsert, results []external.Result) ([]*social.User, error) {
	ids := b.IDs(collect.Map(upserts, func(u Upsert) social.Reference { return u.User }))
	stored, err := b.LockUsers(ids...)
	if err != nil || len(stored) < len(ids) {
		return nil, cmp.Or(err, postgres.ErrRaced)
	}
	users := make([]*social.User, len(upserts))
	fresh := map[bool][]*social.User{} // by whether they may have been deleted
	for i, u := range upserts {
		user := &social.User{ExternalID: u.User.ExternalID, Profile: social.Profile{Handle: social.GenerateHandle()}}
		u.Edit.applyTo(&user.Profile)
		if results[i].Err = cmp.Or(user.Check(), b.CheckUpsert(u.User, u.Restore, u.AsOf)); results[i].Err != nil {
			continue
		}
		if users[i] = stored[b.ID(u.User)]; users[i] == nil {
			users[i], fresh[u.Restore] = user, append(fresh[u.Restore], user)
		}
	}
	for restore, some := range fresh {
		if err := b.CreateUsers(some, restore); err != nil {
			return nil, err
		}
	}
	return users, nil
}
