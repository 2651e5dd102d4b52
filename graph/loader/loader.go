// Package loader holds the dataloaders of one root field or one subscription event.
//
// Objects that stand side by side in a reply, such as the posts of one page, are called siblings. When a
// field of one of them needs a load, it asks a dataloader for a key made of the whole group of siblings
// and what is wanted. Every sibling asks for the same key, so the load is done once for all of them, and
// a page of 100 costs as many statements as a page of 5, whatever the timing. Keys that arrive at the same
// time from different parts of a reply share a batch too.
package loader

import (
	"context"
	"slices"
	"sync"

	"github.com/graph-gophers/dataloader/v7"

	"github.com/feedline/feedline/internal/base/collect"
	"github.com/feedline/feedline/internal/base/tracing"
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

	flags      loader[social.Relation, map[social.ID]bool]
	marks      loader[struct{}, map[social.Pair]social.Marks]
	postCounts loader[struct{}, map[social.ID]int]
	options    loader[struct{}, map[social.Pair]social.FollowOptions]
	links      loader[Link, linked]
	pages      loader[pageRequest, map[social.ID]Page]
	once       sync.Map
}

// New returns empty loaders for a viewer.
func New(ctx context.Context, g *gate.Gate, lists *list.Reader) *Loaders {
	l := &Loaders{Gate: g, ctx: ctx, lists: lists}
	l.flags.spanName, l.flags.load = "load flags", l.loadFlags
	l.marks.spanName, l.marks.load = "load marks", l.loadMarks
	l.postCounts.spanName, l.postCounts.load = "load post counts", l.loadPostCounts
	l.links.spanName, l.links.load = "load links", l.loadLinks
	l.pages.spanName, l.pages.load = "load pages", l.loadPages
	l.options.spanName, l.options.load = "load follow options", l.loadFollowOptions
	return l
}

// Context returns the context of the root field or the event.
func (l *Loaders) Context() context.Context { return l.ctx }

// Once returns a value that is the same throughout a reply, such as one of the viewer's counts. Only the
// first call with a name calls load.
func Once[V any](l *Loaders, name string, load func() (V, error)) (V, error) {
	once, _ := l.once.LoadOrStore(name, sync.OnceValues(load))
	return once.(func() (V, error))()
}

// Siblings are objects that stand side by side in a reply.
type Siblings struct {
	*Loaders
	objects []gate.Object // some may be nil
}

// Together makes some objects siblings. The authors and reposters of the posts among them count as siblings too.
func (l *Loaders) Together(objects ...gate.Object) *Siblings {
	return &Siblings{Loaders: l, objects: objects}
}

// Flag reports whether the viewer stands in a relation to one of the siblings. It loads nothing for an id of zero.
func (s *Siblings) Flag(relation social.Relation, id social.ID) (bool, error) {
	if s.Gate.Viewer().UserID == 0 || id == 0 {
		return false, nil
	}
	set, err := s.flags.get(s, relation)
	return set[id], err
}

func (l *Loaders) loadFlags(ctx context.Context, relation social.Relation, groups []*Siblings) ([]map[social.ID]bool, error) {
	objects := ids(groups, gate.ObjectsOf(relation))
	if relation == social.Administers || relation == social.BannedFrom { // What the viewer may do with a post depends on its group.
		each(groups, func(object gate.Object) {
			if post, ok := object.(*gate.Post); ok && post.RootGroup() != 0 {
				objects = append(objects, post.RootGroup())
			}
		})
	}
	set, err := l.Gate.Related(ctx, relation, objects)
	return slices.Repeat([]map[social.ID]bool{set}, len(groups)), err
}

// Marks returns what the viewer has put on one of the siblings, which is a post.
func (s *Siblings) Marks(post social.ID) (social.Marks, error) {
	viewer := s.Gate.Viewer().UserID
	if viewer == 0 {
		return social.Marks{}, nil
	}
	marks, err := s.marks.get(s, struct{}{})
	return marks[social.Pair{User: viewer, Object: post}], err
}

