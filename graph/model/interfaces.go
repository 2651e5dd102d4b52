package model

import "github.com/feedline/feedline/internal/social"

// Node is the schema's interface of that name, as are the three below.
type Node interface{ ID() social.Ref }

// Post is a *Blog, a *Question or a *Comment.
type Post interface {
	Node
	Entry() social.Entry
}

// Followable is a *User or a *Question.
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
