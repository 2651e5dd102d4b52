package cli

import (
	"context"
	"net/http"
	"net/http/pprof"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promhttp"
)

type metricsFlags struct {
	MetricsAddr string `name:"metrics-addr" env:"FEEDLINE_METRICS_ADDR" placeholder:"HOST:PORT" help:"Serve Prometheus metrics at /metrics, and Go's profiles at /debug/pprof/, on this address. Keep it private."`
}

// withMetrics is withApp, with the app's metrics on their own address while fn runs.
func (m metricsFlags) withMetrics(ctx context.Context, e *env, fn func(*App) error) error {
	if m.MetricsAddr == "" {
		return e.withApp(ctx, fn)
	}
	ln, err := listen(ctx, m.MetricsAddr, "FEEDLINE_METRICS_ADDR")
	if err != nil {
		return err
	}
	defer ln.Close()
	return e.withApp(ctx, func(app *App) error {
		app.Metrics.MustRegister(collectors.NewGoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}), health{app})
		mux := http.NewServeMux()
		mux.Handle("GET /metrics", promhttp.HandlerFor(app.Metrics, promhttp.HandlerOpts{}))
		mux.HandleFunc("GET /debug/pprof/", pprof.Index)
		mux.HandleFunc("GET /debug/pprof/profile", pprof.Profile)
		server := &http.Server{Handler: mux, ReadHeaderTimeout: 10 * time.Second}
		defer server.Close()
		go func() { _ = server.Serve(ln) }()
		return fn(app)
	})
}

// health is the metrics that are measured at each scrape.
type health struct{ app *App }

func (h health) Describe(ch chan<- *prometheus.Desc) { prometheus.DescribeByCollect(h, ch) }

func (h health) Collect(ch chan<- prometheus.Metric) {
	gauge := func(name, help string, value float64) {
		ch <- prometheus.MustNewConstMetric(prometheus.NewDesc("feedline_"+name, help, nil, nil), prometheus.GaugeValue, value)
	}
	up := map[bool]float64{true: 1}
	count, age, err := h.app.Store.Backlog(context.Background())
	gauge("postgres_up", "Whether PostgreSQL answers.", up[err == nil])
	gauge("redis_up", "Whether Redis is in use.", up[h.app.Windows.Up()])
	gauge("undelivered_posts", "Posts whose fan-out has not ended.", float64(count))
	gauge("fanout_lag_seconds", "The longest that a post has been waiting for its fan-out to end.", float64(age)/1000)
}
