// Package memory has caches of bounded size inside the process, and a clock that tells what has changed.
//
// The caches are the library otter, hidden behind an interface. Go compiles a generic type again in every package
// that can reach it, and for otter's types that takes seconds each time.
package memory

import "github.com/maypok86/otter/v2"

// Cache is safe for concurrent use.
type Cache[K comparable, V any] struct{ entries entries[any] }

// NewCache returns a Cache that evicts once its values take more than maxBytes. With zero it keeps nothing.
func NewCache[K comparable, V any](maxBytes uint64) Cache[K, V] {
	return Cache[K, V]{entriesByAny(maxBytes)}
}

// Get returns the value of a key, and reports whether there is one.
func (c Cache[K, V]) Get(key K) (V, bool) {
	value, ok := c.entries.get(key).(V)
	return value, ok
}

// Set stores a value that takes about this many bytes.
func (c Cache[K, V]) Set(key K, value V, bytes int) { c.entries.set(key, value, bytes) }

// Clear removes every key.
func (c Cache[K, V]) Clear() { c.entries.deleteIf(func(any) bool { return true }) }

type entries[K any] interface {
	get(key K) any
	set(key K, value any, bytes int)
	delete(key K)
	deleteIf(func(K) bool)
}

//go:noinline
func entriesByAny(maxBytes uint64) entries[any] { return newOtterEntries[any](maxBytes) }

//go:noinline
func entriesByID(maxBytes uint64) entries[poolKey] { return newOtterEntries[poolKey](maxBytes) }

// entryBytes is what the cache itself takes for each entry.
const entryBytes = 150

type entry struct {
	value any
	bytes uint32
}

type otterEntries[K comparable] struct {
	cache *otter.Cache[K, entry]
	off   bool
}

func newOtterEntries[K comparable](maxBytes uint64) otterEntries[K] {
	return otterEntries[K]{off: maxBytes == 0, cache: otter.Must(&otter.Options[K, entry]{
		MaximumWeight: max(maxBytes, 1),
		Weigher:       func(_ K, e entry) uint32 { return e.bytes },
	})}
}

func (o otterEntries[K]) get(key K) any {
	e, _ := o.cache.GetIfPresent(key)
	return e.value
}

func (o otterEntries[K]) set(key K, value any, bytes int) {
	if !o.off {
		o.cache.Set(key, entry{value: value, bytes: uint32(entryBytes + bytes)})
	}
}

func (o otterEntries[K]) delete(key K) { o.cache.Invalidate(key) }

func (o otterEntries[K]) deleteIf(unwanted func(K) bool) {
	for key := range o.cache.Keys() {
		if unwanted(key) {
			o.cache.Invalidate(key)
		}
	}
}
