package live

import (
	"context"
	"maps"
	"slices"
	"sync"

	"github.com/feedline/feedline/internal/base/pace"
	"github.com/feedline/feedline/internal/social"
)

const filtersPerQuery = 200

// staleReaders holds the readers whose feed filters must be loaded again. A feed filter lists whom a reader
// follows and mutes. The id zero stands for all readers. The set has a lock of its own, because every write waits
// for add, and the hub's lock is held while an entry is offered to all its followers.
type staleReaders struct {
	mu   sync.Mutex
	ids  map[social.ID]bool
	wake chan struct{}
}

func (s *staleReaders) add(id social.ID) {
	s.putBack(id)
	pace.Nudge(s.wake)
}

// putBack is like add, but does not wake keepFiltersFresh.
func (s *staleReaders) putBack(ids ...social.ID) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, id := range ids {
		s.ids[id] = true
	}
}

func (s *staleReaders) take() (ids map[social.ID]bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	ids, s.ids = s.ids, map[social.ID]bool{}
	return ids
}

// keepFiltersFresh loads filters ahead of the posts that will need them.
func (h *Hub) keepFiltersFresh(ctx context.Context) {
	for {
		select {
		case <-h.stale.wake:
			h.fallback(ctx, "load feed filters", h.loadStaleFilters(ctx)) // They stay stale, and the next post tries again.
		case <-ctx.Done():
			return
		}
	}
}

func (h *Hub) loadStaleFilters(ctx context.Context) error {
	h.loading.Lock()
	defer h.loading.Unlock()
	stale := h.connected(h.stale.take())
	for ids := range slices.Chunk(stale, filtersPerQuery) {
		filters, err := h.store.FeedFilters(ctx, ids)
		if err != nil {
			h.stale.putBack(stale...)
			return err
		}
		h.mu.Lock()
		for _, filter := range filters {
			if r := h.readers[filter.Reader]; r != nil {
				h.setFilter(r, filter)
			}
		}
		h.mu.Unlock()
	}
	return nil
}

func (h *Hub) connected(ids map[social.ID]bool) []social.ID {
	h.mu.Lock()
	defer h.mu.Unlock()
	if ids[0] {
		return slices.Collect(maps.Keys(h.readers))
	}
	return slices.DeleteFunc(slices.Collect(maps.Keys(ids)), func(id social.ID) bool { return h.readers[id] == nil })
}

func (h *Hub) setFilter(r *reader, filter *social.FeedFilter) {
	h.followers.replace(r.filter, filter)
	r.filter = filter
}
