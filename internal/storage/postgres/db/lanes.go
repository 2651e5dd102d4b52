package db

import (
	"context"
	"sync/atomic"
	"time"
)

// A transaction that waits for a lock keeps its connection, so a few writes to one locked row could take
// all the connections. To prevent that, each try of a write has a lock_timeout. A write whose try times out
// rolls back, gives up its connection, and moves on to the next lane. A lane is a queue that lets a fixed
// number of tries run at a time, and the later lanes let only a few.
//
// Nothing here knows which row a write waits for, so this works for every write and every kind of lock.
const (
	firstLane = iota // Every write starts here, and may use any connection of the pool.
	busyLane         // The write has timed out once, most likely at a row that many others write to.
	heldLane         // It has timed out again, so some transaction holds the row. It stays here until that ends.
	laneCount
)

const (
	minLockTimeout = 3 * time.Millisecond
	// maxLockTimeout also bounds how long a waiting write keeps others from the rows that it has locked.
	maxLockTimeout = 250 * time.Millisecond
	// shortTriesFor is how long the lanes keep their tries short after a write has met a held row.
	shortTriesFor = 2 * maxLockTimeout
)

// lanes decides when each try of a write runs, and with what lock_timeout.
type lanes struct {
	all    [laneCount]lane
	heldAt atomic.Pointer[time.Time] // when a write last met a held row
}

// lane lets a number of tries run at a time, in the order in which they came.
type lane struct {
	places chan struct{}
	round  time.Duration // the time in which all its writes should get a turn, even if each waits for a lock
	writes atomic.Int64  // running or queued
}

func newLanes(connections int) *lanes {
	few := max(connections/5, 1)
	return &lanes{all: [laneCount]lane{
		firstLane: {places: make(chan struct{}, connections), round: 100 * time.Millisecond},
		busyLane:  {places: make(chan struct{}, few), round: 500 * time.Millisecond},
		heldLane:  {places: make(chan struct{}, few), round: 2 * time.Second},
	}}
}

// run waits for a place in a lane, and calls try.
func (ls *lanes) run(ctx context.Context, number int, try func(lockTimeout time.Duration) error) error {
	l := &ls.all[number]
	l.writes.Add(1)
	defer l.writes.Add(-1)
	select {
	case l.places <- struct{}{}:
		defer func() { <-l.places }()
	case <-ctx.Done():
		return ctx.Err()
	}
	lockTimeout := ls.lockTimeout(l)
	err := try(lockTimeout)
	if HasCode(err, CodeLockTimeout) && (number == heldLane || number == busyLane && lockTimeout == maxLockTimeout) {
		ls.heldAt.Store(new(time.Now()))
	}
	return err
}

// lockTimeout returns how long the next try may wait. While a row is held, a longer queue means shorter
// tries, so that every write gets a turn. Otherwise a try waits the longest time, because at a row that is
// merely busy it would only lose its place in PostgreSQL's queue.
func (ls *lanes) lockTimeout(l *lane) time.Duration {
	if at := ls.heldAt.Load(); at == nil || time.Since(*at) > shortTriesFor {
		return maxLockTimeout
	}
	share := l.round * time.Duration(cap(l.places)) / time.Duration(l.writes.Load())
	return min(max(share, minLockTimeout), maxLockTimeout)
}

// held returns the number of writes that wait for held rows.
func (ls *lanes) held() int64 { return ls.all[heldLane].writes.Load() }
