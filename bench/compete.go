package main

import (
	"context"
	"errors"
	"fmt"
	"log"
	"os"
	"path/filepath"
	"strings"
	"time"
	"unicode"

	"golang.org/x/sync/errgroup"

	"github.com/feedline/feedline/bench/load"
	"github.com/feedline/feedline/bench/report"
	"github.com/feedline/feedline/bench/stats"
)

// entrant is one row of a case.
type entrant struct {
	name   string
	server *server // nil for work that the benchmark does itself
	pages  float64 // the share of its operations that read a page
	turn   func(context.Context) (load.Result, error)
}

// compete gives the entrants a turn each in every round, and records them in their order.
func (b *bench) compete(ctx context.Context, name string, entrants ...entrant) ([]*report.Series, error) {
	all := make([]*report.Series, len(entrants))
	for i, e := range entrants {
		all[i] = &report.Series{Case: name, Name: e.name}
	}
	for round := 1; round <= b.Rounds; round++ {
		for i, e := range entrants {
			var profiler errgroup.Group
			if b.Profile != "" && round == b.Rounds && e.server.isFeedline() {
				profiler.Go(func() error { return b.saveProfile(ctx, e.server, name+" "+e.name) })
			}
			if err := errors.Join(b.measure(ctx, e, all[i]), profiler.Wait()); err != nil {
				return nil, fmt.Errorf("%s: %w", e.name, err)
			}
		}
	}
	b.report.Series = append(b.report.Series, all...)
	return all, nil
}

// fallbacks counts the pages that have gone on in SQL.
func (e entrant) fallbacks(ctx context.Context) (int, error) {
	if !e.server.isFeedline() {
		return 0, nil
	}
	count, err := e.server.metric(ctx, fallbacksMetric)
	return int(count), err
}

func (b *bench) measure(ctx context.Context, e entrant, s *report.Series) error {
	fellBefore, err := e.fallbacks(ctx)
	if err != nil {
		return err
	}
	before, _ := b.cpuTimes(e.server)
	result, err := e.turn(ctx)
	if err != nil {
		return err
	}
	if result.Count == 0 {
		return errors.New("nothing was done in a whole turn")
	}
	after, hasCPU := b.cpuTimes(e.server)
	fellAfter, err := e.fallbacks(ctx)
	if err != nil {
		return err
	}

	count, progress := float64(result.Count), ""
	if result.Elapsed > 0 {
		s.Rate = append(s.Rate, count/result.Elapsed.Seconds())
		progress = ", " + report.Number(count/result.Elapsed.Seconds()) + " a second"
	}
	if len(result.Latencies) > 0 {
		p50, p99 := millis(stats.Percentile(result.Latencies, 50)), millis(stats.Percentile(result.Latencies, 99))
		s.P50, s.P99 = append(s.P50, p50), append(s.P99, p99)
		progress += ", p50 " + report.Number(p50) + " ms"
	}
	log.Print("  ", e.name, progress)

	each := func(used time.Duration) float64 { return 1000 * millis(used) / count }
	if hasCPU {
		s.Postgres = append(s.Postgres, each(after.postgres-before.postgres))
		s.Redis = append(s.Redis, each(after.redis-before.redis))
		s.Generator = append(s.Generator, each(after.generator-before.generator))
	}
	if hasCPU && e.server != nil {
		resident, _, _ := e.server.resident()
		s.Server, s.Megabytes = append(s.Server, each(after.server-before.server)), append(s.Megabytes, resident/1e6)
	}
	if e.server.isFeedline() {
		s.Pages, s.Fallbacks = s.Pages+int(e.pages*count), s.Fallbacks+fellAfter-fellBefore
	}
	return nil
}

func millis(d time.Duration) float64 { return float64(d) / float64(time.Millisecond) }

func (b *bench) saveProfile(ctx context.Context, srv *server, title string) error {
	profile, err := get(ctx, srv.metricsAddr, fmt.Sprint("/debug/pprof/profile?seconds=", b.Seconds))
	if err != nil {
		return err
	}
	words := strings.FieldsFunc(strings.ToLower(title), func(c rune) bool { return !unicode.IsLetter(c) && !unicode.IsDigit(c) })
	return os.WriteFile(filepath.Join(b.Profile, strings.Join(words, "-")+".pprof"), profile, 0o644)
}
