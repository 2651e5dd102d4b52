// Package fallback accounts for errors that are handled by doing without: reading from SQL instead
// of Redis, say, or dropping a live event.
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

// Report counts and logs the failure of a step, which is named by a constant. It ignores a nil error,
// and one that comes after ctx was canceled: then the caller has hung up, or the process is stopping.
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
