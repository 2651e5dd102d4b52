// Package notify turns follows, comments and likes into grouped notifications.
package notify

import (
	"context"
	"slices"
	"time"

	"github.com/feedline/feedline/internal/postgres"
	"github.com/feedline/feedline/internal/social"
)

// quietFor is how long after its owner read about it a follow or like does not notify again.
const quietFor = 7 * 24 * time.Hour

// Service is everyone's notifications.
type Service struct {
	store    *postgres.Store
	announce func(context.Context, social.Event)
}

// New makes a Service.
func New(store *postgres.Store, announce func(context.Context, social.Event)) *Service {
	return &Service{store, announce}
}

// Handle is the job for an act or its undoing. It makes the notifications agree with how the act
// stands now, so jobs may run late, twice or out of order.
func (s *Service) Handle(ctx context.Context, act social.Act) error {
	var event social.NotificationEvent
	_, err := s.store.WriteUncached(ctx, func(tx *postgres.Tx) error {
		event = social.NotificationEvent{}
		owner, err := tx.LockAct(act)
		if err != nil || owner == 0 || owner == act.Actor {
			return err
		}
		state, err := tx.ActState(act, owner, quietFor)
		switch {
		case err != nil:
			return err
		case state.DoneAt == nil && act.Kind != social.ActComment: // A deleted comment takes its act with it.
			return tx.RemoveAct(act)
		case state.DoneAt == nil || state.Told || state.Hidden:
			return nil
		}
		event.Recipient = owner
		event.ID, err = tx.AddAct(act, owner, *state.DoneAt)
		return err
	})
	if err == nil && event.ID != 0 {
		s.announce(ctx, social.Event{Notification: &event})
	}
	return err
}

// Find gives one of the viewer's notifications, or nil.
func (s *Service) Find(ctx context.Context, viewer, id social.ID) (*social.Notification, error) {
	found, err := s.store.Notifications(ctx, viewer, []social.ID{id})
	return found[0], err
}

// List gives a page of the viewer's notifications.
func (s *Service) List(ctx context.Context, viewer social.ID, unreadOnly bool, req social.PageRequest) (social.Page[social.Notification], error) {
	return social.ReadPage(ctx, req, s.store.NotificationList(viewer, unreadOnly),
		func(ctx context.Context, entries []social.Entry) ([]*social.Notification, error) {
			return s.store.Notifications(ctx, viewer, social.EntryIDs(entries))
		})
}

// UnreadCount counts the viewer's unread notifications.
func (s *Service) UnreadCount(ctx context.Context, viewer social.ID) (int, error) {
	return s.store.UnreadCount(ctx, viewer)
}

// MarkRead marks as read the notifications in refs and those last updated at or before upTo, or
// all when both are nil. It gives the newest page of those that changed.
func (s *Service) MarkRead(ctx context.Context, viewer social.ID, refs []*social.Ref, upTo *social.Millis) ([]*social.Notification, error) {
	limit := -social.MaxMillis
	switch {
	case upTo != nil:
		limit = *upTo
	case refs == nil:
		limit = social.MaxMillis
	}
	// An id that names nothing is passed over: a notification can vanish while it is on screen.
	var ids, changed []social.ID
	for _, ref := range refs {
		if ref.Kind == social.KindNotification {
			ids = append(ids, ref.ID)
		}
	}
	if _, err := s.store.WriteUncached(ctx, func(tx *postgres.Tx) (err error) {
		changed, err = tx.MarkRead(viewer, ids, limit, social.MaxPageSize)
		return err
	}); err != nil {
		return nil, err
	}
	found, err := s.store.Notifications(ctx, viewer, changed)
	return slices.DeleteFunc(found, func(n *social.Notification) bool { return n == nil }), err
}
