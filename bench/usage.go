package main

import (
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"github.com/prometheus/procfs"
)

// cpuTimes is the CPU time that each party has used so far.
type cpuTimes struct{ server, postgres, redis, generator time.Duration }

// cpuTimes reads /proc, and reports false where there is none. srv may be nil.
func (b *bench) cpuTimes(srv *server) (times cpuTimes, ok bool) {
	processes, err := procfs.AllProcs()
	if err != nil {
		return times, false
	}
	const tick = 10 * time.Millisecond
	postmaster, redis := b.daemonPID("postgres"), b.daemonPID("redis")
	for _, process := range processes {
		stat, err := process.Stat()
		if err != nil {
			continue // It has just ended.
		}
		used := time.Duration(stat.UTime+stat.STime) * tick
		switch {
		case stat.PID == postmaster || stat.PPID == postmaster:
			// The time of a backend that has ended is counted in its parent's CUTime and CSTime.
			times.postgres += used + time.Duration(stat.CUTime+stat.CSTime)*tick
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

func (b *bench) daemonPID(name string) int {
	text, _ := os.ReadFile(filepath.Join(b.stack.Dir, name+".pid"))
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
