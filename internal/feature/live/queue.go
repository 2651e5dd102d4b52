package live

import (
	"slices"
	"sync"
	"time"
)

// backlog is how far a subscriber may fall behind before it is dropped.
const backlog = 1024

// Queue holds the items that one subscriber has yet to take. While it is empty, which is nearly always,
// it has no buffer and no goroutine.
type Queue[T comparable] struct {
	// gather, if set, is the pause after each round of items. An item that is waiting is not added again.
	gather time.Duration

	mu     sync.Mutex
	items  []T
	closed bool
	waiter func() // runs once there is an item, or the queue closes
}

// Consume returns at once, and calls take with each item in turn. It calls done when take returns false,
// or when the queue is closed and empty. Call it once.
func (q *Queue[T]) Consume(take func(T) bool, done func()) {
	var round func()
	round = func() {
		waiting, closed := q.state()
		for range waiting {
			if !take(q.pop()) {
				done()
				return
			}
		}
		switch {
		case closed:
			done()
		case q.gather > 0:
			time.AfterFunc(q.gather, func() { q.whenReady(round) })
		default:
			q.whenReady(round)
		}
	}
	q.whenReady(round)
}

// offer adds an item, or closes the queue if it is full.
func (q *Queue[T]) offer(item T) { start(q.add(item)) }

// add is offer, but returns the subscriber's next round for the caller to run. It returns nil if a round is already under way or due.
func (q *Queue[T]) add(item T) (round func()) {
	q.mu.Lock()
	defer q.mu.Unlock()
	switch {
	case q.closed, q.gather > 0 && slices.Contains(q.items, item):
	case len(q.items) == backlog:
		q.closed = true
	default:
		q.items = append(q.items, item)
	}
	return q.dueRound()
}

func (q *Queue[T]) close() {
	q.mu.Lock()
	defer q.mu.Unlock()
	q.closed = true
	start(q.dueRound())
}

func (q *Queue[T]) whenReady(waiter func()) {
	q.mu.Lock()
	defer q.mu.Unlock()
	q.waiter = waiter
	start(q.dueRound())
}

// dueRound hands out the waiter if it has something to do, and otherwise returns nil. The caller must hold q.mu.
func (q *Queue[T]) dueRound() (round func()) {
	if len(q.items) > 0 || q.closed {
		round, q.waiter = q.waiter, nil
	}
	return round
}

func start(round func()) {
	if round != nil {
		go round()
	}
}

func (q *Queue[T]) state() (waiting int, closed bool) {
	q.mu.Lock()
	defer q.mu.Unlock()
	return len(q.items), q.closed
}

func (q *Queue[T]) pop() T {
	q.mu.Lock()
	defer q.mu.Unlock()
	item := q.items[0]
	if q.items = q.items[1:]; len(q.items) == 0 {
		q.items = nil
	}
	return item
}
