package social

import "fmt"

// ActKind is something that one user does and another is told of.
type ActKind string

// The kinds of act.
const (
	ActFollow  ActKind = "follow"
	ActComment ActKind = "comment"
	ActLike    ActKind = "like"
)

// Act is the job that says "this was done or undone". It does not say which: the job looks, so the
// order in which jobs run cannot matter.
type Act struct {
	Kind    ActKind `json:"kind"`
	Actor   ID      `json:"actor"`
	Subject Ref     `json:"subject"`
	Comment ID      `json:"comment,omitempty"`
}

// Notification groups the acts of one kind on one subject, less those its recipient does not see.
type Notification struct {
	ID         ID
	Kind       ActKind
	Subject    Ref
	CommentID  ID   // the latest, for ActComment
	Actors     []ID // the most recent first, up to MaxPageSize
	ActorCount int
	Read       bool
	UpdatedAt  Millis
}

// Message words the notification, given the name of its latest actor.
func (n *Notification) Message(actor string) string {
	switch others := n.ActorCount - 1; {
	case others == 1:
		actor += " and 1 other"
	case others > 1:
		actor += fmt.Sprintf(" and %d others", others)
	}
	verb := map[ActKind]string{ActFollow: "followed", ActComment: "commented on", ActLike: "liked"}[n.Kind]
	if n.Subject.Kind == KindUser {
		return fmt.Sprintf("%s %s you.", actor, verb)
	}
	return fmt.Sprintf("%s %s your %s.", actor, verb, n.Subject.Kind)
}

// NotificationEvent tells that a notification appeared or gained an act.
type NotificationEvent struct {
	ID        ID `json:"id"`
	Recipient ID `json:"recipient"`
}

// Event is what workers tell every server process. One field is set.
type Event struct {
	Post         *PostEvent         `json:"post,omitempty"`
	Notification *NotificationEvent `json:"notification,omitempty"`
}
