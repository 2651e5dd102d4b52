package group

import (
	"cmp"

	"github.com/feedline/feedline/internal/base/collect"
	"github.com/feedline/feedline/internal/feature/external"
	"github.com/feedline/feedline/internal/social"
	"github.com/feedline/feedline/internal/storage/postgres"
)

// Upsert is a backend's change to a group.
type Upsert struct {
	Group     social.Reference // by its external id
	IsPrivate bool
	Edit      Edit
	Restore   bool // make a new group if this one has been deleted
	AsOf      *social.Millis
}

// SyncGroups creates or updates different groups.
func SyncGroups(b *external.Batch, upserts []Upsert) ([]external.Result, error) {
	stored, err := b.LockGroups(collect.Map(upserts, func(u Upsert) social.ID { return b.ID(u.Group) })...)
	if err != nil {
		return nil, err
	}
	results := make([]external.Result, len(upserts))
	for i, u := range upserts {
		group := stored[b.ID(u.Group)]
		if group == nil && b.ID(u.Group) != 0 {
			return nil, postgres.ErrRaced
		}
		if results[i].Err = cmp.Or(b.CheckUpsert(u.Group, u.Restore, u.AsOf), u.check(group)); results[i].Err != nil {
			continue
		}
		if results[i].Value, err = u.store(b.Tx, group); err != nil {
			return nil, err
		}
	}
	return results, nil
}

// newGroup returns the group that the change makes if there is none.
func (u Upsert) newGroup() *social.Group {
	group := &social.Group{ExternalID: u.Group.ExternalID, IsPrivate: u.IsPrivate}
	u.Edit.applyTo(group)
	return group
}

// check takes the stored group, or nil.
func (u Upsert) check(stored *social.Group) error {
	if stored != nil && stored.IsPrivate != u.IsPrivate {
		return social.Conflict("isPrivate", "this group has isPrivate: %t, and that never changes", stored.IsPrivate)
	}
	return u.newGroup().Check()
}

// store takes the stored group, or nil.
func (u Upsert) store(tx *postgres.Tx, group *social.Group) (changed bool, err error) {
	isNew := group == nil
	if isNew {
		group = u.newGroup()
		if err := create(tx, 0, group, u.Restore); err != nil {
			return false, err
		}
	}
	outdated, err := tx.AdvanceAsOf(postgres.GroupAsOf, map[social.ID]*social.Millis{group.ID: u.AsOf})
	if err != nil || isNew || outdated[group.ID] {
		return isNew, err
	}
	return update(tx, 0, group, u.Edit)
}
