package main

import (
	"context"
	"fmt"
	"log"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode"

	"github.com/prometheus/procfs"
	"golang.org/x/sync/errgroup"

	"github.com/feedline/feedline/bench/stats"
)

// takeTurns gives every entrant one turn in each round. Entrants with the same name, which differ only in
// their build, follow each other, so that a slow spell of the machine affects both.
func (b *bench) takeTurns(ctx context.Context, caseName string, trials []*trial) {
	var names []string
	var entrants []*entrant
	for _, t := range trials {
		for _, e := range t.entrants {
			e.Build = t.build.name
			names, entrants = append(names, e.Name), append(entrants, e)
		}
	}
	slices.SortStableFunc(entrants, func(x, y *entrant) int { return slices.Index(names, x.Name) - slices.Index(names, y.Name) })

	for round := 1; round <= b.Rounds; round++ {
		for _, e := range entrants {
			log.Printf("round %d: %s (%s)", round, e.Name, e.Build)
			var profiler errgroup.Group
			if b.Profile != "" && round == b.Rounds && e.server.isFeedline() {
				profiler.Go(func() error { return b.saveProfile(ctx, e.server, caseName+" "+e.Name+" "+e.Build) })
			}
			b.measure(ctx, e)
			failOn(profiler.Wait())
		}
	}
}

// measure runs one turn, and adds its figures to the entrant's.
func (b *bench) measure(ctx context.Context, e *entrant) {
	before, _ := b.cpuTimes(e.server)
	result := e.turn(ctx)
	if result.Count == 0 {
		failf("nothing was done in a whole turn")
	}
	after, hasCPU := b.cpuTimes(e.server)

	if result.Elapsed > 0 {
		e.Rate = append(e.Rate, rateOf(result))
	}
	if len(result.Latencies) > 0 {
		e.P50 = append(e.P50, millis(stats.Percentile(result.Latencies, 50)))
		e.P99 = append(e.P99, millis(stats.Percentile(result.Latencies, 99)))
	}
	microsEach := func(used time.Duration) float64 { return 1000 * millis(used) / float64(result.Count) }
	if hasCPU {
		e.Postgres = append(e.Postgres, microsEach(after.postgres-before.postgres))
		e.standbys = append(e.standbys, microsEach(after.standbys-before.standbys))
		e.Redis = append(e.Redis, microsEach(after.redis-before.redis))
		e.Generator = append(e.Generator, microsEach(after.generator-before.generator))
	}
	if hasCPU && e.server != nil {
		resident, _ := e.server.resident()
		e.Server = append(e.Server, microsEach(after.server-before.server))
		e.Megabytes = append(e.Megabytes, resident/1e6)
	}
}

func millis(d time.Duration) float64 { return float64(d) / float64(time.Millisecond) }

func (b *bench) saveProfile(ctx context.Context, srv *server, title string) error {
	profile, err := get(ctx, srv.metricsAddr, fmt.Sprint("/debug/pprof/profile?seconds=", b.Seconds))
	if err != nil {
		return err
	}
	if err := os.MkdirAll(b.Profile, 0o755); err != nil {
		return err
	}
	words := strings.FieldsFunc(strings.ToLower(title), func(c rune) bool { return !unicode.IsLetter(c) && !unicode.IsDigit(c) })
	return os.WriteFile(filepath.Join(b.Profile, strings.Join(words, "-")+".pprof"), profile, 0o644)
}

// cpuTimes is the CPU time that each party has used so far.
type cpuTimes struct{ server, postgres, standbys, redis, generator time.Duration }

// cpuTimes reads /proc, and reports false where there is none. srv may be nil.
func (b *bench) cpuTimes(srv *server) (times cpuTimes, ok bool) {
	processes, err := procfs.AllProcs()
	if err != nil {
		return times, false
	}
	const tick = 10 * time.Millisecond
	postmaster, redis := daemonPID(b.stack.Dir, "postgres"), daemonPID(b.stack.Dir, "redis")
	for _, process := range processes {
		stat, err := process.Stat()
		if err != nil {
			continue // It has just ended.
		}
		used := time.Duration(stat.UTime+stat.STime) * tick
		ended := time.Duration(stat.CUTime+stat.CSTime) * tick // The time of a backend that has ended is counted in its parent's.
		switch {
		case stat.PID == postmaster || stat.PPID == postmaster:
			times.postgres += used + ended
		case slices.Contains(b.standbyPIDs, stat.PID) || slices.Contains(b.standbyPIDs, stat.PPID):
			times.standbys += used + ended
		case stat.PID == redis:
			times.redis = used
		case stat.PID == os.Getpid():
			times.generator = used
		case srv != nil && srv.owns(stat):
			times.server += used
		}
	}
	return times, postmaster > 0 && redis > 0
}

func daemonPID(dir, name string) int {
	text, _ := os.ReadFile(filepath.Join(dir, name+".pid"))
	pid, _ := strconv.Atoi(strings.TrimSpace(string(text)))
	return pid
}

// owns reports whether a process is the server's, or one of its workers.
func (s *server) owns(process procfs.ProcStat) bool {
	return process.PID == s.cmd.Process.Pid || process.PPID == s.cmd.Process.Pid
}

// resident returns the resident memory of the server's processes in bytes, now and at its highest. Without /proc both are zero.
func (s *server) resident() (now, peak float64) {
	processes, _ := procfs.AllProcs()
	for _, process := range processes {
		if stat, err := process.Stat(); err != nil || !s.owns(stat) {
			continue
		}
		if status, err := process.NewStatus(); err == nil {
			now, peak = now+float64(status.VmRSS), peak+float64(status.VmHWM)
		}
	}
	return now, peak
}
