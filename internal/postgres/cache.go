package postgres

import (
	"context"
	"sync"
	"sync/atomic"

	"github.com/maypok86/otter/v2"

	"github.com/feedline/feedline/internal/coalesce"
	"github.com/feedline/feedline/internal/social"
)

// cache keeps rows of one table in the process, and drops them as the change log says.
type cache[V any] struct {
	on     bool
	log    *changeLog
	misses *coalesce.Reader[social.ID, *V] // so that many readers of one new row cost few statements
	values *otter.Cache[social.ID, *V]     // nil is a row known to be gone

	// A row may change between its fetch and its way into values. Each drop moves the id's stripe
	// on, and a fetched row is kept only if its stripe stood still.
	mu      sync.Mutex
	stripes [1024]atomic.Uint32
}

const cacheEntryBytes = 120

func newCache[V any](
	log *changeLog, table string, maxBytes uint64, bytes func(*V) int,
	fetch func(context.Context, []social.ID) (map[social.ID]*V, error),
) *cache[V] {
	c := &cache[V]{on: maxBytes > 0, log: log, values: otter.Must(&otter.Options[social.ID, *V]{
		MaximumWeight: max(maxBytes, 1),
		Weigher: func(_ social.ID, v *V) uint32 {
			if v == nil {
				return cacheEntryBytes
			}
			return uint32(cacheEntryBytes + bytes(v))
		},
	})}
	c.misses = coalesce.New(fetch)
	log.listen(table, c.drop)
	return c
}

func (c *cache[V]) stripe(id social.ID) *atomic.Uint32 {
	return &c.stripes[uint64(id)%uint64(len(c.stripes))]
}

func (c *cache[V]) drop(id social.ID) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if id != 0 {
		c.stripe(id).Add(1)
		c.values.Invalidate(id)
		return
	}
	for i := range c.stripes {
		c.stripes[i].Add(1)
	}
	c.values.InvalidateAll()
}

// many gives the rows of ids that have existed, with nil for each that is gone.
func (c *cache[V]) many(ctx context.Context, ids []social.ID) ([]*V, error) {
	return c.load(ctx, ids, true)
}

// find gives the row of an id from a client, or nil. It does not remember a miss, because such an
// id may be yet to come.
func (c *cache[V]) find(ctx context.Context, id social.ID) (*V, error) {
	if id == 0 {
		return nil, nil
	}
	values, err := c.load(ctx, []social.ID{id}, false)
	if err != nil {
		return nil, err
	}
	return values[0], nil
}

func (c *cache[V]) load(ctx context.Context, ids []social.ID, rememberGone bool) ([]*V, error) {
	values := make([]*V, len(ids))
	var missing []social.ID
	var places []int
	var stripes []uint32
	fresh := c.on && c.log.fresh()
	for i, id := range ids {
		hit := false
		if fresh {
			values[i], hit = c.values.GetIfPresent(id)
		}
		if !hit {
			missing, places, stripes = append(missing, id), append(places, i), append(stripes, c.stripe(id).Load())
		}
	}
	if len(missing) == 0 {
		return values, nil
	}

	fetched, err := c.misses.Get(ctx, missing...)
	if err != nil {
		return nil, err
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	for i, id := range missing {
		v := fetched[id]
		values[places[i]] = v
		if (v != nil || rememberGone) && c.stripe(id).Load() == stripes[i] {
			c.values.Set(id, v)
		}
	}
	return values, nil
}
