// Package fallback counts and logs the errors after which Feedline carries on in another way, for example by
// reading from SQL instead of Redis, or by dropping a live event.
package fallback

import (
	"context"
	"errors"
	"log/slog"
	"sync"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"
)

// logEvery is how often one step's failures are logged. The others are only counted.
const logEvery = 10 * time.Second

// Report counts and logs the failure of a step. step must be a constant, because it labels a metric. Report
// ignores a nil error. It also ignores any error once ctx is canceled, because then the client has hung up or the
// process is stopping.
type Report func(ctx context.Context, step string, err error)

type history struct {
	loggedAt time.Time
	unlogged int
}

// New returns a Report. With a nil registry it only logs.
func New(log *slog.Logger, registry prometheus.Registerer) Report {
	total := promauto.With(registry).NewCounterVec(prometheus.CounterOpts{
		Namespace: "feedline", Name: "handled_errors_total", Help: "Errors that were handled by falling back, by the step that failed.",
	}, []string{"step"})
	var mu sync.Mutex
	steps := map[string]history{}

	return func(ctx context.Context, step string, err error) {
		if err == nil || errors.Is(ctx.Err(), context.Canceled) {
			return
		}
		total.WithLabelValues(step).Inc()
		mu.Lock()
		defer mu.Unlock()
		last := steps[step]
		if last.unlogged++; time.Since(last.loggedAt) < logEvery {
			steps[step] = last
			return
		}
		steps[step] = history{loggedAt: time.Now()}
		log.WarnContext(ctx, "going on after an error", "step", step, "times", last.unlogged, "error", err)
	}
}
