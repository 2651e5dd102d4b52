// Package migrate brings a database up to date. It does not use bun's migrator, which runs a migration
// and records it in two transactions: a kill between them leaves a database that cannot be migrated further.
package migrate

import (
	"context"
	"fmt"
	"io/fs"
	"log/slog"
	"slices"

	"github.com/jackc/pgx/v5"

	"github.com/feedline/feedline/internal/storage/postgres/db"
	"github.com/feedline/feedline/internal/storage/postgres/jobs"
)

// lockKey is "feedline" in ASCII.
const lockKey int64 = 0x666565646c696e65

// maxCancellations keeps a migration that is canceled every time from being repeated for ever.
const maxCancellations = 10

// Up applies the files that the database lacks, one at a time, and returns their names.
//
// It starts again when a statement is canceled. PostgreSQL can report a lock_timeout in that way, even
// for the statement after the one that waited.
func Up(ctx context.Context, database *db.DB, files fs.FS, log *slog.Logger) (applied []string, err error) {
	for cancellations := 0; ; cancellations++ {
		names, err := applyPending(ctx, database, files, log)
		applied = append(applied, names...)
		if !db.HasCode(err, db.CodeCanceled) || cancellations == maxCancellations || ctx.Err() != nil {
			return applied, err
		}
		log.WarnContext(ctx, "repeating a migration that PostgreSQL has canceled", "error", err)
	}
}

// RequireKnown returns an error if a migration that the database has is not among files. This program
// then does not know all the rules that the database holds, and must not use it.
func RequireKnown(files fs.FS, name string) error {
	if _, err := fs.Stat(files, name); err != nil {
		return fmt.Errorf("the database is from a newer Feedline (it has migration %q); upgrade this program", name)
	}
	return nil
}

func applyPending(ctx context.Context, database *db.DB, files fs.FS, log *slog.Logger) ([]string, error) {
	config := database.Pool().Config().ConnConfig
	unlock, err := lock(ctx, config)
	if err != nil {
		return nil, err
	}
	defer unlock()

	m, err := newMigrator(ctx, database, log)
	if err != nil {
		return nil, err
	}
	defer m.conn.Close(ctx)
	pending, err := pendingFiles(ctx, m.conn, files)
	if err != nil {
		return nil, err
	}
	if err := jobs.Migrate(ctx, database.SQL()); err != nil {
		return nil, fmt.Errorf("migrate the job queue: %w", err)
	}
	for i, name := range pending {
		script, err := fs.ReadFile(files, name)
		if err == nil {
			err = m.apply(ctx, name, string(script))
		}
		if err != nil {
			return pending[:i], fmt.Errorf("apply migration %s: %w", name, err)
		}
	}
	return pending, nil
}

// lock keeps other processes from migrating. The lock belongs to a transaction that does nothing
// else, so that it works behind a pooler and ends with a killed process.
//
// A statement that waits for it holds a snapshot, and a concurrent index build waits for every older
// snapshot. So the wait is given up and begun again, or the two would wait for each other.
func lock(ctx context.Context, config *pgx.ConnConfig) (unlock func(), err error) {
	conn, err := pgx.ConnectConfig(ctx, config)
	if err != nil {
		return nil, err
	}
	for {
		_, err = conn.Exec(ctx, fmt.Sprintf(`
			BEGIN ISOLATION LEVEL READ COMMITTED; %s; SET LOCAL lock_timeout = '200ms';
			SELECT pg_advisory_xact_lock(%d)`, db.NoTimeoutsInTransactionSQL, lockKey))
		if !db.HasCode(err, db.CodeLockTimeout) && !db.HasCode(err, db.CodeCanceled) {
			break
		}
		if _, err = conn.Exec(ctx, `ROLLBACK`); err != nil {
			break
		}
	}
	if err != nil {
		_ = conn.Close(ctx)
		return nil, err
	}
	return func() { _ = conn.Close(ctx) }, nil
}

func pendingFiles(ctx context.Context, conn *pgx.Conn, files fs.FS) ([]string, error) {
	var encoding, searchPath string
	var hasSchema, fresh, inLaterSchema bool
	if err := conn.QueryRow(ctx, `
		SELECT current_setting('server_encoding'), current_setting('search_path'), current_schema() IS NOT NULL,
			to_regclass('feedline_migrations') IS NULL,
			EXISTS (SELECT FROM pg_class c JOIN pg_namespace n ON n.oid = relnamespace
				WHERE c.oid = to_regclass('feedline_migrations') AND nspname <> current_schema())`).Scan(&encoding, &searchPath, &hasSchema, &fresh, &inLaterSchema); err != nil {
		return nil, err
	}
	if !hasSchema {
		return nil, fmt.Errorf("the search_path (%s) names no schema that this role may use; run CREATE SCHEMA, or grant USAGE on it", searchPath)
	}
	// Those tables may be another community's, whose data this one would then show and change.
	if inLaterSchema {
		return nil, fmt.Errorf("a Feedline database is in a later schema of the search_path (%s), and not in the first; name only the schema to use", searchPath)
	}
	if encoding != "UTF8" {
		return nil, fmt.Errorf("the database's encoding is %s; create it with ENCODING 'UTF8'", encoding)
	}
	// IF NOT EXISTS would need the right to create tables, which a server's role may lack.
	if fresh {
		if _, err := conn.Exec(ctx, `CREATE TABLE feedline_migrations (name text PRIMARY KEY, applied_at timestamptz NOT NULL DEFAULT now())`); err != nil {
			return nil, err
		}
	}
	rows, _ := conn.Query(ctx, `SELECT name FROM feedline_migrations`)
	done, err := pgx.CollectRows(rows, pgx.RowTo[string])
	if err != nil {
		return nil, err
	}
	known, err := fs.Glob(files, "*.sql")
	if err != nil {
		return nil, err
	}
	for _, name := range done {
		if err := RequireKnown(files, name); err != nil {
			return nil, err
		}
	}
	return slices.DeleteFunc(known, func(name string) bool { return slices.Contains(done, name) }), nil
}
