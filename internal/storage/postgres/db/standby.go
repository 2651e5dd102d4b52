package db

import (
	"context"
	"errors"
	"fmt"
	"sync/atomic"
	"time"

	"github.com/feedline/feedline/internal/base/pace"
)

// This file decides whether one standby may answer one read. docs/standbys.md gives the rules.

const (
	// maxReplayWait is how long a read waits for a standby to catch up, and replayPoll how often it asks.
	maxReplayWait = 20 * time.Millisecond
	replayPoll    = 500 * time.Microsecond
	// flushAfter is how long a read waits before it has the primary write out its log. Under load, the next commit does that.
	flushAfter = 2 * time.Millisecond
	// checkTimeout is how long a standby may take to say how far it has replayed.
	checkTimeout = time.Second
	// restFor is how long a standby that was unfit is left alone.
	restFor = 250 * time.Millisecond
)

// unfit is why a standby may not answer. Its values label a metric.
type unfit string

const (
	unchecked    unfit = "unchecked"
	lagging      unfit = "lagging"
	notStreaming unfit = "not_streaming"
	otherHistory unfit = "other_history"
	failed       unfit = "failed"
)

func (u unfit) Error() string {
	switch u { //nolint:exhaustive // The others say enough.
	case notStreaming:
		return "it is not streaming from a primary, or the role lacks pg_read_all_stats"
	case otherHistory:
		return "it is on another timeline than DATABASE_URL, or is not a copy of that database as it runs now"
	default:
		return string(u)
	}
}

// reasonOf returns why a read that ended with an error did not get its answer from the standby.
func reasonOf(err error) unfit {
	if reason, ok := errors.AsType[unfit](err); ok {
		return reason
	}
	return failed
}

// standby is one server that replays the primary's log.
type standby struct {
	name string // for metrics and the log, which must not have its URL
	pool pool
	rest atomic.Pointer[rest] // nil while it is in use
}

// rest is the time for which no read tries a standby. After it, one check in the background decides whether that ends.
type rest struct {
	reason unfit
	until  time.Time
	ending atomic.Bool
}

// history tells whose log a server has. Positions in the log can be compared only within one history.
type history struct {
	Timeline int
	Run      string // see StandbyOptions.RunSQL
}

// position is the end of the primary's log. Every commit that was visible when it was read lies before it.
type position struct {
	history
	LSN       int64
	IsFlushed bool // The primary sends only what it has written out.
}

// positionSQL takes the insert position. The flushed one would miss the commits of synchronous_commit = off.
func (s *standbys) positionSQL() string {
	return `
		SELECT ('x' || left(pg_walfile_name(lsn), 8))::bit(32)::int, ` + s.opts.RunSQL + `, (lsn - '0/0')::bigint, lsn <= pg_current_wal_flush_lsn()
		FROM pg_current_wal_insert_lsn() lsn`
}

// flushSQL commits an empty message, which has the primary write out and send all of its log. An idle primary
// would keep the end for seconds, and its insert position can even lie past its last record.
const flushSQL = `SELECT set_config('synchronous_commit', 'local', true), pg_logical_emit_message(true, 'feedline', '')`

// awaitReplay returns nil once the server of a connection has replayed the primary's log up to a position.
// It asks on the connection that will run the read, so that no restart or promotion can come between the two.
func (s *standbys) awaitReplay(ctx context.Context, conn Runner, wanted position) error {
	ctx, cancel := context.WithTimeout(ctx, checkTimeout)
	defer cancel()
	for start := time.Now(); ; {
		replayed, err := QueryRow[struct {
			history
			LSN int64
		}](ctx, conn, `
			SELECT received_tli, (`+s.opts.StoredRunSQL+`), (pg_last_wal_replay_lsn() - '0/0')::bigint
			FROM pg_stat_wal_receiver WHERE status = 'streaming' AND pg_is_in_recovery()`, nil)
		switch waited := time.Since(start); {
		case err != nil:
			return err
		case replayed.Timeline == 0:
			return notStreaming
		case replayed.history != wanted.history:
			return otherHistory
		case replayed.LSN >= wanted.LSN:
			return nil
		case waited > flushAfter && !wanted.IsFlushed:
			if err := s.flush(ctx); err != nil {
				return fmt.Errorf("flush the primary's log: %w", err)
			}
			wanted.IsFlushed, start = true, time.Now()
		case waited > maxReplayWait:
			return lagging
		}
		pace.Sleep(ctx, replayPoll)
	}
}
