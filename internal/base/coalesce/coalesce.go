// Package coalesce lets concurrent callers share one round trip to a server.
package coalesce

import (
	"context"
	"fmt"
	"runtime"
	"runtime/debug"
	"sync"
	"time"

	"github.com/feedline/feedline/internal/base/tracing"
)

// Func returns the values of some keys. The map is shared with other callers, so it may hold their keys too, and
// must not be changed.
type Func[K comparable, V any] func(ctx context.Context, keys ...K) (map[K]V, error)

type reader[K comparable, V any] struct {
	fetch func(context.Context, []K) (map[K]V, error)
	pause time.Duration

	mu      sync.Mutex
	next    *round[K, V]
	running bool
}

type round[K comparable, V any] struct {
	keys   []K
	span   tracing.Span // of all the callers
	done   chan struct{}
	values map[K]V
	err    error
}

// New returns a Func that runs one fetch at a time, with the keys of all the callers who are waiting. A caller
// never joins a fetch that has already started, so its answer is as fresh as if it had fetched alone. fetch gets
// no caller's context but for their traces, so it must set its own time-out. It may be given a key twice.
func New[K comparable, V any](fetch func(context.Context, []K) (map[K]V, error)) Func[K, V] {
	return (&reader[K, V]{fetch: fetch}).get
}

// Paced is New with a pause after each fetch, so that more callers share the next. It suits work that can wait.
func Paced[K comparable, V any](pause time.Duration, fetch func(context.Context, []K) (map[K]V, error)) Func[K, V] {
	return (&reader[K, V]{fetch: fetch, pause: pause}).get
}

// Step returns a function whose concurrent callers share runs of step, on the same terms as with New.
func Step(step func(context.Context) error) func(context.Context) error {
	shared := New(func(ctx context.Context, _ []struct{}) (map[struct{}]struct{}, error) { return nil, step(ctx) })
	return func(ctx context.Context) error {
		_, err := shared(ctx)
		return err
	}
}

func (s *reader[K, V]) get(ctx context.Context, keys ...K) (map[K]V, error) {
	span := tracing.From(ctx)
	s.mu.Lock()
	if s.next == nil {
		s.next = &round[K, V]{done: make(chan struct{})}
	}
	r := s.next
	r.keys, r.span = append(r.keys, keys...), r.span.Join(span)
	if !s.running {
		s.running = true
		go s.run()
	}
	s.mu.Unlock()

	select {
	case <-r.done:
		return r.values, r.err
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}

func (s *reader[K, V]) run() {
	for {
		runtime.Gosched() // Requests that are ready to run join this round. With none it costs nothing.
		s.mu.Lock()
		r := s.next
		s.next, s.running = nil, r != nil
		s.mu.Unlock()
		if r == nil {
			return
		}
		s.serve(r)
		time.Sleep(s.pause)
	}
}

func (s *reader[K, V]) serve(r *round[K, V]) {
	defer close(r.done)
	defer func() {
		if p := recover(); p != nil {
			r.err = fmt.Errorf("panic in a shared read: %v\n%s", p, debug.Stack())
		}
	}()
	r.values, r.err = s.fetch(r.span.Into(context.Background()), r.keys)
}
