package cache

import (
	"context"
	"sync"
	"sync/atomic"

	"github.com/feedline/feedline/internal/memory"
	"github.com/feedline/feedline/internal/social"
)

// Fetch reads the rows with some ids, and leaves out those that do not exist. It may get an id twice.
type Fetch[V any] func(context.Context, []social.ID) (map[social.ID]*V, error)

// Rows keeps rows of one table, and drops them as the change log says. They must not be changed.
type Rows[V any] struct {
	log    *ChangeLog
	fetch  Fetch[V]
	bytes  func(*V) int
	values memory.Cache[int64, *V] // nil is a row known to be gone

	// A row may change between its fetch and its way into values. Each drop moves the id's stripe
	// on, and a fetched row is kept only if its stripe stood still.
	mu      sync.Mutex
	stripes [1024]atomic.Uint32
	// fetching has, for each id that is on its way, a channel that closes once it has been kept.
	fetching map[social.ID]chan struct{}
}

// NewRows returns a cache of up to maxBytes, whose misses go to fetch through a dataloader.
func NewRows[V any](log *ChangeLog, table string, maxBytes uint64, bytes func(*V) int, fetch Fetch[V]) *Rows[V] {
	c := &Rows[V]{log: log, fetch: gather(fetch), bytes: bytes, values: memory.NewIDCache[*V](maxBytes)}
	c.fetching = map[social.ID]chan struct{}{}
	log.Listen(table, c.drop)
	return c
}

func (c *Rows[V]) stripe(id social.ID) *atomic.Uint32 {
	return &c.stripes[uint64(id)%uint64(len(c.stripes))]
}

func (c *Rows[V]) drop(id social.ID) {
	defer c.log.rows.Mark(id) // Last, or the old row could be read after the moment of its change.
	c.mu.Lock()
	defer c.mu.Unlock()
	if id != 0 {
		c.stripe(id).Add(1)
		c.values.Delete(int64(id))
		return
	}
	for i := range c.stripes {
		c.stripes[i].Add(1)
	}
	c.values.Clear()
}

// Load returns the rows of ids that have existed, in order, with nil for each that is gone and for zero.
func (c *Rows[V]) Load(ctx context.Context, ids []social.ID) ([]*V, error) {
	return c.load(ctx, ids, true, true)
}

// Find is Load for ids from a client. It does not remember a miss, because such an id may be yet to come.
func (c *Rows[V]) Find(ctx context.Context, ids []social.ID) ([]*V, error) {
	return c.load(ctx, ids, false, true)
}

// load waits once, if it may, for a row that another request is fetching. A crowd that asks for the same
// large rows then shares one copy of them.
func (c *Rows[V]) load(ctx context.Context, ids []social.ID, rememberGone, mayWait bool) ([]*V, error) {
	values := make([]*V, len(ids))
	var missing []social.ID
	var places []int
	var stripes []uint32
	fresh := c.log.Fresh()
	for i, id := range ids {
		hit := id == 0
		if fresh && !hit {
			values[i], hit = c.values.Get(int64(id))
		}
		if !hit {
			missing, places, stripes = append(missing, id), append(places, i), append(stripes, c.stripe(id).Load())
		}
	}
	if len(missing) == 0 {
		return values, nil
	}

	if fresh && mayWait {
		other, release := c.claim(missing)
		if other != nil {
			select {
			case <-other:
				return c.load(ctx, ids, rememberGone, false)
			case <-ctx.Done():
				return nil, ctx.Err()
			}
		}
		defer release()
	}
	fetched, err := c.fetch(ctx, missing)
	if err != nil {
		return nil, err
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	for i, id := range missing {
		row := fetched[id]
		values[places[i]] = row
		switch {
		case c.stripe(id).Load() != stripes[i]:
		case row != nil:
			c.values.Set(int64(id), row, c.bytes(row))
		case rememberGone:
			c.values.Set(int64(id), nil, 0)
		}
	}
	return values, nil
}

// claim notes that some ids are being fetched, until release. If one of them is already, it returns
// that fetch's channel instead.
func (c *Rows[V]) claim(ids []social.ID) (other <-chan struct{}, release func()) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, id := range ids {
		if done, found := c.fetching[id]; found {
			return done, nil
		}
	}
	done := make(chan struct{})
	for _, id := range ids {
		c.fetching[id] = done
	}
	return nil, func() {
		c.mu.Lock()
		defer c.mu.Unlock()
		for _, id := range ids {
			delete(c.fetching, id)
		}
		close(done)
	}
}
