// Package loader holds the dataloaders that turn ids into objects.
//
// Callers always know all the ids of a level of the reply before they need the first object, so a
// batch is sent the moment it is full and never waits for stragglers.
package loader

import (
	"context"
	"slices"
	"sync"
	"time"

	"github.com/graph-gophers/dataloader/v7"

	"github.com/feedline/feedline/internal/social"
)

// Source is what the loaders load from.
type Source interface {
	social.Loader
	Related(context.Context, social.Relation, []social.Pair) (map[social.Pair]bool, error)
}

// Loaders remember what they have loaded, so they must not outlive one root field or one event.
type Loaders struct {
	source Source
	viewer social.ID
	circle *social.Circle
	users  batched[*social.User]
	posts  batched[*social.Post]
	flags  [FlagCount]batched[bool]
}

// New makes empty loaders for a viewer, who may be nobody.
func New(source Source, viewer social.ID) *Loaders { return &Loaders{source: source, viewer: viewer} }

// Users implements social.Loader.
func (l *Loaders) Users(ctx context.Context, ids []social.ID) ([]*social.User, error) {
	return l.users.load(ctx, ids, l.source.Users)
}

// Posts implements social.Loader.
func (l *Loaders) Posts(ctx context.Context, ids []social.ID) ([]*social.Post, error) {
	return l.posts.load(ctx, ids, l.source.Posts)
}

// Flag is a way in which the viewer stands to an object.
type Flag int

// The flags.
const (
	Following Flag = iota
	FollowedBy
	Liked
	Muted
	Blocked
	FlagCount // not a flag, but the number of them
)

// UseCircle answers Following from a circle that was read for this field. Call it before any Flags.
func (l *Loaders) UseCircle(circle *social.Circle) { l.circle = circle }

// Flags gives a flag for each of the ids, in order.
func (l *Loaders) Flags(ctx context.Context, flag Flag, ids []social.ID) ([]bool, error) {
	if flag == Following && l.circle != nil {
		flags := make([]bool, len(ids))
		for i, id := range ids {
			flags[i] = l.circle.Follows(id)
		}
		return flags, nil
	}
	relation := [FlagCount]social.Relation{social.Follows, social.Follows, social.Likes, social.Mutes, social.Blocks}[flag]
	return l.flags[flag].load(ctx, ids, func(ctx context.Context, ids []social.ID) ([]bool, error) {
		pairs := make([]social.Pair, len(ids))
		for i, id := range ids {
			if pairs[i] = (social.Pair{User: l.viewer, Object: id}); flag == FollowedBy {
				pairs[i] = social.Pair{User: id, Object: l.viewer}
			}
		}
		related, err := l.source.Related(ctx, relation, pairs)
		flags := make([]bool, len(ids))
		for i, pair := range pairs {
			flags[i] = related[pair]
		}
		return flags, err
	})
}

// batched is one type's thunks: those loaded, and those that a batch under way will give.
type batched[V any] struct {
	mu     sync.Mutex
	thunks map[social.ID]dataloader.Thunk[V]
}

func (b *batched[V]) load(ctx context.Context, ids []social.ID, fetch func(context.Context, []social.ID) ([]V, error)) ([]V, error) {
	values := make([]V, len(ids))
	for i, thunk := range b.start(ctx, ids, fetch) {
		var err error
		if values[i], err = thunk(); err != nil {
			return nil, err
		}
	}
	return values, nil
}

// start sends one batch for the ids that are new. dataloader has no flush: a batch goes at once
// only if its capacity is exactly its number of keys, so each batch has a Loader of its own.
func (b *batched[V]) start(ctx context.Context, ids []social.ID, fetch func(context.Context, []social.ID) ([]V, error)) []dataloader.Thunk[V] {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.thunks == nil {
		b.thunks = make(map[social.ID]dataloader.Thunk[V], len(ids))
	}
	var unseen []social.ID
	for _, id := range ids {
		if _, seen := b.thunks[id]; !seen {
			b.thunks[id], unseen = nil, append(slices.Grow(unseen, len(ids)-len(unseen)), id)
		}
	}
	if n := len(unseen); n > 0 {
		batch := dataloader.NewBatchedLoader(batchFunc(fetch),
			dataloader.WithBatchCapacity[social.ID, V](n),
			dataloader.WithInputCapacity[social.ID, V](n),
			dataloader.WithWait[social.ID, V](time.Minute),
			dataloader.WithCache[social.ID, V](&dataloader.NoCache[social.ID, V]{}))
		for _, id := range unseen {
			b.thunks[id] = batch.Load(ctx, id)
		}
	}
	thunks := make([]dataloader.Thunk[V], len(ids))
	for i, id := range ids {
		thunks[i] = b.thunks[id]
	}
	return thunks
}

func batchFunc[V any](fetch func(context.Context, []social.ID) ([]V, error)) dataloader.BatchFunc[social.ID, V] {
	return func(ctx context.Context, ids []social.ID) []*dataloader.Result[V] {
		values, err := fetch(ctx, ids)
		results, pointers := make([]dataloader.Result[V], len(ids)), make([]*dataloader.Result[V], len(ids))
		for i := range results {
			if results[i].Error = err; err == nil {
				results[i].Data = values[i]
			}
			pointers[i] = &results[i]
		}
		return pointers
	}
}
