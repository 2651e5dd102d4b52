package limit

import (
	"context"
	"sync"
	"time"

	"github.com/feedline/feedline/internal/social"
)

const (
	// SmallReply is the size up to which a reply needs no share, so that it never waits for large ones.
	SmallReply = 64 << 10

	stalledAfter      = time.Second // A client has stalled if it reads no chunk for this long.
	checkStalledEvery = stalledAfter / 10
)

// ErrFull means that a request found no room in a budget in time.
var ErrFull = social.Errorf(social.CodeUnavailable, "the server is busy with other large requests; try again, or ask for less")

// Budget is an amount of memory that all the requests of a process share.
//
// A request takes a Share of the budget before it allocates something large, and waits if there is no room.
// While one waits, clients that have stopped reading their replies are disconnected.
type Budget struct {
	size       int64
	maxWaiting int

	mu        sync.Mutex
	used      int64
	waiting   int
	overdrawn *Share            // the one share that may go past the budget's size, or nil
	sending   map[*Share]func() // with the function that drops the connection
	freed     chan struct{}     // closed, and replaced, when a share is released
}

// newBudget returns a budget of size bytes, for which at most maxWaiting requests may wait.
func newBudget(size int64, maxWaiting int) *Budget {
	return &Budget{size: size, maxWaiting: maxWaiting, sending: map[*Share]func(){}, freed: make(chan struct{})}
}

// Used returns the bytes that all shares hold.
func (b *Budget) Used() int64 {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.used
}

// ForRequest returns an empty share for a request. Only a few requests may wait for room, because each
// keeps its slot meanwhile.
func (b *Budget) ForRequest() *Share { return &Share{budget: b, waitCount: 1} }

// ForEvent returns an empty share for a subscription's event. Any number of these may wait.
func (b *Budget) ForEvent() *Share { return &Share{budget: b} }

// wait unlocks b until there may be room, or another stalled client to drop.
func (b *Budget) wait(ctx context.Context, count int) {
	freed := b.freed
	b.waiting += count
	b.mu.Unlock()
	select {
	case <-freed:
	case <-ctx.Done():
	case <-time.After(checkStalledEvery):
	}
	b.mu.Lock()
	b.waiting -= count
}

// dropStalled drops one client that has stopped reading, if there is one.
func (b *Budget) dropStalled() {
	for share, drop := range b.sending {
		if time.Since(share.progressed) > stalledAfter {
			delete(b.sending, share)
			drop()
			return
		}
	}
}
