package events

import (
	"context"

	"github.com/prometheus/client_golang/prometheus"

	"github.com/feedline/feedline/internal/storage/postgres/eventlog"
)

// The results of an attempt to post a webhook.
const (
	delivered  = "delivered"
	refused    = "refused" // any status but 2xx
	unanswered = "unanswered"
)

// metrics are those of webhooks. The backlog is read afresh at each scrape.
type metrics struct {
	store                   *eventlog.Log
	attempts                *prometheus.CounterVec
	waiting, lag, abandoned *prometheus.Desc
}

func newMetrics(store *eventlog.Log) *metrics {
	m := &metrics{
		store: store,
		attempts: prometheus.NewCounterVec(prometheus.CounterOpts{
			Name: "feedline_webhook_attempts_total", Help: "Attempts to post a webhook, by their result.",
		}, []string{"result"}),
		waiting:   prometheus.NewDesc("feedline_webhook_backlog", "Events that the endpoint has yet to accept.", nil, nil),
		lag:       prometheus.NewDesc("feedline_webhook_lag_seconds", "The age of the oldest queued webhook.", nil, nil),
		abandoned: prometheus.NewDesc("feedline_webhooks_abandoned", "Webhooks whose retries ran out in the last seven days.", nil, nil),
	}
	for _, result := range []string{delivered, refused, unanswered} {
		m.attempts.WithLabelValues(result)
	}
	return m
}

func (m *metrics) Describe(ch chan<- *prometheus.Desc) {
	m.attempts.Describe(ch)
	ch <- m.waiting
	ch <- m.lag
	ch <- m.abandoned
}

func (m *metrics) Collect(ch chan<- prometheus.Metric) {
	m.attempts.Collect(ch)
	backlog, err := m.store.WebhookBacklog(context.Background())
	if err != nil {
		return // feedline_postgres_up says why.
	}
	ch <- prometheus.MustNewConstMetric(m.waiting, prometheus.GaugeValue, float64(backlog.Waiting))
	ch <- prometheus.MustNewConstMetric(m.lag, prometheus.GaugeValue, float64(backlog.OldestAge)/1000)
	ch <- prometheus.MustNewConstMetric(m.abandoned, prometheus.GaugeValue, float64(backlog.Abandoned))
}
