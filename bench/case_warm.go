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
func prepareWarm(ctx context.Context, s *site) {
	s.startWarmFeedline(ctx)
	page := s.enterPage(ctx, "Feedline", s.feedline, load.Operation{Query: pageQuery}, s.checkEntries)
	if s.build.isOther {
		return
	}
	s.showRate("Warm pages a second", page)
	s.showInboxSize(ctx)
	s.fillPlainInboxes(ctx)
	for _, name := range s.Rivals {
		rival := s.enterRival(ctx, name)
		s.showRateRatio("Rate against "+rival.Name, page, rival)
	}
}

// prepareTraces times the warm page on a server without traces, and on servers that sample some or all
// requests. They export to a collector in this process, which reads and drops what it gets.
func prepareTraces(ctx context.Context, s *site) {
	s.startWarmFeedline(ctx)
	off := s.enterWarmPage(ctx, "Traces off")
	if s.build.isOther {
		return
	}
	var exports atomic.Int64
	collector := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		_, _ = io.Copy(io.Discard, r.Body)
		exports.Add(1)
	}))
	s.onClose(collector.Close)
	for _, sampled := range []struct{ name, ratio string }{{"1%", "0.01"}, {"100%", "1"}} {
		s.startFeedline(ctx,
			"OTEL_EXPORTER_OTLP_TRACES_ENDPOINT="+collector.URL, "OTEL_EXPORTER_OTLP_TRACES_PROTOCOL=http/protobuf",
			"OTEL_TRACES_SAMPLER=parentbased_traceidratio", "OTEL_TRACES_SAMPLER_ARG="+sampled.ratio)
		before := exports.Load()
		on := s.enterWarmPage(ctx, "Sampling "+sampled.name)
		waitFor(ctx, "spans", func() bool { return exports.Load() > before })
		s.showRateRatio("Warm pages with "+sampled.name+" sampled, rate against traces off", on, off)
	}
}

func (s *site) showInboxSize(ctx context.Context) {
	inboxes := s.inboxKeys(ctx)
	var bytes int64
	for _, inbox := range inboxes {
		size := must(s.redis.MemoryUsage(ctx, inbox, 0).Result())
		bytes += size
	}
	s.show("Redis memory for an active reader", " kB", func() stats.Rounds { return stats.Rounds{float64(bytes) / 1000 / float64(len(inboxes))} })
}

// ofMeanSize returns the reply whose size is nearest the mean.
func ofMeanSize(bodies [][]byte) []byte {
	mean := len(slices.Concat(bodies...)) / len(bodies)
	distance := func(body []byte) int { return max(len(body)-mean, mean-len(body)) }
	return slices.MinFunc(bodies, func(a, b []byte) int { return distance(a) - distance(b) })
}
