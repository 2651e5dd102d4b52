// Package events tells the application's backend what has happened: in a log to poll, and by webhooks.
//
// A write records its event with postgres.Tx.Record. The event gets its number after the commit, so a
// reader that goes by numbers misses none that commits late, and waits for no open transaction.
package events

import (
	"context"
	"time"

	"github.com/prometheus/client_golang/prometheus"

	"github.com/feedline/feedline/internal/base/fallback"
	"github.com/feedline/feedline/internal/base/pace"
	"github.com/feedline/feedline/internal/storage/postgres/eventlog"
)

const (
	// How often a process asks whether there is work. A write on any process makes this one busy.
	lookWhenBusy = 500 * time.Millisecond
	lookWhenIdle = 15 * time.Second
	// keepUnqueued keeps a short retention from deleting events while no process sends webhooks.
	keepUnqueued = 24 * time.Hour
)

// Options set up a Service.
type Options struct {
	KeepFor  time.Duration
	Endpoint *Endpoint // nil if this process sends no webhooks
	Pace     *pace.Pace
	Fallback fallback.Report
	Metrics  prometheus.Registerer
}

// Service numbers, lists, posts and expires events.
type Service struct {
	store   *eventlog.Log
	opts    Options
	metrics *metrics
}

// New returns a Service.
func New(store *eventlog.Log, opts Options) *Service {
	s := &Service{store: store, opts: opts, metrics: newMetrics(store)}
	if opts.Endpoint != nil {
		opts.Metrics.MustRegister(s.metrics)
	}
	return s
}

// Run numbers events, queues their webhooks and deletes the old ones, until ctx ends. Any number of
// processes may run it.
func (s *Service) Run(ctx context.Context) {
	for ctx.Err() == nil {
		behind, err := s.tend(ctx)
		s.opts.Fallback(ctx, "tend events", err)
		if !behind || err != nil {
			s.opts.Pace.Wait(ctx, lookWhenBusy, lookWhenIdle)
		}
	}
}

// tend does a batch of each kind of work that is due, and reports whether more is waiting.
func (s *Service) tend(ctx context.Context) (behind bool, err error) {
	log, err := s.numberedLog(ctx)
	if err == nil && s.opts.Endpoint != nil {
		behind, err = s.queueWebhooks(ctx, log)
	}
	if err == nil && int64(log.OldestAge) > s.opts.KeepFor.Milliseconds() {
		var more bool
		more, err = s.store.ExpireEvents(ctx, s.opts.KeepFor, keepUnqueued)
		behind = behind || more
	}
	return behind || log.Unnumbered, err
}

// numberedLog numbers a batch of the events that have committed, and returns the state of the log after that. In
// the result, Unnumbered is true only if the batch was too small for all those events.
func (s *Service) numberedLog(ctx context.Context) (eventlog.State, error) {
	before, err := s.store.State(ctx)
	if err != nil || !before.Unnumbered {
		return before, err
	}
	if err := s.store.NumberEvents(ctx); err != nil {
		return before, err
	}
	log, err := s.store.State(ctx)
	log.Unnumbered = log.Unnumbered && log.Last-before.Last >= eventlog.EventBatch
	return log, err
}
