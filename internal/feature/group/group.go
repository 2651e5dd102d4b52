// Package group makes, edits and deletes groups. Joining one is a follow, so its members, admins and bans
// are in package follow.
package group

import (
	"context"
	"reflect"

	"github.com/feedline/feedline/internal/social"
	"github.com/feedline/feedline/internal/storage/postgres"
	"github.com/feedline/feedline/internal/storage/postgres/tables"
)

// Service makes, edits and deletes groups.
type Service struct{ store *postgres.Store }

// New returns a Service.
func New(store *postgres.Store) *Service { return &Service{store: store} }

// Edit is the changes to a group.
type Edit struct {
	social.DetailsEdit
	OnlyAdminsPost social.Change[bool]
}

// applyTo reports whether it has changed the group.
func (e Edit) applyTo(group *social.Group) (changed bool) {
	before := *group
	e.Apply(&group.Details)
	e.OnlyAdminsPost.Apply(&group.OnlyAdminsPost)
	return !reflect.DeepEqual(*group, before)
}

// Create makes a group. A user who does so is its first member and admin, and a service's group has none.
func (s *Service) Create(ctx context.Context, caller social.Caller, isPrivate bool, edit Edit) (ref social.Ref, err error) {
	if err := caller.RequireUserOrService(); err != nil {
		return ref, err
	}
	err = s.store.Write(ctx, func(tx *postgres.Tx) error {
		group := &social.Group{IsPrivate: isPrivate}
		edit.applyTo(group)
		if err := group.Check(); err != nil {
			return err
		}
		if err := create(tx, caller.UserID, group, false); err != nil {
			return err
		}
		if ref = group.Ref(); caller.Service {
			return nil
		}
		return addFounder(tx, caller.UserID, group)
	})
	return ref, err
}

func create(tx *postgres.Tx, actor social.ID, group *social.Group, restore bool) error {
	if err := tx.CreateGroup(group, restore); err != nil {
		return err
	}
	return tx.Record(social.Event{Kind: social.EventGroupCreated, Actor: social.UserRef(actor), Subject: group.Ref()})
}

// addFounder makes a user the member and admin of a group that nobody else knows yet.
func addFounder(tx *postgres.Tx, founder social.ID, group *social.Group) error {
	user, err := tx.LockActor(founder)
	if err != nil {
		return err
	}
	if user.FollowCount() >= social.MaxFollows {
		return social.ErrTooManyFollows("input")
	}
	if err := social.CheckCanAdminister("input", user.AdminGroupCount); err != nil {
		return err
	}
	member := social.UserTarget{User: founder, Target: group.Ref()}
	if err := tx.ChangeFollows([]postgres.FollowChange{{UserTarget: member, CreatedAt: group.CreatedAt, Added: true}}); err != nil {
		return err
	}
	if _, err := tx.SetPair(tables.Admins, member.Pair(), true); err != nil {
		return err
	}
	if err := tx.DiscardInboxes(founder); err != nil {
		return err
	}
	return tx.Record(social.Event{Kind: social.EventFollowed, Actor: user.Ref(), Subject: group.Ref()})
}

// Edit lets an admin or a service change a group.
func (s *Service) Edit(ctx context.Context, caller social.Caller, ref social.Ref, edit Edit) (changed bool, err error) {
	err = s.store.Write(ctx, func(tx *postgres.Tx) error {
		group, err := tx.LockGroupAsAdmin(caller, ref)
		if err != nil {
			return err
		}
		changed, err = update(tx, caller.UserID, group, edit)
		return err
	})
	return changed, err
}

func update(tx *postgres.Tx, actor social.ID, group *social.Group, edit Edit) (changed bool, err error) {
	if !edit.applyTo(group) {
		return false, nil
	}
	if err := group.Check(); err != nil {
		return false, err
	}
	if err := tx.UpdateGroup(group); err != nil {
		return false, err
	}
	return true, tx.Record(social.Event{Kind: social.EventGroupUpdated, Actor: social.UserRef(actor), Subject: group.Ref()})
}

// Delete lets an admin or a service delete a group with its posts.
func (s *Service) Delete(ctx context.Context, caller social.Caller, ref social.Ref) error {
	return s.store.Write(ctx, func(tx *postgres.Tx) error { return Remove(tx, caller, ref) })
}

// Remove is Delete within a transaction.
func Remove(tx *postgres.Tx, caller social.Caller, ref social.Ref) error {
	group, err := tx.LockGroupAsAdmin(caller, ref)
	if err != nil {
		return err
	}
	if err := tx.Record(social.Event{Kind: social.EventGroupDeleted, Actor: social.UserRef(caller.UserID), Subject: ref}); err != nil {
		return err
	}
	return tx.DeleteGroup(group)
}
