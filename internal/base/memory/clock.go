package memory

import (
	"slices"
	"sync"
	"sync/atomic"
)

const (
	placeBits = 18
	places    = 1 << placeBits
	// anyID is the place that every change marks.
	anyID = places - 1
)

// ChangeClock tells whether an id has changed since some moment, in a fixed 2 MB. Ids share places, so
// it may say yes for one that has not. The zero value is ready, and safe for concurrent use.
type ChangeClock[ID ~int64] struct {
	mu       sync.Mutex
	now, all atomic.Int64
	marks    [places]atomic.Int64 // each is the moment of the last change there
}

// placeOf returns neither zero, which ends a Watch, nor anyID.
func placeOf[ID ~int64](id ID) uint64 { return 1 + uint64(id)%(places-2) }

// Mark notes that an id has changed. Zero stands for all.
func (c *ChangeClock[ID]) Mark(id ID) {
	c.mu.Lock()
	defer c.mu.Unlock()
	next := c.now.Load() + 1
	if id == 0 {
		c.all.Store(next)
	} else {
		c.marks[placeOf(id)].Store(next)
		c.marks[anyID].Store(next)
	}
	c.now.Store(next) // Last, so that whoever has this moment also finds its mark.
}

// Now returns the present moment. Take it before reading what may change.
func (c *ChangeClock[ID]) Now() int64 { return c.now.Load() }

// Changed reports whether an id, or one of those watched with it, has changed since a moment.
func (c *ChangeClock[ID]) Changed(since int64, id ID, others Watch) bool {
	changed := c.all.Load() > since || c.marks[placeOf(id)].Load() > since
	for ; others != 0 && !changed; others >>= placeBits {
		changed = c.marks[others%places].Load() > since
	}
	return changed
}

// AnyChanged reports whether one of many ids has changed since a moment.
func (c *ChangeClock[ID]) AnyChanged(since int64, ids []ID) bool {
	return c.Now() > since && slices.ContainsFunc(ids, func(id ID) bool { return c.Changed(since, id, 0) })
}

// Watch is a few ids in eight bytes, for ChangeClock.Changed. The zero value has none.
type Watch uint64

// NewWatch returns a Watch of the ids that are not zero. If they are more than three, it watches all ids.
func NewWatch[ID ~int64](ids ...ID) (w Watch) {
	for _, id := range ids {
		place := Watch(placeOf(id))
		switch {
		case id == 0 || w%places == place || (w>>placeBits)%places == place || w>>(2*placeBits) == place:
		case w>>(2*placeBits) != 0:
			return anyID
		default:
			w = w<<placeBits | place
		}
	}
	return w
}
