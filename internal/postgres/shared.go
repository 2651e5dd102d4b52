package postgres

import (
	"context"
	"fmt"
	"sync"
)

// sharedRead lets concurrent callers share one statement. Each waits for the next one to start, not
// for one under way, so its answer is as fresh as that of a statement of its own.
type sharedRead[K comparable, V any] struct {
	fetch func(context.Context, []K) (map[K]V, error)

	mu      sync.Mutex
	next    *round[K, V]
	running bool
}

type round[K comparable, V any] struct {
	keys   []K
	done   chan struct{}
	values map[K]V
	err    error
}

// get gives a map with the values of keys, and of other callers' keys. It must not be changed.
func (s *sharedRead[K, V]) get(ctx context.Context, keys ...K) (map[K]V, error) {
	s.mu.Lock()
	if s.next == nil {
		s.next = &round[K, V]{done: make(chan struct{})}
	}
	r := s.next
	r.keys = append(r.keys, keys...)
	if !s.running {
		s.running = true
		go s.run() //nolint:contextcheck // The statement belongs to no one caller.
	}
	s.mu.Unlock()

	select {
	case <-r.done:
		return r.values, r.err
	case <-ctx.Done():
		return nil, translate(ctx.Err())
	}
}

func (s *sharedRead[K, V]) run() {
	for {
		s.mu.Lock()
		r := s.next
		s.next, s.running = nil, r != nil
		s.mu.Unlock()
		if r == nil {
			return
		}
		s.serve(r)
	}
}

func (s *sharedRead[K, V]) serve(r *round[K, V]) {
	defer close(r.done)
	defer func() {
		if p := recover(); p != nil {
			r.err = fmt.Errorf("panic in a shared read: %v", p)
		}
	}()
	r.values, r.err = s.fetch(context.Background(), r.keys)
}
