// Package model holds the objects that GraphQL returns. Each user, post, topic or group wraps one that has
// passed the gate, which means that the viewer may see it.
package model

import (
	"fmt"

	"github.com/feedline/feedline/graph/loader"
	"github.com/feedline/feedline/internal/social"
	"github.com/feedline/feedline/internal/view/gate"
)

// Node is any object with an id. It and the next three are the schema's interfaces of the same names.
type Node interface{ ID() social.Ref }

// Post is a *Blog, a *Question or a *Comment.
type Post interface {
	Node
	Entry() social.Entry
	Row() *social.Post
	Siblings() *loader.Siblings
	Repost() *Repost
}

// Followable is a *User, a *Question, a *Topic or a *Group.
type Followable interface {
	Node
	ViewerIsFollowing() (bool, error)
}

// Commentable is a *Blog or a *Question.
type Commentable interface {
	Node
	commentable()
}

func (*Blog) commentable()     {}
func (*Question) commentable() {}

// Owner is an object that has paged lists, such as its followers or comments.
type Owner interface {
	Node
	Siblings() *loader.Siblings
}

func newNode(object gate.Object, siblings *loader.Siblings) (Node, error) {
	switch object := object.(type) {
	case nil:
		return nil, nil
	case *gate.User:
		return &User{User: object, siblings: siblings}, nil
	case *gate.Topic:
		return &Topic{Topic: object, siblings: siblings}, nil
	case *gate.Group:
		return &Group{Group: object, siblings: siblings}, nil
	case *gate.Post:
		return newPost(object, siblings)
	default:
		return nil, fmt.Errorf("unexpected object %T", object)
	}
}

// Nodes wraps objects that are all of the type T for a reply. A nil object gives a nil node.
func Nodes[T any](objects []gate.Object, siblings *loader.Siblings) ([]T, error) {
	nodes := make([]T, len(objects))
	for i, object := range objects {
		node, err := newNode(object, siblings)
		if err != nil {
			return nil, err
		}
		var ok bool
		if nodes[i], ok = node.(T); !ok && node != nil {
			return nil, social.UnknownKind(object.Ref().Kind)
		}
	}
	return nodes, nil
}

// rowLinked returns the nodes with some ids among those that the rows of a list name. It leaves out those
// that the viewer cannot see.
func rowLinked[T any](links loader.RowLinks, first int, ids ...social.ID) ([]T, error) {
	objects, siblings, err := links.Linked(first, ids...)
	if err != nil {
		return nil, err
	}
	return Nodes[T](objects, siblings)
}

// One wraps an object that has no siblings. It returns nil unless the object is a T.
func One[T any](loaders *loader.Loaders, object gate.Object) (T, error) {
	node, err := newNode(object, loaders.Together(object))
	one, _ := node.(T)
	return one, err
}

// pinnedPosts returns the pinned posts of a user or a group.
func pinnedPosts(owner Owner) ([]Post, error) {
	page, err := owner.Siblings().Page(owner.ID(), social.WholeList(social.PinnedPosts), social.PageRequest{First: social.MaxPins, After: social.Top()})
	if err != nil {
		return nil, err
	}
	return Nodes[Post](page.Values(), page.Siblings)
}

// unlessEmpty returns nil for the empty text.
func unlessEmpty(text string) *string {
	if text == "" {
		return nil
	}
	return &text
}

// sizeOr returns an argument such as first, or its default if the client sent null.
func sizeOr(first *int, otherwise int) int {
	if first == nil {
		return otherwise
	}
	return *first
}

// firstUsers returns references to the first n of some users.
func firstUsers(ids []social.ID, n int) []social.Ref {
	return social.Refs(social.KindUser, ids[:min(n, len(ids))])
}
