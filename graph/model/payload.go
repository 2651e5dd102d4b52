package model

import "github.com/feedline/feedline/internal/social"

// Target is the object that a mutation acted on. An undo also holds for one that the viewer cannot see.
// Then only the payload's field for it fails, and the reply is the same as for an id that never existed.
type Target[T any] struct {
	Ref  social.Ref
	Node Node // nil if the viewer cannot see it
	// Changed says whether the write changed anything.
	Changed bool
}

func (t Target[T]) node() (T, error) {
	node, ok := t.Node.(T)
	if !ok {
		return node, social.NotFound(t.Ref.Kind)
	}
	return node, nil
}

// changed is false for a target that is out of sight, because true would show that it exists.
func (t Target[T]) changed() bool { return t.Changed && t.Node != nil }

// PostPayload is the result of a write about a post.
type PostPayload struct{ Of Target[Post] }

func (p *PostPayload) Post() (Post, error) { return p.Of.node() }
func (p *PostPayload) Changed() bool       { return p.Of.changed() }

// RelationPayload is the result of the viewer's write about another user.
type RelationPayload struct {
	Of Target[*User]
	By *User // nil for a service
}

func (p *RelationPayload) User() (*User, error) { return p.Of.node() }
func (p *RelationPayload) Changed() bool        { return p.Of.changed() }

func (p *RelationPayload) Viewer() (*User, error) {
	if p.By == nil {
		_, err := social.Unrestricted().RequireUser()
		return nil, err
	}
	return p.By, nil
}

// FollowPayload is the result of a follow or an unfollow.
type FollowPayload struct {
	Of        Target[Followable]
	Viewer    *User
	Edge      *FolloweeEdge
	Requested bool
}

func (p *FollowPayload) Target() (Followable, error) { return p.Of.node() }
func (p *FollowPayload) Changed() bool               { return p.Of.changed() }

// FolloweeEdge is a source that a user follows.
type FolloweeEdge struct {
	Cursor     string
	Node       Followable
	FollowedAt social.Millis
}
