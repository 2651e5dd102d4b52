package db

import (
	"context"
	"sync/atomic"
	"time"
)

// A transaction that waits for a lock keeps its connection, so a few writes to one locked row could take
// all the connections. To prevent that, each try of a write has a lock_timeout. A write whose try times out
// rolls back, gives up its connection, and moves on to the next queue. Each queue lets a fixed
// number of tries run at a time, and the later queues let only a few.
//
// Nothing here knows which row a write waits for, so this works for every write and every kind of lock.
const (
	firstQueue = iota // Every write starts here, and may use any connection of the pool.
	busyQueue         // The write has timed out once, most likely at a row that many others write to.
	heldQueue         // It has timed out again, so some transaction holds the row. It stays here until that ends.
	queueCount
)

const (
	minLockTimeout = 3 * time.Millisecond
	// maxLockTimeout also bounds how long a waiting write keeps others from the rows that it has locked.
	maxLockTimeout = 250 * time.Millisecond
	// shortTriesFor is how long the queues keep their tries short after a write has met a held row.
	shortTriesFor = 2 * maxLockTimeout
)

// queues decides when each try of a write runs, and with what lock_timeout.
type queues struct {
	all    [queueCount]queue
	heldAt atomic.Pointer[time.Time] // when a write last met a held row
}

// queue lets a number of tries run at a time, in the order in which they came.
type queue struct {
	places chan struct{}
	round  time.Duration // the time in which all its writes should get a turn, even if each waits for a lock
	writes atomic.Int64  // running or queued
}

func newQueues(connections int) *queues {
	few := max(connections/5, 1)
	return &queues{all: [queueCount]queue{
		firstQueue: {places: make(chan struct{}, connections), round: 100 * time.Millisecond},
		busyQueue:  {places: make(chan struct{}, few), round: 500 * time.Millisecond},
		heldQueue:  {places: make(chan struct{}, few), round: 2 * time.Second},
	}}
}

// run waits for a place in a queue, and calls try.
func (qs *queues) run(ctx context.Context, number int, try func(lockTimeout time.Duration) error) error {
	q := &qs.all[number]
	q.writes.Add(1)
	defer q.writes.Add(-1)
	select {
	case q.places <- struct{}{}:
		defer func() { <-q.places }()
	case <-ctx.Done():
		return ctx.Err()
	}
	lockTimeout := qs.lockTimeout(q)
	err := try(lockTimeout)
	if HasCode(err, CodeLockTimeout) && (number == heldQueue || number == busyQueue && lockTimeout == maxLockTimeout) {
		qs.heldAt.Store(new(time.Now()))
	}
	return err
}

// lockTimeout returns how long the next try may wait. While a row is held, a longer queue means shorter
// tries, so that every write gets a turn. Otherwise a try waits the longest time, because at a row that is
// merely busy it would only lose its place among those that wait for the row in PostgreSQL.
func (qs *queues) lockTimeout(q *queue) time.Duration {
	if at := qs.heldAt.Load(); at == nil || time.Since(*at) > shortTriesFor {
		return maxLockTimeout
	}
	share := q.round * time.Duration(cap(q.places)) / time.Duration(q.writes.Load())
	return min(max(share, minLockTimeout), maxLockTimeout)
}

// held returns the number of writes that wait for held rows.
func (qs *queues) held() int64 { return qs.all[heldQueue].writes.Load() }
