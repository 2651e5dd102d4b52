package main

import (
	"context"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"sync/atomic"

	"github.com/feedline/feedline/bench/load"
	"github.com/feedline/feedline/bench/stats"
)

// prepareWarm times the first page of readers who have an inbox, on Feedline and on its rivals.
func prepareWarm(ctx context.Context, s *site) error {
	if err := s.startWarmFeedline(ctx); err != nil {
		return err
	}
	page, err := s.enterPage(ctx, "Feedline", s.feedline, load.Operation{Query: pageQuery}, s.checkEntries)
	if err != nil || s.build.isOther {
		return err
	}
	s.showRate("Warm pages a second", page)
	if err := s.showInboxSize(ctx); err != nil {
		return err
	}
	if err := s.fillPlainInboxes(ctx); err != nil {
		return err
	}
	for _, name := range s.Rivals {
		rival, err := s.enterRival(ctx, name)
		if err != nil {
			return err
		}
		s.showRateRatio("Rate against "+rival.Name, page, rival)
	}
	return nil
}

// prepareTraces times the warm page on a server without traces, and on servers that sample some or all
// requests. They export to a collector in this process, which reads and drops what it gets.
func prepareTraces(ctx context.Context, s *site) error {
	if err := s.startWarmFeedline(ctx); err != nil {
		return err
	}
	off, err := s.enterWarmPage(ctx, "Traces off")
	if err != nil || s.build.isOther {
		return err
	}
	var exports atomic.Int64
	collector := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		_, _ = io.Copy(io.Discard, r.Body)
		exports.Add(1)
	}))
	s.onClose(collector.Close)
	for _, sampled := range []struct{ name, ratio string }{{"1%", "0.01"}, {"100%", "1"}} {
		if err := s.startFeedline(ctx,
			"OTEL_EXPORTER_OTLP_TRACES_ENDPOINT="+collector.URL, "OTEL_EXPORTER_OTLP_TRACES_PROTOCOL=http/protobuf",
			"OTEL_TRACES_SAMPLER=parentbased_traceidratio", "OTEL_TRACES_SAMPLER_ARG="+sampled.ratio); err != nil {
			return err
		}
		before := exports.Load()
		on, err := s.enterWarmPage(ctx, "Sampling "+sampled.name)
		if err != nil {
			return err
		}
		if err := waitFor(ctx, "spans", func() (bool, error) { return exports.Load() > before, nil }); err != nil {
			return err
		}
		s.showRateRatio("Warm pages with "+sampled.name+" sampled, rate against traces off", on, off)
	}
	return nil
}

func (s *site) showInboxSize(ctx context.Context) error {
	inboxes, err := s.inboxKeys(ctx)
	if err != nil {
		return err
	}
	var bytes int64
	for _, inbox := range inboxes {
		size, err := s.redis.MemoryUsage(ctx, inbox, 0).Result()
		if err != nil {
			return err
		}
		bytes += size
	}
	s.show("Redis memory for an active reader", " kB", func() stats.Rounds { return stats.Rounds{float64(bytes) / 1000 / float64(len(inboxes))} })
	return nil
}

// ofMeanSize returns the reply whose size is nearest the mean.
func ofMeanSize(bodies [][]byte) []byte {
	mean := len(slices.Concat(bodies...)) / len(bodies)
	distance := func(body []byte) int { return max(len(body)-mean, mean-len(body)) }
	return slices.MinFunc(bodies, func(a, b []byte) int { return distance(a) - distance(b) })
}
