package model

import (
	"sync"

	"github.com/feedline/feedline/graph/loader"
	"github.com/feedline/feedline/internal/social"
)

// Event is an entry of the event log.
type Event struct {
	*social.LoggedEvent
	page *eventPage
}

// EventObject is an object that an event names.
type EventObject struct {
	*social.EventObject
	page *eventPage
}

// eventPage holds the loads that the events of one page share.
type eventPage struct {
	objects       loader.RowLinks
	notifications func() (map[social.ID]Node, error)
}

// NewEvents wraps the events of one page. find returns the notifications with some ids, with nil for each
// that the viewer cannot see.
func NewEvents(loaders *loader.Loaders, rows []*social.LoggedEvent, find func([]social.ID) ([]*social.Notification, error)) []*Event {
	var refs []social.Ref
	var notificationIDs []social.ID
	page, events := &eventPage{}, make([]*Event, len(rows))
	for i, row := range rows {
		events[i] = &Event{LoggedEvent: row, page: page}
		named := []*social.EventObject{row.Actor, row.Subject, row.Recipient}
		if notice := row.Notice; notice != nil {
			named = append(named, notice.Post, notice.Comment, notice.Group)
		}
		for _, object := range named {
			switch {
			case object == nil:
			case object.Ref.Kind == social.KindNotification:
				notificationIDs = append(notificationIDs, object.Ref.ID)
			default:
				refs = append(refs, object.Ref)
			}
		}
	}
	page.objects = loaders.NewRowLinks(func(int) ([]social.Ref, error) { return refs, nil })
	page.notifications = sync.OnceValues(func() (map[social.ID]Node, error) {
		found, err := find(notificationIDs)
		byID := map[social.ID]Node{}
		for _, n := range NewNotifications(loaders, found...) {
			if n != nil {
				byID[n.Notification.ID] = n
			}
		}
		return byID, err
	})
	return events
}

func (e *Event) Actor() *EventObject     { return e.object(e.LoggedEvent.Actor) }
func (e *Event) Subject() *EventObject   { return e.object(e.LoggedEvent.Subject) }
func (e *Event) Recipient() *EventObject { return e.object(e.LoggedEvent.Recipient) }

// Notice is what a NOTIFIED event says happened.
type Notice struct {
	Kind                 social.ActivityKind
	Post, Comment, Group *EventObject
	UnreadCount          int
}

func (e *Event) Notice() *Notice {
	n := e.LoggedEvent.Notice
	if n == nil {
		return nil
	}
	return &Notice{Kind: n.Kind, Post: e.object(n.Post), Comment: e.object(n.Comment), Group: e.object(n.Group), UnreadCount: n.UnreadCount}
}

func (e *Event) object(named *social.EventObject) *EventObject {
	if named == nil {
		return nil
	}
	return &EventObject{EventObject: named, page: e.page}
}

func (o *EventObject) ID() social.Ref { return o.Ref }

func (o *EventObject) Node() (Node, error) {
	if o.Ref.Kind == social.KindNotification {
		byID, err := o.page.notifications()
		return byID[o.Ref.ID], err
	}
	return first(rowLinked[Node](o.page.objects, 0, o.Ref.ID))
}
