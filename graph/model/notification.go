package model

import (
	"github.com/feedline/feedline/graph/loader"
	"github.com/feedline/feedline/internal/social"
)

const defaultActors = 3

// Notification is one of the viewer's notifications.
type Notification struct {
	*social.Notification
	// All the notifications of a page share these.
	posts loader.RowLinks // the subjects that are posts, and the comments
	users loader.RowLinks // the subjects that are users, topics or groups, and the first actors
}

// NewNotifications wraps the notifications of one page. A nil row gives a nil notification.
func NewNotifications(loaders *loader.Loaders, rows ...*social.Notification) []*Notification {
	var found []*social.Notification
	posts := loaders.NewRowLinks(func(int) ([]social.Ref, error) { return postsOf(found), nil })
	users := loaders.NewRowLinks(func(actors int) ([]social.Ref, error) { return usersOf(found, actors), nil })
	notifications := make([]*Notification, len(rows))
	for i, row := range rows {
		if row != nil {
			notifications[i] = &Notification{Notification: row, posts: posts, users: users}
			found = append(found, row)
		}
	}
	return notifications
}

func postsOf(rows []*social.Notification) (refs []social.Ref) {
	for _, n := range rows {
		if n.Subject.Kind.IsPost() {
			refs = append(refs, n.Subject)
		}
		if n.Kind == social.ActivityPosted { // The post is of one of these kinds.
			refs = append(refs, social.Ref{Kind: social.KindBlog, ID: n.CommentID}, social.Ref{Kind: social.KindQuestion, ID: n.CommentID})
		} else {
			refs = append(refs, social.Ref{Kind: social.KindComment, ID: n.CommentID})
		}
	}
	return refs
}

func usersOf(rows []*social.Notification, actors int) (refs []social.Ref) {
	for _, n := range rows {
		if !n.Subject.Kind.IsPost() {
			refs = append(refs, n.Subject)
		}
		refs = append(refs, firstUsers(n.Actors, actors)...)
	}
	return refs
}

func (n *Notification) ID() social.Ref {
	return social.Ref{Kind: social.KindNotification, ID: n.Notification.ID}
}

func (n *Notification) IsRead() bool { return n.Read }

func (n *Notification) Subject() (Node, error) {
	subject := n.Notification.Subject
	if subject.Kind.IsPost() {
		return first(rowLinked[Node](n.posts, 0, subject.ID))
	}
	return first(rowLinked[Node](n.users, defaultActors, subject.ID))
}

func (n *Notification) Comment() (*Comment, error) {
	post, err := first(rowLinked[Node](n.posts, 0, n.CommentID))
	comment, _ := post.(*Comment) // For a mention in a blog or a question, the id is that post's.
	return comment, err
}

func (n *Notification) Post() (Post, error) {
	if n.Kind != social.ActivityPosted {
		return nil, nil
	}
	return first(rowLinked[Post](n.posts, 0, n.CommentID))
}

func (n *Notification) Actors(first *int) ([]*User, error) {
	size := sizeOr(first, defaultActors)
	if err := social.CheckPageSize("first", size); err != nil {
		return nil, err
	}
	// All sizes up to the default share one load, which also serves the subject and the message.
	actors, err := rowLinked[*User](n.users, max(size, defaultActors), n.Notification.Actors...)
	return actors[:min(size, len(actors))], err
}

func (n *Notification) Message() (string, error) {
	actors, err := n.Actors(new(1))
	if len(actors) == 0 {
		return n.Notification.Message("Someone"), err // The actor has only just deleted their account.
	}
	return n.Notification.Message(actors[0].Name()), nil
}
