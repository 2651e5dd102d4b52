package model

import (
	"sync"

	"github.com/feedline/feedline/internal/social"
)

const defaultActors = 3

// Notification is one of the viewer's notifications.
type Notification struct {
	*social.Notification
	siblings *notificationLevel
}

type notificationLevel struct {
	scope *Scope
	rows  []*social.Notification
	posts lazy[map[social.ID]Post]

	mu    sync.Mutex
	users map[int]map[social.ID]*User // the viewer and the actors, by how many actors of each
}

// NewNotifications makes one level of notifications.
func (s *Scope) NewNotifications(rows []*social.Notification) []*Notification {
	l := &notificationLevel{scope: s, rows: rows, users: map[int]map[social.ID]*User{}}
	notifications := make([]*Notification, len(rows))
	for i, row := range rows {
		notifications[i] = &Notification{row, l}
	}
	return notifications
}

func (l *notificationLevel) post(id social.ID) (Post, error) {
	posts, err := l.posts.get(func() (map[social.ID]Post, error) {
		var ids []social.ID
		for _, n := range l.rows {
			if n.Subject.Kind.IsPost() {
				ids = append(ids, n.Subject.ID)
			}
			if n.CommentID != 0 {
				ids = append(ids, n.CommentID)
			}
		}
		return l.scope.LoadPosts(ids)
	})
	return posts[id], err
}

func (l *notificationLevel) people(actors int) (map[social.ID]*User, error) {
	actors = max(actors, defaultActors)
	l.mu.Lock()
	defer l.mu.Unlock()
	if byID, ok := l.users[actors]; ok {
		return byID, nil
	}
	ids := []social.ID{l.scope.Caller.UserID}
	for _, n := range l.rows {
		ids = append(ids, n.Actors[:min(actors, len(n.Actors))]...)
	}
	rows, err := l.scope.Users(l.scope.ctx, ids)
	if err != nil {
		return nil, err
	}
	byID := make(map[social.ID]*User, len(ids))
	for i, user := range l.scope.NewUsers(rows) {
		byID[ids[i]] = user
	}
	l.users[actors] = byID
	return byID, nil
}

func (n *Notification) ID() social.Ref {
	return social.Ref{Kind: social.KindNotification, ID: n.Notification.ID}
}

func (n *Notification) IsRead() bool { return n.Read }

func (n *Notification) Subject() (Node, error) {
	subject := n.Notification.Subject
	if subject.Kind.IsPost() {
		return n.siblings.post(subject.ID)
	}
	people, err := n.siblings.people(0)
	if people[subject.ID] == nil {
		return nil, err
	}
	return people[subject.ID], nil
}

func (n *Notification) Comment() (*Comment, error) {
	post, err := n.siblings.post(n.CommentID)
	comment, _ := post.(*Comment)
	return comment, err
}

func (n *Notification) Actors(first *int) ([]*User, error) {
	if first == nil {
		first = new(defaultActors)
	}
	if err := social.CheckPageSize("first", *first); err != nil {
		return nil, err
	}
	people, err := n.siblings.people(*first)
	var actors []*User
	for _, id := range n.Notification.Actors {
		if people[id] != nil && len(actors) < *first {
			actors = append(actors, people[id])
		}
	}
	return actors, err
}

func (n *Notification) Message() (string, error) {
	actors, err := n.Actors(new(1))
	if len(actors) == 0 {
		return n.Notification.Message("Someone"), err // The actor has only just deleted their account.
	}
	return n.Notification.Message(actors[0].Name()), nil
}
