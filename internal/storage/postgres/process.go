package postgres

import (
	"context"

	"github.com/feedline/feedline/internal/base/pace"
	"github.com/feedline/feedline/internal/social"
	"github.com/feedline/feedline/internal/storage/postgres/cache"
	"github.com/feedline/feedline/internal/storage/postgres/db"
	"github.com/feedline/feedline/internal/storage/postgres/migrate"
	"github.com/feedline/feedline/migrations"
)

// This file keeps a long-running process in step with the database, whether it is busy or idle.

// Pace tells whether the process is busy.
func (s *Store) Pace() *pace.Pace { return s.opts.Pace }

// CatchUp comes before each request and each job. It marks the process as busy, and reads the change log
// unless that was done a moment ago. It fails with UNAVAILABLE if the process must not go on.
func (s *Store) CatchUp(ctx context.Context) error {
	s.opts.Pace.Wake()
	if !s.changes.Fresh() && s.usable.Err() == nil {
		ctx, cancel := context.WithTimeout(ctx, s.opts.Timeout)
		defer cancel()
		if err := s.changes.Sync(ctx); err != nil {
			return db.Translate(err)
		}
	}
	if s.usable.Err() != nil {
		return &social.Error{Code: social.CodeUnavailable, Message: "this server is being upgraded; try again shortly", Cause: context.Cause(s.usable)}
	}
	return nil
}

// Usable returns a context that ends, for good, once a newer Feedline has migrated the database. That
// may have added rules which this process would ignore. The context's cause names the migration.
func (s *Store) Usable() context.Context { return s.usable }

func (s *Store) checkMigrations(database cache.Database) {
	if err := migrate.RequireKnown(migrations.Files, database.NewestMigration); err != nil && s.usable.Err() == nil {
		s.opts.Log.Error("no longer answering", "error", err)
		s.stopUsing(err)
	}
}

// OnDatabaseChange has fn called with the database's name in Redis: at the first SyncChanges, and again
// whenever the database may have lost commits. fn must not block.
func (s *Store) OnDatabaseChange(fn func(instance string)) {
	s.changes.ListenToDatabase(func(database cache.Database) { fn(database.Instance) })
}

// Commits receives a value after this process has committed one or more writes.
func (s *Store) Commits() <-chan struct{} { return s.commits }

// WakeWorkers has this process's workers look for jobs at once.
func (s *Store) WakeWorkers() { s.jobs.Wake() }

func (s *Store) noteCommit() {
	s.WakeWorkers()
	pace.Nudge(s.commits)
}
