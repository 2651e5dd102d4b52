package httpapi

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/vektah/gqlparser/v2/gqlerror"

	"github.com/feedline/feedline/internal/api/httpapi/budget"
	"github.com/feedline/feedline/internal/api/query"
	"github.com/feedline/feedline/internal/social"
)

// metrics takes its labels from the schema and from the code, never from a client.
type metrics struct {
	requests      *prometheus.CounterVec
	duration      *prometheus.HistogramVec
	subscriptions prometheus.Gauge
	mutations     prometheus.Gauge
}

func newMetrics(registry prometheus.Registerer, replies *budget.Budget) (*metrics, error) {
	m := &metrics{
		requests: prometheus.NewCounterVec(prometheus.CounterOpts{
			Name: "feedline_requests_total",
			Help: "GraphQL operations, by transport, root field and error code (OK for none).",
		}, []string{"transport", "field", "code"}),
		duration: prometheus.NewHistogramVec(prometheus.HistogramOpts{
			Name:    "feedline_request_duration_seconds",
			Help:    "Time to answer a GraphQL operation, or to start a subscription, by root field.",
			Buckets: []float64{.0005, .001, .0025, .005, .01, .025, .05, .1, .25, .5, 1, 2.5, 10},
		}, []string{"field"}),
		subscriptions: prometheus.NewGauge(prometheus.GaugeOpts{
			Name: "feedline_open_subscriptions",
			Help: "Subscriptions open on this process.",
		}),
		mutations: prometheus.NewGauge(prometheus.GaugeOpts{
			Name: "feedline_running_mutations",
			Help: "Requests with a mutation that are running on this process, or waiting for a row.",
		}),
	}
	replyBytes := prometheus.NewGaugeFunc(prometheus.GaugeOpts{
		Name: "feedline_reply_bytes",
		Help: "Memory held by large replies that their clients have not yet taken.",
	}, func() float64 { return float64(replies.Used()) })
	for _, collector := range []prometheus.Collector{m.requests, m.duration, m.subscriptions, m.mutations, replyBytes} {
		if err := registry.Register(collector); err != nil {
			return nil, fmt.Errorf("register metrics: %w", err)
		}
	}
	return m, nil
}

// record counts and logs one operation. op is nil if the request never became one.
func (s *Server) record(ctx context.Context, c *call, op *query.Operation, errs gqlerror.List) {
	code, field := "OK", fieldLabel(op)
	if worst := worstError(errs); worst != nil {
		code = string(codeOf(worst))
	}
	s.metrics.requests.WithLabelValues(c.transport, field, code).Inc()
	s.metrics.duration.WithLabelValues(field).Observe(time.Since(c.started).Seconds())
	s.log(ctx, "request", c, op, errs)
}

// log leaves out the query, the variables and the messages of a client's mistakes, any of which can
// hold a password. It also ties an internal error to its line.
func (s *Server) log(ctx context.Context, message string, c *call, op *query.Operation, errs gqlerror.List) {
	level, worst := slog.LevelDebug, worstError(errs)
	if worst != nil {
		level = levelOf(worst)
	}
	for _, err := range errs {
		if codeOf(err) == social.CodeInternal {
			err.Extensions["requestId"] = c.requestID
		}
	}
	if !s.deps.Log.Enabled(ctx, level) {
		return
	}
	attrs := []slog.Attr{
		slog.String("request_id", c.requestID),
		slog.String("transport", c.transport),
		slog.String("field", fieldLabel(op)),
		slog.String("address", c.address.String()),
		slog.Duration("duration", time.Since(c.started)),
	}
	if op != nil && op.Operation.Name != "" {
		attrs = append(attrs, slog.String("operation", op.Operation.Name))
	}
	if c.caller.UserID != 0 {
		attrs = append(attrs, slog.String("user", social.Ref{Kind: social.KindUser, ID: c.caller.UserID}.String()))
	}
	if worst != nil {
		attrs = append(attrs, slog.String("code", string(codeOf(worst))))
	}
	if level >= slog.LevelWarn {
		attrs = append(attrs, slog.String("error", cmp.Or[error](worst.Err, worst).Error()))
	}
	s.deps.Log.LogAttrs(ctx, level, message, attrs...)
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
	switch code := codeOf(err); {
	case code == social.CodeInternal:
		return slog.LevelError
	case code == query.CodePersistedQueryNotFound, errors.Is(err.Err, context.Canceled):
		return slog.LevelDebug // a step of the protocol, and a client that has left
	case code == social.CodeUnavailable:
		return slog.LevelWarn
	}
	return slog.LevelInfo
}
