// Package cache keeps rows in the process, and follows the table changes to know when to drop them.
package cache

import (
	"context"
	"log/slog"
	"sync"
	"sync/atomic"
	"time"

	"github.com/feedline/feedline/internal/base/coalesce"
	"github.com/feedline/feedline/internal/base/fallback"
	"github.com/feedline/feedline/internal/base/memory"
	"github.com/feedline/feedline/internal/social"
	"github.com/feedline/feedline/internal/storage/postgres/db"
)

const (
	pollEvery = 80 * time.Millisecond
	// freshFor keeps the promise that another process's write shows within 250 ms.
	freshFor = 240 * time.Millisecond
	// A row stays in the log for at least pruneEvery after its commit. A process that has not read
	// the log for half of that assumes that everything has changed.
	pruneEvery = 20 * time.Second
)

// Clock tells which ids have changed since a moment.
type Clock = memory.ChangeClock[social.ID]

// ChangeLog follows the table changes. It asks for the rows of transactions that its last snapshot
// could not see, so it misses none, whatever order they commit in.
type ChangeLog struct {
	db       *db.DB
	log      *slog.Logger
	fallback fallback.Report
	polls    coalesce.Func[struct{}, struct{}]
	epoch    time.Time

	freshUntil atomic.Int64 // as time since epoch
	rows       Clock

	mu        sync.Mutex
	listeners map[string][]func(social.ID)
	snapshot  string // empty when the log has not been followed without a gap
	serverRun string // changes when PostgreSQL restarts, crashes or fails over, and so may have lost commits
	polledAt  time.Time
}

// NewChangeLog returns a ChangeLog that has read nothing yet.
func NewChangeLog(database *db.DB, log *slog.Logger, report fallback.Report) *ChangeLog {
	l := &ChangeLog{db: database, log: log, fallback: report, epoch: time.Now(), listeners: map[string][]func(social.ID){}}
	l.polls = coalesce.New(func(ctx context.Context, _ []struct{}) (map[struct{}]struct{}, error) { return nil, l.poll(ctx) })
	return l
}

// Listen has fn called with the id of each changed row of a table, or with zero for all of them.
// Every write waits for fn, so it must not block.
func (l *ChangeLog) Listen(table string, fn func(social.ID)) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.listeners[table] = append(l.listeners[table], fn)
}

// Sync returns once the listeners have heard of every write committed before the call. If it fails,
// the caches are bypassed until the next success.
func (l *ChangeLog) Sync(ctx context.Context) error {
	_, err := l.polls(ctx)
	return err
}

// Fresh reports whether listeners have heard of every change older than freshFor.
func (l *ChangeLog) Fresh() bool { return int64(time.Since(l.epoch)) < l.freshUntil.Load() }

// RowChanges has a mark for each row that a cache has dropped. So what was worked out from cached rows
// after some moment holds until one of them has changed since then.
func (l *ChangeLog) RowChanges() *Clock { return &l.rows }

const pollSQL = `
	SELECT concat(extract(epoch FROM pg_postmaster_start_time()), (SELECT marker FROM crash_marker)),
		pg_current_snapshot()::text, coalesce(array_agg(topic), '{}'), coalesce(array_agg(id), '{}') FROM changes_after(@since::pg_snapshot)`

func (l *ChangeLog) poll(ctx context.Context) error {
	l.mu.Lock()
	defer l.mu.Unlock()

	started := time.Now()
	var since *string
	if l.snapshot != "" {
		since = &l.snapshot
	}
	read, err := db.QueryRow[struct {
		ServerRun, Snapshot string
		Tables              []string
		IDs                 []int64
	}](ctx, l.db.Reserved(), pollSQL, db.Args{"since": since})
	serverRun, snapshot, tables, ids := read.ServerRun, read.Snapshot, read.Tables, read.IDs
	if err != nil {
		l.freshUntil.Store(0)
		l.snapshot = ""
		return err
	}
	if since == nil || serverRun != l.serverRun || time.Since(l.polledAt) > pruneEvery/2 {
		for table := range l.listeners {
			tables, ids = append(tables, table), append(ids, 0)
		}
	}
	for i, table := range tables {
		for _, fn := range l.listeners[table] {
			fn(social.ID(ids[i]))
		}
	}
	l.snapshot, l.serverRun, l.polledAt = snapshot, serverRun, started
	l.freshUntil.Store(int64(started.Sub(l.epoch) + freshFor))
	return nil
}

// prune deletes the rows that an earlier snapshot saw, and returns the snapshot for the next call.
// Rows from the future come from a dump that was restored into another cluster.
func (l *ChangeLog) prune(ctx context.Context, earlier *string) (now *string, err error) {
	return db.QueryRow[*string](ctx, l.db.Unprepared(), `
		WITH pruned AS (
			DELETE FROM changes WHERE ctid = ANY (ARRAY(
				SELECT ctid FROM changes
				WHERE pg_visible_in_snapshot(xid, @earlier::pg_snapshot) OR xid >= pg_snapshot_xmax(pg_current_snapshot())
				FOR UPDATE SKIP LOCKED)))
		SELECT pg_current_snapshot()::text`, db.Args{"earlier": earlier})
}

// Follow keeps the caches in use until ctx ends. Without it they are bypassed.
func (l *ChangeLog) Follow(ctx context.Context) {
	var wg sync.WaitGroup
	defer wg.Wait()
	wg.Go(func() {
		var snapshot *string
		for wait(ctx, pruneEvery) {
			var err error
			snapshot, err = l.prune(ctx, snapshot)
			l.fallback(ctx, "prune changes", err)
		}
	})
	for down := false; wait(ctx, pollEvery); {
		err := l.Sync(ctx)
		switch {
		case err != nil && !down && ctx.Err() == nil:
			l.log.Error("PostgreSQL is unavailable", "error", err)
			l.db.Reset() // The other connections are likely dead too, and each would fail one request.
		case err == nil && down:
			l.log.Info("PostgreSQL is back")
		}
		l.fallback(ctx, "read changes", err)
		down = err != nil
	}
}

// wait lets d pass, and reports whether ctx is still alive.
func wait(ctx context.Context, d time.Duration) bool {
	select {
	case <-time.After(d):
		return true
	case <-ctx.Done():
		return false
	}
}
