// Package model holds the objects that GraphQL returns. Each wraps one that has passed the gate.
package model

import (
	"fmt"

	"github.com/feedline/feedline/graph/loader"
	"github.com/feedline/feedline/internal/social"
	"github.com/feedline/feedline/internal/view/gate"
)

// Node is the schema's interface of that name, as are the three below.
type Node interface{ ID() social.Ref }

// Post is a *Blog, a *Question or a *Comment.
type Post interface {
	Node
	Entry() social.Entry
	Repost() *Repost
}

// Followable is a *User, a *Question or a *Topic.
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

// Owner is an object that has lists.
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
	case *gate.Post:
		return newPost(object, siblings)
	default:
		return nil, fmt.Errorf("unexpected object %T", object)
	}
}

// Nodes makes the replies for objects that are all of the type T. Nil stays nil.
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

// LoadByID makes siblings of the objects that some rows name, as far as the viewer can see them.
func LoadByID(loaders *loader.Loaders, refs []social.Ref) (map[social.ID]Node, error) {
	objects, err := loaders.Gate.Load(loaders.Context(), refs...)
	if err != nil {
		return nil, err
	}
	nodes, err := Nodes[Node](objects, loaders.Together(objects...))
	byID := make(map[social.ID]Node, len(nodes))
	for i, node := range nodes {
		if node != nil {
			byID[refs[i].ID] = node
		}
	}
	return byID, err
}

// One makes the reply for an object that has no siblings. It is nil unless the object is a T.
func One[T any](loaders *loader.Loaders, object gate.Object) (T, error) {
	node, err := newNode(object, loaders.Together(object))
	one, _ := node.(T)
	return one, err
}

// unlessEmpty returns nil for the empty text.
func unlessEmpty(text string) *string {
	if text == "" {
		return nil
	}
	return &text
}