func (l *Loaders) loadMarks(ctx context.Context, _ struct{}, groups []*Siblings) ([]map[social.Pair]social.Marks, error) {
	marks, err := l.Gate.Marks(ctx, ids(groups, social.Kind.IsPost))
	return slices.Repeat([]map[social.Pair]social.Marks{marks}, len(groups)), err
}

// FollowOptions returns the options of the viewer's follow of one of the siblings, or nil if there is none.
func (s *Siblings) FollowOptions(source social.ID) (*social.FollowOptions, error) {
	viewer := s.Gate.Viewer().UserID
	if viewer == 0 {
		return nil, nil
	}
	all, err := s.options.get(s, struct{}{})
	if options, follows := all[social.Pair{User: viewer, Object: source}]; follows {
		return &options, nil
	}
	return nil, err
}

func (l *Loaders) loadFollowOptions(ctx context.Context, _ struct{}, groups []*Siblings) ([]map[social.Pair]social.FollowOptions, error) {
	options, err := l.Gate.FollowOptions(ctx, ids(groups, social.Kind.IsSource))
	return slices.Repeat([]map[social.Pair]social.FollowOptions{options}, len(groups)), err
}

// PostCount returns the count of posts of one of the siblings, which is a user or a topic.
func (s *Siblings) PostCount(owner social.ID) (int, error) {
	counts, err := s.postCounts.get(s, struct{}{})
	return counts[owner], err
}

func (l *Loaders) loadPostCounts(ctx context.Context, _ struct{}, groups []*Siblings) ([]map[social.ID]int, error) {
	counts, err := l.Gate.PostCounts(ctx, ids(groups, func(kind social.Kind) bool { return kind == social.KindUser || kind == social.KindTopic }))
	return slices.Repeat([]map[social.ID]int{counts}, len(groups)), err
}

// each calls fn with every sibling, and with the author and the reposter of each post.
func each(groups []*Siblings, fn func(gate.Object)) {
	for _, group := range groups {
		for _, object := range group.objects {
			if post, ok := object.(*gate.Post); ok {
				fn(post.Author())
				if repost := post.Repost(); repost != nil {
					fn(repost.By())
				}
			}
			if object != nil {
				fn(object)
			}
		}
	}
}

// ids returns the ids of the siblings of some kinds, each once.
func ids(groups []*Siblings, wanted func(social.Kind) bool) (found []social.ID) {
	each(groups, func(object gate.Object) {
		if ref := object.Ref(); wanted(ref.Kind) {
			found = append(found, ref.ID)
		}
	})
	slices.Sort(found)
	return slices.Compact(found)
}

// loader loads one sort of value, such as flags, for whole groups of siblings. Want says which flag, link or
// page. Most replies never use a given loader, so its dataloader is only made at the first use.
type loader[Want comparable, Value any] struct {
	spanName string
	load     func(context.Context, Want, []*Siblings) ([]Value, error) // for several groups of siblings at once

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
	thunk, found := l.cache.Get(siblings.ctx, k) // This is cheaper than Load, which makes a channel even for a cached key.
	if !found {
		thunk = l.batched.Load(siblings.ctx, k)
	}
	return thunk()
}

func (l *loader[Want, Value]) batch(ctx context.Context, keys []key[Want]) []*dataloader.Result[Value] {
	places := map[Want][]int{}
	for i, k := range keys {
		places[k.want] = append(places[k.want], i)
	}
	results := make([]*dataloader.Result[Value], len(keys))
	for want, places := range places {
		groups := collect.Map(places, func(place int) *Siblings { return keys[place].siblings })
		ctx, span := tracing.Start(ctx, l.spanName)
		values, err := l.load(ctx, want, groups)
		span.End(err)
		for i, place := range places {
			if results[place] = (&dataloader.Result[Value]{Error: err}); err == nil {
				results[place].Data = values[i]
			}
		}
	}
	return results
}
