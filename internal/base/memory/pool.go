package memory

import "sync/atomic"

// Pool is memory that several caches share. When it is full it evicts what is used least, from whichever cache,
// so the memory goes to the kinds of values that an application reads.
type Pool struct {
	entries entries[poolKey]
	caches  atomic.Int64 // how many there are
}

type poolKey struct{ cache, id int64 }

// NewPool returns a Pool that evicts once its values take more than maxBytes. With zero it keeps nothing.
func NewPool(maxBytes uint64) *Pool { return &Pool{entries: entriesByID(maxBytes)} }

// Pooled is a cache in a Pool, whose keys are ids. It is safe for concurrent use, and its lookups allocate nothing.
type Pooled[ID ~int64, V any] struct {
	entries entries[poolKey]
	number  int64
}

// NewPooled returns an empty cache in a pool.
func NewPooled[ID ~int64, V any](pool *Pool) Pooled[ID, V] {
	return Pooled[ID, V]{entries: pool.entries, number: pool.caches.Add(1)}
}

// Get returns the value of an id, and reports whether there is one.
func (c Pooled[ID, V]) Get(id ID) (V, bool) {
	value, ok := c.entries.get(poolKey{c.number, int64(id)}).(V)
	return value, ok
}

// Set stores a value that takes about this many bytes.
func (c Pooled[ID, V]) Set(id ID, value V, bytes int) {
	c.entries.set(poolKey{c.number, int64(id)}, value, bytes)
}

// Delete removes an id.
func (c Pooled[ID, V]) Delete(id ID) { c.entries.delete(poolKey{c.number, int64(id)}) }

// Clear removes every id of this cache, and none of the pool's other caches.
func (c Pooled[ID, V]) Clear() {
	c.entries.deleteIf(func(key poolKey) bool { return key.cache == c.number })
}
