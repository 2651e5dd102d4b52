package load

import (
	"context"
	"slices"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"
)

// Result says how much work was done in one run, and how long it took.
type Result struct {
	Count     int
	Elapsed   time.Duration // zero if the work was paced, and so has no rate
	Latencies []time.Duration
}

// Add counts one operation.
func (r *Result) Add(latency time.Duration) {
	r.Count++
	r.Latencies = append(r.Latencies, latency)
}

// Load is some clients that go round one list of requests. Each sends the next request as soon as it has a reply.
type Load struct {
	Addr     string
	Clients  int
	Requests []Request

	sent atomic.Int64 // a run goes on where the last one stopped
}

// For sends requests for a time.
func (l *Load) For(ctx context.Context, d time.Duration) (Result, error) {
	end := time.Now().Add(d)
	return l.run(ctx, func() bool { return time.Now().Before(end) })
}

// Once sends each request once.
func (l *Load) Once(ctx context.Context) (Result, error) {
	var taken atomic.Int64
	return l.run(ctx, func() bool { return taken.Add(1) <= int64(len(l.Requests)) })
}

func (l *Load) run(ctx context.Context, more func() bool) (Result, error) {
	latencies := make([][]time.Duration, l.Clients)
	group, ctx := errgroup.WithContext(ctx)
	start := time.Now()
	for i := range latencies {
		group.Go(func() error {
			client, err := Dial(l.Addr)
			if err != nil {
				return err
			}
			defer client.Close()
			for ctx.Err() == nil && more() {
				_, took, err := client.Do(l.Requests[(l.sent.Add(1)-1)%int64(len(l.Requests))])
				if err != nil {
					return err
				}
				latencies[i] = append(latencies[i], took)
			}
			return ctx.Err()
		})
	}
	err := group.Wait()
	elapsed, all := time.Since(start), slices.Concat(latencies...)
	return Result{len(all), elapsed, all}, err
}
