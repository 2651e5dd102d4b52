package main

import (
	"context"
	"fmt"
	"io"
	"log"
	"net/http"
	"os"
	"os/exec"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/feedline/feedline/bench/load"
)

// startFeedline runs the real binary, with this process's environment and then env.
func (s *site) startFeedline(ctx context.Context, env ...string) {
	addrs := freeAddrs(2)
	cmd := exec.Command(s.build.binary, "serve")
	cmd.Env = slices.Concat([]string{"FEEDLINE_RATE_LIMIT=off"}, os.Environ(), env, []string{
		"FEEDLINE_ADDR=" + addrs[0], "FEEDLINE_METRICS_ADDR=" + addrs[1], "FEEDLINE_JWT_SECRET=" + s.stack.JWTSecret,
		"DATABASE_URL=" + s.url, "REDIS_URL=" + s.stack.RedisURL,
	})
	s.feedline = s.start(ctx, &server{name: "Feedline", addr: addrs[0], metricsAddr: addrs[1], cmd: cmd})
	must(get(ctx, s.feedline.addr, "/readyz"))
}

// startWarmFeedline starts Feedline, and returns once every reader has an inbox.
func (s *site) startWarmFeedline(ctx context.Context, env ...string) {
	s.startFeedline(ctx, env...)
	log.Printf("building %d inboxes", len(s.readers))
	// An empty page needs the inbox too, and costs least.
	s.buildWindows(ctx, `{ feed(first: 0) { offset } }`)
}

// buildWindows sends a query as each reader until nobody's page falls back to SQL. Feedline builds windows
// (its lists in Redis) in the background and queues only so many, so the readers come in groups.
func (s *site) buildWindows(ctx context.Context, query string) {
	srv := s.feedline
	for group := range slices.Chunk(s.readers, 500) {
		reads := &load.Load{Addr: srv.addr, Clients: s.Clients, Requests: s.asEach(group, load.Operation{Query: query})}
		waitFor(ctx, "the windows", func() bool {
			before := srv.metric(ctx, fallbacksMetric)
			must(reads.Once(ctx))
			if srv.metric(ctx, fallbacksMetric) == before {
				return true
			}
			srv.awaitRebuilds(ctx)
			return false
		})
	}
}

// awaitRebuilds returns once the count of rebuilt windows stands still.
func (s *server) awaitRebuilds(ctx context.Context) {
	for last := -1.0; ; {
		built := s.metric(ctx, "feedline_window_rebuilds_total")
		if built == last {
			return
		}
		last = built
		sleep(ctx, 100*time.Millisecond)
	}
}

// inboxKeys returns the key of every reader's inbox. It must be called before a second Feedline starts.
func (s *site) inboxKeys(ctx context.Context) []string {
	keys := must(s.redis.Keys(ctx, "feedline:*:inbox:*").Result())
	if len(keys) != len(s.readers) {
		failf("found %d inboxes in Redis for %d readers", len(keys), len(s.readers))
	}
	return keys
}

// awaitDelivery returns once the fan-out of every post has ended.
func (s *site) awaitDelivery(ctx context.Context) {
	s.awaitSQL(ctx, "fan-out to end", `SELECT NOT EXISTS (SELECT FROM undelivered)`)
}

// awaitSQL returns once a query gives true.
func (s *site) awaitSQL(ctx context.Context, what, query string, args ...any) {
	waitFor(ctx, what, func() bool { return s.isTrue(ctx, query, args...) })
}

const fallbacksMetric = "feedline_sql_fallbacks_total"

// metric returns the sum of a Prometheus metric over all its labels.
func (s *server) metric(ctx context.Context, name string) (sum float64) {
	text := must(get(ctx, s.metricsAddr, "/metrics"))
	for line := range strings.Lines(string(text)) {
		if end := strings.IndexAny(line, "{ "); end > 0 && line[:end] == name {
			sum += must(strconv.ParseFloat(strings.TrimSpace(line[strings.LastIndexByte(line, ' '):]), 64))
		}
	}
	return sum
}

func get(ctx context.Context, addr, path string) ([]byte, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, "http://"+addr+path, nil)
	if err != nil {
		return nil, err
	}
	reply, err := http.DefaultClient.Do(request)
	if err != nil {
		return nil, err
	}
	defer reply.Body.Close()
	if reply.StatusCode != http.StatusOK {
		return nil, fmt.Errorf("GET %s: %s", path, reply.Status)
	}
	return io.ReadAll(reply.Body)
}
