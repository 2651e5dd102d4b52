// Package pace lets a process's background loops slow down while the process has nothing to do.
//
// A process is busy for a few seconds after each request, write or job, and idle after that.
package pace

import (
	"context"
	"sync"
	"sync/atomic"
	"time"
)

// busyFor is how long a process stays busy after Wake.
const busyFor = 3 * time.Second

// Pace knows whether one process is busy. It is safe for concurrent use.
type Pace struct {
	start     time.Time
	busyUntil atomic.Int64 // as the time since start

	mu    sync.Mutex
	woken chan struct{} // closed and replaced whenever busyUntil moves
}

// New returns the Pace of a process that has just become busy.
func New() *Pace {
	p := &Pace{start: time.Now(), woken: make(chan struct{})}
	p.Wake()
	return p
}

// Wake makes the process busy. It is cheap enough to call for every request.
func (p *Pace) Wake() { p.StayBusy(busyFor) }

// StayBusy keeps the process busy for at least d.
func (p *Pace) StayBusy(d time.Duration) {
	until := int64(time.Since(p.start) + d)
	if until <= p.busyUntil.Load() {
		return
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	// The extra second lets most calls return above, without the lock.
	p.busyUntil.Store(max(p.busyUntil.Load(), until+int64(time.Second)))
	close(p.woken)
	p.woken = make(chan struct{})
}

// Busy reports whether the process is busy.
func (p *Pace) Busy() bool { return int64(time.Since(p.start)) < p.busyUntil.Load() }

// Wait is the pause between two rounds of a loop. It lasts whenBusy in a busy process. In an idle one it
// lasts whenIdle, or until the process wakes. It reports whether ctx is still alive.
func (p *Pace) Wait(ctx context.Context, whenBusy, whenIdle time.Duration) bool {
	if !Sleep(ctx, whenBusy) {
		return false
	}
	p.mu.Lock()
	woken := p.woken
	p.mu.Unlock()
	if p.Busy() {
		return true
	}
	select {
	case <-woken:
	case <-time.After(whenIdle - whenBusy):
	case <-ctx.Done():
	}
	return ctx.Err() == nil
}

// Sleep lets d pass, and reports whether ctx is still alive.
func Sleep(ctx context.Context, d time.Duration) bool {
	select {
	case <-time.After(d):
		return true
	case <-ctx.Done():
		return false
	}
}

// Nudge wakes the loop that receives from a channel with a buffer of one. It never blocks: nudges that
// come before the loop has looked count as one.
func Nudge(loop chan<- struct{}) {
	select {
	case loop <- struct{}{}:
	default:
	}
}

// Hourly calls step until it reports that there is no more to do, and so again each hour, until ctx ends.
func Hourly(ctx context.Context, step func() (more bool)) {
	for ctx.Err() == nil {
		if !step() {
			Sleep(ctx, time.Hour)
		}
	}
}
