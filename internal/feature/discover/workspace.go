package discover

import (
	"slices"
	"sync"

	"github.com/feedline/feedline/internal/social"
)

// workspace is the memory in which a request ranks posts, or users to suggest. Requests pass it on, because a first page
// would otherwise leave several times as much garbage as its reply does.
type workspace struct {
	candidates   []social.Candidate // It stays empty, and has room for all that a request usually finds.
	order, spare []placed
	seen         map[social.ID]bool
	places       map[social.ID]int
}

var idleWorkspaces = sync.Pool{New: func() any {
	return &workspace{candidates: make([]social.Candidate, 0, 3*social.MaxRanked), seen: map[social.ID]bool{}, places: map[social.ID]int{}}
}}

// borrowWorkspace returns a workspace. Nothing that is in it may be used after its release.
func borrowWorkspace() *workspace { return idleWorkspaces.Get().(*workspace) }

func (w *workspace) release() { idleWorkspaces.Put(w) }

// newOrder returns room for n scored candidates, in the place of those that it gave before.
func (w *workspace) newOrder(n int) []placed {
	w.order = slices.Grow(w.order[:0], n)[:n]
	return w.order
}

// spareFor is newOrder for a second list.
func (w *workspace) spareFor(n int) []placed {
	w.spare = slices.Grow(w.spare[:0], n)[:n]
	return w.spare
}

// newPlaces returns an empty map, in the place of the one that it gave before.
func (w *workspace) newPlaces() map[social.ID]int {
	clear(w.places)
	return w.places
}

// sort puts the best first. It overwrites the list that spareFor gave.
func (w *workspace) sort(order []placed) { sortBestFirst(order, w.spareFor(len(order)), len(order)) }

// distinct removes all but the first of each post, in place.
func (w *workspace) distinct(candidates []social.Candidate) []social.Candidate {
	clear(w.seen)
	return slices.DeleteFunc(candidates, func(c social.Candidate) bool {
		before := len(w.seen)
		w.seen[c.ID] = true
		return len(w.seen) == before
	})
}
