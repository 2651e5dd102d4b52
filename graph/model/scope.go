// Package model holds the objects that GraphQL returns.
//
// Objects that stand side by side in a reply share a level. The first of them to be asked for a flag
// or a subject loads it for all, so the number of queries does not grow with the page. Their methods
// take no context, which lets gqlgen call them without a goroutine each.
package model

import (
	"context"
	"slices"
	"sync"

	"github.com/feedline/feedline/graph/loader"
	"github.com/feedline/feedline/internal/social"
)

// Scope is the work of one root field or one subscription event.
type Scope struct {
	*loader.Loaders
	Caller social.Caller
	ctx    context.Context
}

// NewScope makes a Scope with empty loaders, for the caller in ctx.
func NewScope(ctx context.Context, source loader.Source) *Scope {
	caller := social.CallerFrom(ctx)
	return &Scope{loader.New(source, caller.UserID), caller, ctx}
}

// level is the objects that were made together.
type level struct {
	scope *Scope
	users []social.ID
	posts []*social.Post

	flags    [loader.FlagCount]lazy[[]social.ID] // the ids for which each is true
	subjects lazy[map[social.ID]Post]
}

// Scope gives the scope for the object's connections.
func (l *level) Scope() *Scope { return l.scope }

type lazy[T any] struct {
	once  sync.Once
	value T
	err   error
}

func (l *lazy[T]) get(load func() (T, error)) (T, error) {
	l.once.Do(func() { l.value, l.err = load() })
	return l.value, l.err
}

func (l *level) flag(flag loader.Flag, id social.ID) (bool, error) {
	if l.scope.Caller.UserID == 0 {
		return false, nil
	}
	set, err := l.flags[flag].get(func() (set []social.ID, err error) {
		ids := l.candidates(flag)
		flags, err := l.scope.Flags(l.scope.ctx, flag, ids)
		for i, on := range flags {
			if on {
				set = append(set, ids[i])
			}
		}
		return set, err
	})
	return slices.Contains(set, id), err
}

// candidates lists the level's objects that can have a flag.
func (l *level) candidates(flag loader.Flag) []social.ID {
	ids := make([]social.ID, 0, len(l.users)+len(l.posts))
	if flag != loader.Liked {
		ids = append(ids, l.users...)
	}
	for _, p := range l.posts {
		if flag == loader.Liked || (flag == loader.Following && p.Kind == social.KindQuestion) {
			ids = append(ids, p.ID)
		}
	}
	return ids
}
