package live

import (
	"slices"
	"sync"
	"time"

	"github.com/feedline/feedline/internal/social"
)

// backlog is how far a subscriber may fall behind before it is dropped.
const backlog = 1024

// Queue holds the ids that one subscriber has yet to take. While it is empty, which is nearly always,
// it has no buffer and no goroutine.
type Queue struct {
	// gather, if set, is the pause after each round of ids. An id that is waiting is not added again.
	gather time.Duration

	mu     sync.Mutex
	ids    []social.ID
	closed bool
	waiter func() // runs once there is an id, or the queue closes
}

// Consume returns at once, and calls take with each id in turn. It calls done when take returns false,
// or when the queue is closed and empty. Call it once.
func (q *Queue) Consume(take func(social.ID) bool, done func()) {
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

// offer adds an id, or closes the queue if it is full.
func (q *Queue) offer(id social.ID) {
	q.mu.Lock()
	defer q.mu.Unlock()
	switch {
	case q.closed, q.gather > 0 && slices.Contains(q.ids, id):
	case len(q.ids) == backlog:
		q.closed = true
	default:
		q.ids = append(q.ids, id)
	}
	q.wake()
}

func (q *Queue) close() {
	q.mu.Lock()
	defer q.mu.Unlock()
	q.closed = true
	q.wake()
}

func (q *Queue) whenReady(waiter func()) {
	q.mu.Lock()
	defer q.mu.Unlock()
	q.waiter = waiter
	q.wake()
}

// wake needs q.mu.
func (q *Queue) wake() {
	if q.waiter != nil && (len(q.ids) > 0 || q.closed) {
		go q.waiter()
		q.waiter = nil
	}
}

func (q *Queue) state() (waiting int, closed bool) {
	q.mu.Lock()
	defer q.mu.Unlock()
	return len(q.ids), q.closed
}

func (q *Queue) pop() social.ID {
	q.mu.Lock()
	defer q.mu.Unlock()
	id := q.ids[0]
	if q.ids = q.ids[1:]; len(q.ids) == 0 {
		q.ids = nil
	}
	return id
}
