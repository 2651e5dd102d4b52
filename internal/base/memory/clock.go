package memory

import (
	"slices"
	"sync"
	"sync/atomic"
)

const (
	slotBits = 18
	slots    = 1 << slotBits
	// anyID is the slot that every change marks, whatever its id.
	anyID = slots - 1
)

// ChangeClock reports whether an id has changed since some moment. A moment is the value of a counter that rises
// with every change. The clock takes a fixed 2 MB, because each id is hashed to a slot that other ids share. It
// may therefore report a change that did not happen, but never misses one. The zero value is ready to use, and
// safe for concurrent use.
type ChangeClock[ID ~int64] struct {
	mu       sync.Mutex
	now, all atomic.Int64
	marks    [slots]atomic.Int64 // for each slot, the moment of its last change
}

// slotOf returns the slot of an id. That is never zero, which marks the end of a Watch, and never anyID.
func slotOf[ID ~int64](id ID) uint64 { return 1 + uint64(id)%(slots-2) }

// Mark records that an id has changed. The id zero means that all have.
func (c *ChangeClock[ID]) Mark(id ID) {
	c.mu.Lock()
	defer c.mu.Unlock()
	next := c.now.Load() + 1
	if id == 0 {
		c.all.Store(next)
	} else {
		c.marks[slotOf(id)].Store(next)
		c.marks[anyID].Store(next)
	}
	c.now.Store(next) // This comes last, so that whoever reads the new moment also finds its mark.
}

// Now returns the present moment. Take it before reading what may change.
func (c *ChangeClock[ID]) Now() int64 { return c.now.Load() }

// Changed reports whether an id, or one of those watched with it, has changed since a moment.
func (c *ChangeClock[ID]) Changed(since int64, id ID, others Watch) bool {
	changed := c.all.Load() > since || c.marks[slotOf(id)].Load() > since
	for ; others != 0 && !changed; others >>= slotBits {
		changed = c.marks[others%slots].Load() > since
	}
	return changed
}

// AnyChanged reports whether one of many ids has changed since a moment.
func (c *ChangeClock[ID]) AnyChanged(since int64, ids []ID) bool {
	return c.Now() > since && slices.ContainsFunc(ids, func(id ID) bool { return c.Changed(since, id, 0) })
}

// Watch packs the slots of up to three ids into eight bytes, for ChangeClock.Changed. The zero value has none.
type Watch int64

// NewWatch returns a Watch of the ids that are not zero. If they are more than three, it watches all ids.
func NewWatch[ID ~int64](ids ...ID) (w Watch) {
	for _, id := range ids {
		slot := Watch(slotOf(id))
		switch {
		case id == 0 || w%slots == slot || (w>>slotBits)%slots == slot || w>>(2*slotBits) == slot:
		case w>>(2*slotBits) != 0:
			return anyID
		default:
			w = w<<slotBits | slot
		}
	}
	return w
}
