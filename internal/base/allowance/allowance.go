// Package allowance carries, in a context, how much of the database's connections and of the process's
// memory one request may use. The API sets it, and the store asks before it takes either. Work that
// belongs to no request, such as a job, has no allowance and is never held back.
package allowance

import (
	"context"
	"sync"
)

// Memory is where a request reserves room for the rows that it loads.
type Memory interface {
	// Reserve waits until there is room for this many more bytes, or fails.
	Reserve(ctx context.Context, bytes int64) error
}

type allowance struct {
	memory Memory

	makeReads sync.Once
	reads     chan struct{} // has an element for each read that is running
}

type key struct{}

// With returns a context for one request, or one subscription.
func With(ctx context.Context, memory Memory) context.Context {
	return context.WithValue(ctx, key{}, &allowance{memory: memory})
}

// Shared returns a context for work that one request starts and others wait for too. It has no allowance,
// and does not end when that request does.
func Shared(ctx context.Context) context.Context {
	return context.WithValue(context.WithoutCancel(ctx), key{}, nil)
}

// ReserveMemory waits until the request has room for this many more bytes.
func ReserveMemory(ctx context.Context, bytes int) error {
	if a, ok := ctx.Value(key{}).(*allowance); ok {
		return a.memory.Reserve(ctx, int64(bytes))
	}
	return nil
}

// StartRead waits until the request has fewer than maxReads reads running, and counts one more until
// done is called. Every call must pass the same maxReads.
func StartRead(ctx context.Context, maxReads int) (done func(), err error) {
	a, ok := ctx.Value(key{}).(*allowance)
	if !ok {
		return func() {}, nil
	}
	a.makeReads.Do(func() { a.reads = make(chan struct{}, maxReads) })
	select {
	case a.reads <- struct{}{}:
		return func() { <-a.reads }, nil
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}
