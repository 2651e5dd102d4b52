package operation

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"
	"github.com/vektah/gqlparser/v2/gqlerror"

	"github.com/feedline/feedline/internal/api/limit"
	"github.com/feedline/feedline/internal/api/query"
	"github.com/feedline/feedline/internal/social"
)

// metrics are labelled only with names from the schema and the code, so a client cannot add series.
type metrics struct {
	requests      *prometheus.CounterVec
	duration      *prometheus.HistogramVec
	subscriptions prometheus.Gauge
	mutations     prometheus.Gauge
}

func newMetrics(registry prometheus.Registerer, limits *limit.Limits) *metrics {
	register := promauto.With(registry)
	register.NewGaugeFunc(prometheus.GaugeOpts{
		Name: "feedline_reply_bytes",
		Help: "Memory held by large replies that their clients have not yet taken.",
	}, func() float64 { return float64(limits.Replies.Used()) })
	register.NewGaugeFunc(prometheus.GaugeOpts{
		Name: "feedline_loaded_post_bytes",
		Help: "Memory held by the posts that large running requests have loaded.",
	}, func() float64 { return float64(limits.Posts.Used()) })
	return &metrics{
		requests: register.NewCounterVec(prometheus.CounterOpts{
			Name: "feedline_requests_total",
			Help: "GraphQL operations, by transport, root field and error code (OK for none).",
		}, []string{"transport", "field", "code"}),
		duration: register.NewHistogramVec(prometheus.HistogramOpts{
			Name:    "feedline_request_duration_seconds",
			Help:    "Time to answer a GraphQL operation, or to start a subscription, by root field.",
			Buckets: []float64{.0005, .001, .0025, .005, .01, .025, .05, .1, .25, .5, 1, 2.5, 10},
		}, []string{"field"}),
		subscriptions: register.NewGauge(prometheus.GaugeOpts{
			Name: "feedline_open_subscriptions",
			Help: "Subscriptions open on this process.",
		}),
		mutations: register.NewGauge(prometheus.GaugeOpts{
			Name: "feedline_running_mutations",
			Help: "Requests with a mutation that are running on this process, or waiting for a row.",
		}),
	}
}

// record counts, traces and logs one operation. op is nil if the request was refused before it was parsed.
func (r *Runner) record(ctx context.Context, c *Call, op *query.Operation, errs gqlerror.List) {
	code, field := "OK", fieldLabel(op)
	if worst := worstError(errs); worst != nil {
		code = string(CodeOf(worst))
	}
	r.metrics.requests.WithLabelValues(c.Transport, field, code).Inc()
	r.metrics.duration.WithLabelValues(field).Observe(time.Since(c.started).Seconds())
	describeCall(c, op, errs)
	r.log(ctx, "request", c, op, errs)
}

// log writes one line about an operation. It leaves out the query, the variables and the messages about
// a client's mistakes, because any of them can hold a password. It also adds the request's id to each
// internal error, so that the operator can find the line.
func (r *Runner) log(ctx context.Context, message string, c *Call, op *query.Operation, errs gqlerror.List) {
	level, worst := slog.LevelDebug, worstError(errs)
	if worst != nil {
		level = levelOf(worst)
	}
	for _, err := range errs {
		if CodeOf(err) == social.CodeInternal {
			err.Extensions["requestId"] = c.RequestID
		}
	}
	if !r.Log.Enabled(ctx, level) {
		return
	}
	attrs := []slog.Attr{
		slog.String("request_id", c.RequestID),
		slog.String("transport", c.Transport),
		slog.String("field", fieldLabel(op)),
		slog.String("address", c.Address.String()),
		slog.Duration("duration", time.Since(c.started)),
	}
	if op != nil && op.Operation.Name != "" {
		attrs = append(attrs, slog.String("operation", op.Operation.Name))
	}
	if c.Caller.UserID != 0 {
		attrs = append(attrs, slog.String("user", social.Ref{Kind: social.KindUser, ID: c.Caller.UserID}.String()))
	}
	if worst != nil {
		attrs = append(attrs, slog.String("code", string(CodeOf(worst))))
	}
	if level >= slog.LevelWarn {
		attrs = append(attrs, slog.String("error", cmp.Or[error](worst.Err, worst).Error()))
	}
	r.Log.LogAttrs(ctx, level, message, attrs...)
}

func fieldLabel(op *query.Operation) string {
	switch {
	case op == nil || len(op.RootFields) == 0:
		return "none"
	case len(op.RootFields) > 1:
		return "several"
	}
	return op.RootFields[0].Name
}

func worstError(errs gqlerror.List) *gqlerror.Error {
	var worst *gqlerror.Error
	for _, err := range errs {
		if worst == nil || levelOf(err) > levelOf(worst) {
			worst = err
		}
	}
	return worst
}

func levelOf(err *gqlerror.Error) slog.Level {
	switch code := CodeOf(err); {
	case code == social.CodeInternal:
		return slog.LevelError
	case code == query.CodePersistedQueryNotFound, errors.Is(err.Err, context.Canceled):
		return slog.LevelDebug // The first is a normal step of a protocol, and the second a client that has left.
	case code == social.CodeUnavailable:
		return slog.LevelWarn
	}
	return slog.LevelInfo
}
