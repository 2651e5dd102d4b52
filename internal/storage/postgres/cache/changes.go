// Package cache keeps rows in the process, and reads the table changes to know when to drop them.
// Triggers add a row to that table, the change log, for each row that a write changes.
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

// freshFor is how long the caches are used after a read of the log. It keeps the promise that another
// process's write shows within 250 ms.
const freshFor = 240 * time.Millisecond

// Clock tells which ids have changed since a moment.
type Clock = memory.ChangeClock[social.ID]

// Database is what each read of the log learns about the database itself.
type Database struct {
	// Instance is its name in Redis.
	Instance string
	// Run changes when the database may have lost commits: at a restart, a crash, a failover or a restore.
	Run             string
	NewestMigration string
}

// ChangeLog reads the change log. It asks for the rows of transactions that its last snapshot could not
// see, so it misses none, whatever order they commit in.
type ChangeLog struct {
	db       *db.DB
	log      *slog.Logger
	fallback fallback.Report
	polls    func(context.Context) error
	epoch    time.Time

	freshUntil atomic.Int64 // as time since epoch
	rows       Clock

	mu                sync.Mutex
	listeners         map[string][]func(social.ID)
	databaseListeners []func(Database)
	database          Database
	snapshot          string // empty when the log has not been followed without a gap
	polledAt          time.Time
}

// NewChangeLog returns a ChangeLog that has read nothing yet.
func NewChangeLog(database *db.DB, log *slog.Logger, report fallback.Report) *ChangeLog {
	l := &ChangeLog{db: database, log: log, fallback: report, epoch: time.Now(), listeners: map[string][]func(social.ID){}}
	l.polls = coalesce.Step(l.poll)
	return l
}

// Listen has fn called with the id of each changed row of a table, or with zero for all of them.
// Every write waits for fn, so it must not block.
func (l *ChangeLog) Listen(table string, fn func(social.ID)) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.listeners[table] = append(l.listeners[table], fn)
}

// ListenToDatabase has fn called at the first read of the log, and whenever the Database changes after
// that. Call it before that first read. fn must not block.
func (l *ChangeLog) ListenToDatabase(fn func(Database)) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.databaseListeners = append(l.databaseListeners, fn)
}

// Sync returns once the listeners have heard of every write committed before the call. If it fails,
// the caches are bypassed until the next success.
func (l *ChangeLog) Sync(ctx context.Context) error {
	return l.polls(ctx)
}

// Forget has the next read of the log take every row as changed, and the caches bypassed until then.
func (l *ChangeLog) Forget() {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.forget()
}

func (l *ChangeLog) forget() {
	l.freshUntil.Store(0)
	l.snapshot = ""
}

// Fresh reports whether listeners have heard of every change older than freshFor.
func (l *ChangeLog) Fresh() bool { return int64(time.Since(l.epoch)) < l.freshUntil.Load() }

// RowChanges has a mark for each row that a cache has dropped. A result that was worked out from cached
// rows at some moment is still right if none of those rows has a later mark.
func (l *ChangeLog) RowChanges() *Clock { return &l.rows }

// The path of a table's file holds the database's oid, which tells a copy from the database that it has replaced.
const pollSQL = `
	SELECT database_instance(), concat(database_instance(), pg_relation_filepath('crash_marker'), (SELECT marker FROM crash_marker)),
		(SELECT max(name) FROM feedline_migrations),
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
		Database
		Snapshot string
		Tables   []string
		IDs      []int64
	}](ctx, l.db.Reserved(), pollSQL, db.Args{"since": since})
	if err != nil {
		l.forget()
		return err
	}
	if since == nil || read.Run != l.database.Run || time.Since(l.polledAt) > pruneEvery/2 {
		for table := range l.listeners {
			read.Tables, read.IDs = append(read.Tables, table), append(read.IDs, 0)
		}
	}
	for i, table := range read.Tables {
		for _, fn := range l.listeners[table] {
			fn(social.ID(read.IDs[i]))
		}
	}
	if read.Database != l.database {
		for _, fn := range l.databaseListeners {
			fn(read.Database)
		}
	}
	l.snapshot, l.database, l.polledAt = read.Snapshot, read.Database, started
	l.freshUntil.Store(int64(started.Sub(l.epoch) + freshFor))
	return nil
}
