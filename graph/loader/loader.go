// Package loader holds the dataloaders of one root field or one subscription event.
//
// Objects that stand side by side in a reply are siblings. Each of them is resolved by itself, and
// all ask a dataloader for the same key: their siblings, and what is wanted. So one of them loads it
// for all, and a page of 100 costs as many statements as a page of 5, whatever the timing. Keys that
// come together, from different parts of a reply, share a batch too.
package loader

import (
	"context"
	"slices"
	"sync"

	"github.com/graph-gophers/dataloader/v7"

	"github.com/feedline/feedline/internal/social"
	"github.com/feedline/feedline/internal/view/gate"
	"github.com/feedline/feedline/internal/view/list"
)

// Loaders remember what they have loaded, so a mutation must make them after its write.
//
// They hold their context so that the objects' methods need none, and the generated writers can call them.
type Loaders struct {
	Gate  *gate.Gate
	ctx   context.Context
	lists *list.Reader

	flags loader[social.Relation, map[social.ID]bool]
	links loader[Link, linked]
	pages loader[pageRequest, map[social.ID]Page]
	once  sync.Map
}

// New returns empty loaders for a viewer.
func New(ctx context.Context, g *gate.Gate, lists *list.Reader) *Loaders {
	l := &Loaders{Gate: g, ctx: ctx, lists: lists}
	l.flags.load, l.links.load, l.pages.load = l.loadFlags, l.loadLinks, l.loadPages
	return l
}

// Context returns the context of the root field or the event.
func (l *Loaders) Context() context.Context { return l.ctx }

// Siblings are objects that stand side by side in a reply.
type Siblings struct {
	*Loaders
	objects []gate.Object // with nil among them
}

// Together makes siblings of objects, and of the authors and reposters of those that are posts.
func (l *Loaders) Together(objects ...gate.Object) *Siblings {
	return &Siblings{Loaders: l, objects: objects}
}

// ids returns the ids of the siblings of some kinds, each once.
func ids(groups []*Siblings, wanted func(social.Kind) bool) []social.ID {
	var found []social.ID
	add := func(ref social.Ref) {
		if wanted(ref.Kind) {
			found = append(found, ref.ID)
		}
	}
	for _, group := range groups {
		for _, object := range group.objects {
			if post, ok := object.(*gate.Post); ok {
				add(post.Author().Ref())
				if repost := post.Repost(); repost != nil {
					add(repost.By().Ref())
				}
			}
			if object != nil {
				add(object.Ref())
			}
		}
	}
	slices.Sort(found)
	return slices.Compact(found)
}

// loader loads what is wanted for all of some siblings. Most replies need none of the three, so its
// dataloader is made at the first use.
type loader[Want comparable, Value any] struct {
	load func(Want, []*Siblings) ([]Value, error) // for several groups of siblings at once

	start   sync.Once
	cache   dataloader.Cache[key[Want], Value]
	batched *dataloader.Loader[key[Want], Value]
}

type key[Want comparable] struct {
	siblings *Siblings
	want     Want
}

func (l *loader[Want, Value]) get(siblings *Siblings, want Want) (Value, error) {
	l.start.Do(func() {
		l.cache = dataloader.NewCache[key[Want], Value]()
		// Any wait would add a millisecond to each step of a reply, and the siblings are known already.
		l.batched = dataloader.NewBatchedLoader(l.batch,
			dataloader.WithCache(l.cache), dataloader.WithWait[key[Want], Value](0), dataloader.WithInputCapacity[key[Want], Value](4))
	})
	k := key[Want]{siblings: siblings, want: want}
	thunk, found := l.cache.Get(siblings.ctx, k) // Load makes a channel even for a key that it has.
	if !found {
		thunk = l.batched.Load(siblings.ctx, k)
	}
	return thunk()
}

func (l *loader[Want, Value]) batch(_ context.Context, keys []key[Want]) []*dataloader.Result[Value] {
	places := map[Want][]int{}
	for i, k := range keys {
		places[k.want] = append(places[k.want], i)
	}
	results := make([]*dataloader.Result[Value], len(keys))
	for want, places := range places {
		groups := make([]*Siblings, len(places))
		for i, place := range places {
			groups[i] = keys[place].siblings
		}
		values, err := l.load(want, groups)
		for i, place := range places {
			if results[place] = (&dataloader.Result[Value]{Error: err}); err == nil {
				results[place].Data = values[i]
			}
		}
	}
	return results
}
