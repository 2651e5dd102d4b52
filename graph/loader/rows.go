package loader

import (
	"context"

	"github.com/feedline/feedline/internal/social"
	"github.com/feedline/feedline/internal/view/gate"
)

// This file serves rows that stand side by side in a reply, but are not users, posts or topics: events,
// notifications, reports and suggestions. Several of their fields are short lists with an argument first.

// ForAllRows returns a function that all the rows of one list share. It calls load once for each value of
// first, however many rows ask.
func ForAllRows[Value any](l *Loaders, load func(first int) (Value, error)) func(first int) (Value, error) {
	rows := l.Together()
	shared := &loader[int, Value]{spanName: "load for rows", load: func(_ context.Context, first int, _ []*Siblings) ([]Value, error) {
		value, err := load(first)
		return []Value{value}, err
	}}
	return func(first int) (Value, error) { return shared.get(rows, first) }
}

// RowLinks loads the objects that the rows of one list name, for all the rows at once.
type RowLinks struct {
	load func(first int) (linked, error)
}

// NewRowLinks returns links that load nothing until a row asks. refs returns what all the rows name.
// A field that has no argument first passes 0 for it.
func (l *Loaders) NewRowLinks(refs func(first int) ([]social.Ref, error)) RowLinks {
	return RowLinks{load: ForAllRows(l, func(first int) (linked, error) {
		named, err := refs(first)
		if err != nil {
			return linked{}, err
		}
		objects, byID, err := l.loadByID(l.ctx, named)
		return linked{siblings: l.Together(objects...), byID: byID}, err
	})}
}

// Linked returns the objects with some ids, and their siblings. It leaves out those that the viewer cannot
// see, and those that no row names for this value of first.
func (r RowLinks) Linked(first int, ids ...social.ID) ([]gate.Object, *Siblings, error) {
	all, err := r.load(first)
	var objects []gate.Object
	for _, id := range ids {
		if object := all.byID[id]; object != nil {
			objects = append(objects, object)
		}
	}
	return objects, all.siblings, err
}
