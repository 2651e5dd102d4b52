package graph

import (
	"context"

	"github.com/feedline/feedline/graph/loader"
	"github.com/feedline/feedline/graph/model"
	"github.com/feedline/feedline/internal/social"
	"github.com/feedline/feedline/internal/view/gate"
)

func (s *Services) gate(ctx context.Context) *gate.Gate {
	return s.Gate(s.Policy, social.CallerFrom(ctx))
}

// loaders starts fresh loaders. A mutation must call it after its write.
func (s *Services) loaders(ctx context.Context) *loader.Loaders {
	return loader.New(ctx, s.gate(ctx), s.Lists)
}

func (r queryResolver) Node(ctx context.Context, id social.Ref) (model.Node, error) {
	if id.Kind == social.KindNotification {
		return r.findNotification(ctx, id.ID)
	}
	return find[model.Node](r.loaders(ctx), id)
}

// find returns the object with an id, or nil unless the viewer can see it and it is a T.
func find[T any](loaders *loader.Loaders, id social.Ref) (none T, _ error) {
	objects, err := loaders.Gate.Find(loaders.Context(), id)
	if err != nil {
		return none, err
	}
	return model.One[T](loaders, objects[0])
}

// need is like find, but fails with NOT_FOUND instead of returning nil.
func need[T any](loaders *loader.Loaders, id social.Ref) (T, error) {
	node, err := find[model.Node](loaders, id)
	return required[T](node, id, err)
}

func required[T any](node model.Node, id social.Ref, err error) (T, error) {
	value, ok := node.(T)
	if !ok && err == nil {
		err = social.NotFound(id.Kind)
	}
	return value, err
}

// userOf wraps a row that a feature has returned. It returns nil if there is no row, or the viewer cannot see the
// user.
func userOf(loaders *loader.Loaders, row *social.User) (*model.User, error) {
	if user := loaders.Gate.AdmitUsers(row)[0]; user != nil {
		return model.One[*model.User](loaders, user)
	}
	return nil, nil
}

// postOf returns the reply for a row that a write has returned, for a field that cannot be null.
func postOf[T any](loaders *loader.Loaders, row *social.Post) (T, error) {
	var node model.Node
	posts, err := loaders.Gate.AdmitPosts(loaders.Context(), row)
	if err == nil && posts[0] != nil {
		node, err = model.One[model.Node](loaders, posts[0])
	}
	return required[T](node, row.Ref(), err)
}

// targetOf loads what a mutation has acted on, as it is afterwards.
func targetOf[T any](loaders *loader.Loaders, id social.Ref, changed bool) (model.Target[T], error) {
	node, err := find[model.Node](loaders, id)
	return model.Target[T]{Ref: id, Node: node, Changed: changed}, err
}
