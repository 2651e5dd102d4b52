// Package budget bounds the memory of the replies that are being built or sent.
//
// A large reply takes a share of the budget before it is written out, and holds it until its client
// has it. When a reply finds no room, clients that have stopped reading lose theirs.
package budget

import (
	"context"
	"errors"
	"sync"
	"time"
)

const (
	// Small is the size up to which a reply needs no share, so that it never waits for large ones.
	Small = 64 << 10

	stalledAfter = time.Second // without taking a chunk
	lookEvery    = stalledAfter / 10
)

// ErrFull means that a reply found no room in time.
var ErrFull = errors.New("the budget for replies is used up")

// Budget is a number of bytes that replies share.
type Budget struct {
	size       int64
	maxWaiting int

	mu      sync.Mutex
	used    int64
	waiting int
	sending map[*Share]func() // with the function that drops the connection
	freed   chan struct{}     // closed, and replaced, when a share is released
}

// New returns a budget of size bytes, for which at most maxWaiting requests may wait.
func New(size int64, maxWaiting int) *Budget {
	return &Budget{size: size, maxWaiting: maxWaiting, sending: map[*Share]func(){}, freed: make(chan struct{})}
}

// Used returns the bytes that all shares hold.
func (b *Budget) Used() int64 {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.used
}

// ForRequest returns an empty share for a request, which keeps others from running while it waits.
func (b *Budget) ForRequest() *Share { return &Share{budget: b, waitsAs: 1} }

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
	case <-time.After(lookEvery):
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
