package cache

import (
	"context"
	"sync"
	"time"

	"github.com/feedline/feedline/internal/base/pace"
	"github.com/feedline/feedline/internal/storage/postgres/db"
)

const (
	pollWhenBusy = 80 * time.Millisecond
	// An idle process reads the log only so that it need not empty its caches. It reads again before it uses them.
	pollWhenIdle = 5 * time.Second
	// A row stays in the log for at least pruneEvery after its commit. A process that has not read
	// the log for half of that assumes that everything has changed.
	pruneEvery = 20 * time.Second
)

// Follow reads the log again and again, and deletes its old rows, until ctx ends.
func (l *ChangeLog) Follow(ctx context.Context, process *pace.Pace) {
	ctx = db.InBackground(ctx)
	var wg sync.WaitGroup
	defer wg.Wait()
	wg.Go(func() {
		var snapshot *string
		for pace.Sleep(ctx, pruneEvery) {
			var err error
			snapshot, err = l.prune(ctx, snapshot)
			l.fallback(ctx, "prune changes", err)
		}
	})
	for down := false; process.Wait(ctx, pollWhenBusy, pollWhenIdle); {
		err := l.poll(ctx)
		switch {
		case err != nil && !down && ctx.Err() == nil:
			l.log.Error("PostgreSQL is unavailable", "error", err)
			l.db.Reset() // The other connections are likely dead too, and each would fail one request.
		case err == nil && down:
			l.log.Info("PostgreSQL is back")
		}
		l.fallback(ctx, "read changes", err)
		if down = err != nil; down {
			process.Wake() // Jobs may have piled up by the time that it is back.
		}
	}
}

// prune deletes the rows that an earlier snapshot saw, and returns the snapshot for the next call.
// It also deletes rows with transaction ids from the future, which come from a dump of another server.
func (l *ChangeLog) prune(ctx context.Context, earlier *string) (now *string, err error) {
	return db.QueryRow[*string](ctx, l.db.Unprepared(), `
		WITH pruned AS (
			DELETE FROM changes WHERE ctid = ANY (ARRAY(
				SELECT ctid FROM changes
				WHERE pg_visible_in_snapshot(xid, @earlier::pg_snapshot) OR xid >= pg_snapshot_xmax(pg_current_snapshot())
				FOR UPDATE SKIP LOCKED)))
		SELECT pg_current_snapshot()::text`, db.Args{"earlier": earlier})
}
