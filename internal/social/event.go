package social

import (
	"encoding/base64"
	"fmt"
)

// EventKind is what happened. Its values are stored, and are those of the API's enum.
type EventKind string

// The kinds of event.
const (
	EventUserCreated EventKind = "USER_CREATED"
	EventUserUpdated EventKind = "USER_UPDATED"
	EventUserDeleted EventKind = "USER_DELETED"
	EventPostCreated EventKind = "POST_CREATED"
	EventPostEdited  EventKind = "POST_EDITED"
	EventPostDeleted EventKind = "POST_DELETED"
	EventFollowed    EventKind = "FOLLOWED"
	EventUnfollowed  EventKind = "UNFOLLOWED"
	EventLiked       EventKind = "LIKED"
	EventUnliked     EventKind = "UNLIKED"
	EventNotified    EventKind = "NOTIFIED"

	EventFollowRequested EventKind = "FOLLOW_REQUESTED"
	EventReported        EventKind = "REPORTED"
	EventReposted        EventKind = "REPOSTED"
	EventUnreposted      EventKind = "UNREPOSTED"

	EventBlocked    EventKind = "BLOCKED"
	EventUnblocked  EventKind = "UNBLOCKED"
	EventUserErased EventKind = "USER_ERASED"

	EventGroupCreated EventKind = "GROUP_CREATED"
	EventGroupUpdated EventKind = "GROUP_UPDATED"
	EventGroupDeleted EventKind = "GROUP_DELETED"
)

// Event is what a write tells the application's backend. An id of zero means that it has no actor, or no
// recipient.
type Event struct {
	Kind                      EventKind
	Actor, Subject, Recipient Ref
	SubjectExternalID         string // for a subject whose row no longer has it
	EventDetails
}

// EventDetails is what some events say beside their objects. It is stored as JSON.
type EventDetails struct {
	Reaction *string `json:"reaction,omitempty"` // for LIKED
	Notice   *Notice `json:"notice,omitempty"`   // for NOTIFIED
	// Origin is the tracing.Origin of the write, if that was traced. Only the event's webhook uses it.
	Origin string `json:"origin,omitempty"`
}

// MaxNoticeCount is how far a Notice counts unread notifications.
const MaxNoticeCount = 1_000

// Notice is what one notification was told, as it was then. With its event's actor, it is enough to word a push message.
type Notice struct {
	Kind ActivityKind `json:"kind"`
	// Post is what the activity was done to. For a new comment, that is the blog or the question that it is on.
	Post        *EventObject `json:"post,omitempty"`
	Comment     *EventObject `json:"comment,omitempty"`
	Group       *EventObject `json:"group,omitempty"`
	UnreadCount int          `json:"unreadCount"`
}

// LoggedEvent is an event as the backend gets it.
type LoggedEvent struct {
	Cursor                    EventCursor
	Kind                      EventKind
	CreatedAt                 Millis
	ByService                 bool
	Actor, Subject, Recipient *EventObject // only Subject is never nil
	EventDetails
}

// ID returns the event's public id.
func (e *LoggedEvent) ID() string { return "event_" + e.Cursor.Key }

// EventObject names an object as it was when the event happened.
type EventObject struct {
	Ref        Ref     `json:"ref"`
	ExternalID *string `json:"externalId,omitempty"`
}

// Type returns the name of the object's GraphQL type.
func (o *EventObject) Type() string { return o.Ref.Kind.TypeName() }

// EventCursor is the position in the event log just past the event with this number. It also holds that event's
// random key, because a database that is restored from a backup gives the same numbers to other events.
type EventCursor struct {
	Number int64
	Key    string // 32 hexadecimal digits
}

const eventCursorFormat = "event %d %32s"

// String returns the opaque form that clients poll with.
func (c EventCursor) String() string {
	return base64.RawURLEncoding.EncodeToString(fmt.Appendf(nil, eventCursorFormat, c.Number, c.Key))
}

// ParseEventCursor is the inverse of String. It returns nil for an empty string.
func ParseEventCursor(field, cursor string) (*EventCursor, error) {
	if cursor == "" {
		return nil, nil
	}
	var c EventCursor
	text, err := base64.RawURLEncoding.DecodeString(cursor)
	if err == nil {
		_, err = fmt.Sscanf(string(text), eventCursorFormat, &c.Number, &c.Key)
	}
	if err != nil || c.Number < 0 || c.Number > int64(MaxID) || c.String() != cursor {
		return nil, BadInput(field, "%s is not a cursor of events; pass nextCursor as you got it", field)
	}
	return &c, nil
}
