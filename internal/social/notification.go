package social

import (
	"fmt"
	"time"
)

// QuietFor is how long after a user has read about a follow, a request, a like or a repost the same act
// by the same actor does not notify them again.
const QuietFor = 7 * 24 * time.Hour

// RedoneWithin is how long after its undoing an activity that is done again sends no event, live or logged.
const RedoneWithin = 24 * time.Hour

// ActivityKind is something that one user does and another is told of.
type ActivityKind string

// The kinds of activity.
const (
	ActivityFollow  ActivityKind = "follow"
	ActivityComment ActivityKind = "comment"
	ActivityLike    ActivityKind = "like"

	ActivityFollowRequest  ActivityKind = "follow_request"
	ActivityFollowAccepted ActivityKind = "follow_accepted" // its subject is the user who asked, or the group
	ActivityReply          ActivityKind = "reply"           // its subject is the comment that was answered
	ActivityMention        ActivityKind = "mention"         // its subject is the post that mentions
	ActivityRepost         ActivityKind = "repost"
	ActivityPosted         ActivityKind = "posted" // its subject is the source that the recipient follows
)

// ActivityKinds lists every kind of activity.
func ActivityKinds() []ActivityKind {
	return []ActivityKind{
		ActivityFollow, ActivityComment, ActivityLike, ActivityFollowRequest, ActivityFollowAccepted, ActivityReply, ActivityMention, ActivityRepost,
		ActivityPosted,
	}
}

// Activity names something that was done or undone. The job that gets it looks up how it stands by then, so
// the order in which jobs run does not matter.
type Activity struct {
	Kind      ActivityKind `json:"kind"`
	Actor     ID           `json:"actor"`
	Subject   Ref          `json:"subject"`
	Comment   ID           `json:"comment,omitempty"`   // the post that is the activity: a comment, or any that mentions or was posted
	Recipient ID           `json:"recipient,omitempty"` // when zero, the subject's owner, or a group's admins
	Undo      bool         `json:"undo,omitempty"`      // its job can only take it back, because it may have been done again quietly
}

// Notification groups the activities of one kind on one subject, without those that its recipient does not see.
type Notification struct {
	ID         ID
	Kind       ActivityKind
	Subject    Ref
	CommentID  ID   // of the latest activity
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
	yours := "your " + string(n.Subject.Kind)
	if n.Subject.Kind == KindUser {
		yours = "you"
	}
	var deed string
	switch n.Kind {
	case ActivityFollow:
		deed = "followed " + yours
	case ActivityComment:
		deed = "commented on " + yours
	case ActivityLike:
		deed = "liked " + yours
	case ActivityReply:
		deed = "replied to " + yours
	case ActivityMention:
		deed = "mentioned you in a " + string(n.Subject.Kind)
	case ActivityRepost:
		deed = "reposted " + yours
	case ActivityFollowRequest:
		deed = "asked to follow you"
	case ActivityFollowAccepted:
		deed = "accepted your request to follow"
	case ActivityPosted:
		deed = "posted"
		if n.Subject.Kind == KindTopic {
			deed = "posted in a topic that you follow"
		}
	}
	if n.Subject.Kind == KindGroup {
		deed = map[ActivityKind]string{
			ActivityFollowRequest: "asked to join your group", ActivityFollowAccepted: "accepted your request to join", ActivityPosted: "posted in your group",
		}[n.Kind]
	}
	return actor + " " + deed + "."
}

// NotificationEvent tells that a notification appeared, gained an activity or was read.
type NotificationEvent struct {
	ID        ID `json:"id"`
	Recipient ID `json:"recipient"`
}
