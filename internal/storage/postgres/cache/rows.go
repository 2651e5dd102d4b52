package cache

import (
	"context"
	"sync"

	"github.com/feedline/feedline/internal/base/memory"
	"github.com/feedline/feedline/internal/base/tracing"
	"github.com/feedline/feedline/internal/social"
)

// Fetch reads the rows with some ids, and leaves out those that do not exist. It may get an id twice.
type Fetch[V any] func(context.Context, []social.ID) (map[social.ID]*V, error)

// Rows keeps rows of one table, and drops them as the change log says. They must not be changed.
type Rows[V any] struct {
	spanName  string
	log       *ChangeLog
	fetch     Fetch[V]
	bytes     func(*V) int
	isPartial func(*V) bool                // nil, but in the result of Whole
	values    memory.Pooled[social.ID, *V] // nil is a row known to be gone

	// A row may change between its fetch and its way into values. Each drop marks the log's clock under mu,
	// and a fetched row is kept, also under mu, only if it has no mark since before its fetch.
	mu *sync.Mutex
	// fetching has, for each id that is on its way, a channel that closes once it has been kept.
	fetching map[social.ID]chan struct{}
}

// NewRows returns a cache in a pool, whose misses go to fetch through a dataloader.
func NewRows[V any](log *ChangeLog, pool *memory.Pool, table string, bytes func(*V) int, fetch Fetch[V]) *Rows[V] {
	c := &Rows[V]{spanName: "load " + table, log: log, fetch: gather(fetch), bytes: bytes, mu: new(sync.Mutex), values: memory.NewPooled[social.ID, *V](pool)}
	c.fetching = map[social.ID]chan struct{}{}
	log.Listen(table, c.drop)
	return c
}

// Whole is for a cache whose fetch leaves out parts of some rows. It returns a second way into the same cache,
// which takes such a row for a miss, and replaces it by the one that fetchWhole reads.
func (c *Rows[V]) Whole(isPartial func(*V) bool, fetchWhole Fetch[V]) *Rows[V] {
	whole := *c
	whole.isPartial, whole.fetch, whole.fetching = isPartial, gather(fetchWhole), map[social.ID]chan struct{}{}
	return &whole
}

func (c *Rows[V]) drop(id social.ID) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if id == 0 {
		c.values.Clear()
	} else {
		c.values.Delete(id)
	}
	c.log.rows.Mark(id) // Last, or the old row could be read after the moment of its change.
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
	fresh, since := c.log.Fresh(), c.log.rows.Now()
	for i, id := range ids {
		hit := id == 0
		if fresh && !hit {
			values[i], hit = c.values.Get(id)
		}
		if !hit || (c.isPartial != nil && values[i] != nil && c.isPartial(values[i])) {
			missing, places = append(missing, id), append(places, i)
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
	ctx, span := tracing.Start(ctx, c.spanName)
	span.SetInt("feedline.load.size", len(missing))
	fetched, err := c.fetch(ctx, missing)
	span.End(err)
	if err != nil {
		return nil, err
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	for i, id := range missing {
		row := fetched[id]
		values[places[i]] = row
		switch {
		case c.log.rows.Changed(since, id, 0):
		case row != nil:
			c.values.Set(id, row, c.bytes(row))
		case rememberGone:
			c.values.Set(id, nil, 0)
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
