package memory

import "sync/atomic"

// Pool is memory that several caches share. When it is full it evicts what is used least, from whichever cache,
// so the memory goes to the kinds of values that an application reads.
type Pool struct {
	entries entries[poolKey]
	numbers atomic.Int64 // the last one given to a cache
}

type poolKey struct{ cache, id int64 }

// NewPool returns a Pool that evicts once its values take more than maxBytes. With zero it keeps nothing.
func NewPool(maxBytes uint64) *Pool { return &Pool{entries: entriesByID(maxBytes)} }

// Pooled is a cache in a Pool, whose keys are ids. It is safe for concurrent use, and its lookups allocate nothing.
type Pooled[ID ~int64, V any] struct {
	pool   *Pool
	number *atomic.Int64 // It is the first half of this cache's keys.
}

// NewPooled returns an empty cache in a pool.
func NewPooled[ID ~int64, V any](pool *Pool) Pooled[ID, V] {
	c := Pooled[ID, V]{pool: pool, number: new(atomic.Int64)}
	c.number.Store(pool.numbers.Add(1))
	return c
}

func (c Pooled[ID, V]) key(id ID) poolKey { return poolKey{c.number.Load(), int64(id)} }

// Get returns the value of an id, and reports whether there is one.
func (c Pooled[ID, V]) Get(id ID) (V, bool) {
	value, ok := c.pool.entries.get(c.key(id)).(V)
	return value, ok
}

// Set stores a value that takes about this many bytes.
func (c Pooled[ID, V]) Set(id ID, value V, bytes int) {
	c.pool.entries.set(c.key(id), value, bytes)
}

// Delete removes an id.
func (c Pooled[ID, V]) Delete(id ID) { c.pool.entries.delete(c.key(id)) }

// Clear removes every id of this cache, and none of the pool's other caches. It returns at once, because writes
// wait for it. Freeing the memory takes a walk through the whole pool, which follows in the background.
func (c Pooled[ID, V]) Clear() {
	old := c.number.Swap(c.pool.numbers.Add(1))
	go c.pool.entries.deleteIf(func(key poolKey) bool { return key.cache == old })
}
