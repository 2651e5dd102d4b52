// Package notify turns follows, comments, likes and other activities into grouped notifications.
package notify

import (
	"context"
	"slices"
	"sync/atomic"

	"github.com/feedline/feedline/internal/base/collect"
	"github.com/feedline/feedline/internal/base/fallback"
	"github.com/feedline/feedline/internal/base/pace"
	"github.com/feedline/feedline/internal/social"
	"github.com/feedline/feedline/internal/storage/postgres"
)

// Service makes, lists and marks notifications.
type Service struct {
	store    *postgres.Store
	small    *batcher
	large    [2]*batcher
	running  atomic.Int32 // calls of Handle
	announce func(context.Context, []social.NotificationEvent)
}

// New returns a Service.
func New(store *postgres.Store, announce func(context.Context, []social.NotificationEvent)) *Service {
	s := &Service{store: store, announce: announce}
	s.makeBatchers()
	return s
}

// Find returns notifications in the order asked, with nil for each that is another user's. A service
// sees everyone's, so that it can word a push message.
func (s *Service) Find(ctx context.Context, viewer social.Caller, ids ...social.ID) ([]*social.Notification, error) {
	if !slices.ContainsFunc(ids, func(id social.ID) bool { return id != 0 }) {
		return make([]*social.Notification, len(ids)), nil
	}
	if viewer.Service {
		return s.store.AnyonesNotifications(ctx, ids)
	}
	return s.store.Notifications(ctx, viewer.UserID, ids)
}

// List returns a page of the viewer's notifications.
func (s *Service) List(ctx context.Context, viewer social.ID, unreadOnly bool, req social.PageRequest) (social.Page[*social.Notification], error) {
	query := social.ListQuery{Name: social.Notifications}
	if unreadOnly {
		query.Name = social.UnreadNotifications
	}
	page := social.NewCollector[*social.Notification](req.Span(query))
	for !page.Done() {
		stretch, err := s.store.List(ctx, social.Caller{UserID: viewer}, query, viewer, page.Rest())
		if err != nil {
			return social.Page[*social.Notification]{}, err
		}
		found, err := s.store.Notifications(ctx, viewer, social.EntryIDs(stretch.Entries))
		if err != nil {
			return social.Page[*social.Notification]{}, err
		}
		page.Add(stretch, found)
	}
	return social.NewPage(req, page.Items), nil
}

// UnreadCount counts the viewer's unread notifications.
func (s *Service) UnreadCount(ctx context.Context, viewer social.ID) (int, error) {
	return s.store.UnreadCount(ctx, viewer)
}

// MarkRead marks as read the notifications in refs and those last updated at or before upTo, or
// all when both are nil. It returns the newest page of those that changed.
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
	if err := s.store.Write(ctx, func(tx *postgres.Tx) (err error) {
		changed, err = tx.MarkRead(viewer, ids, limit, social.MaxPageSize)
		return err
	}); err != nil {
		return nil, err
	}
	if len(changed) > 0 { // The viewer's other tabs and devices then clear their badges too.
		s.announce(ctx, collect.Map(changed, func(id social.ID) social.NotificationEvent {
			return social.NotificationEvent{ID: id, Recipient: viewer}
		}))
	}
	found, err := s.store.Notifications(ctx, viewer, changed)
	return slices.DeleteFunc(found, func(n *social.Notification) bool { return n == nil }), err
}

// ForgetUndone deletes, once an hour until ctx ends, the undone activities that are too old to keep an event from being sent.
func (s *Service) ForgetUndone(ctx context.Context, report fallback.Report) {
	pace.Hourly(ctx, func() bool {
		more, err := s.store.ForgetUndoneActivities(ctx)
		report(ctx, "forget undone activities", err)
		return more
	})
}
