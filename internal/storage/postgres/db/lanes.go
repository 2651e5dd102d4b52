package db

import (
	"context"
	"sync/atomic"
	"time"
)

// A transaction that waits for a lock keeps its connection, so a few writes to one held row would
// take them all. Every try therefore has a lock_timeout, its patience. A write that runs out of it rolls
// back and queues, without a connection, for the next lane, which has only a few places. Nothing
// here knows which row is meant, so it holds for every write and every kind of lock.
const (
	firstLane = iota // every write; it may use the whole pool
	busyLane         // met a lock once, which is mostly a row that many write to
	heldLane         // met one again, and takes turns here until it is free
	laneCount
)

const (
	minPatience = 3 * time.Millisecond
	// maxPatience also bounds how long a waiting write keeps others from the rows that it has locked.
	maxPatience = 250 * time.Millisecond
	// hurryFor is how long after the last sign of a held row the lanes keep their tries short.
	hurryFor = 2 * maxPatience
)

// lanes decides when each try of a write runs, and with what patience.
type lanes struct {
	all    [laneCount]lane
	heldAt atomic.Pointer[time.Time]
}

// lane lets a number of tries run at a time, in the order of their coming.
type lane struct {
	places chan struct{}
	round  time.Duration // in which all its writes should get a turn, even if each waits for a lock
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
func (ls *lanes) run(ctx context.Context, number int, try func(patience time.Duration) error) error {
	l := &ls.all[number]
	l.writes.Add(1)
	defer l.writes.Add(-1)
	select {
	case l.places <- struct{}{}:
		defer func() { <-l.places }()
	case <-ctx.Done():
		return ctx.Err()
	}
	patience := ls.patience(l)
	err := try(patience)
	if HasCode(err, CodeLockTimeout) && (number == heldLane || number == busyLane && patience == maxPatience) {
		ls.heldAt.Store(new(time.Now()))
	}
	return err
}

// patience is the shorter the more writes are queued, but only while a row is held. At a row that is
// merely busy, giving up a place in PostgreSQL's queue would be work wasted.
func (ls *lanes) patience(l *lane) time.Duration {
	if at := ls.heldAt.Load(); at == nil || time.Since(*at) > hurryFor {
		return maxPatience
	}
	share := l.round * time.Duration(cap(l.places)) / time.Duration(l.writes.Load())
	return min(max(share, minPatience), maxPatience)
}

// held returns the number of writes that wait for held rows.
func (ls *lanes) held() int64 { return ls.all[heldLane].writes.Load() }
