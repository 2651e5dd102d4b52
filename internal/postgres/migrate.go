package postgres

import (
	"context"
	"fmt"
	"io/fs"
	"log/slog"
	"slices"

	"github.com/jackc/pgx/v5"
	"github.com/riverqueue/river/riverdriver/riverdatabasesql"
	"github.com/riverqueue/river/rivermigrate"

	"github.com/feedline/feedline/migrations"
)

// migrationLock is an advisory lock key: "feedline" in ASCII.
const migrationLock = 0x666565646c696e65

// Migrate brings the database up to date, and gives the names of the migrations that it applied.
//
// They are applied and recorded in one transaction, which also holds the lock, so a kill at any
// point leaves nothing half done. bun's migrator records a migration apart from running it.
func (s *Store) Migrate(ctx context.Context) (applied []string, err error) {
	err = pgx.BeginTxFunc(ctx, s.pool, pgx.TxOptions{IsoLevel: pgx.ReadCommitted}, func(tx pgx.Tx) error {
		if _, err := tx.Exec(ctx, `SELECT pg_advisory_xact_lock($1)`, int64(migrationLock)); err != nil {
			return err
		}
		if applied, err = pendingMigrations(ctx, tx); err != nil {
			return err
		}
		if err := s.migrateJobs(ctx); err != nil {
			return fmt.Errorf("migrate the job queue: %w", err)
		}
		for _, name := range applied {
			if err := applyMigration(ctx, tx, name); err != nil {
				return fmt.Errorf("apply migration %s: %w", name, err)
			}
		}
		return nil
	})
	return applied, err
}

func pendingMigrations(ctx context.Context, tx pgx.Tx) ([]string, error) {
	var encoding string
	var fresh bool
	if err := tx.QueryRow(ctx, `SELECT current_setting('server_encoding'), to_regclass('feedline_migrations') IS NULL`).Scan(&encoding, &fresh); err != nil {
		return nil, err
	}
	if encoding != "UTF8" {
		return nil, fmt.Errorf("the database's encoding is %s; create it with ENCODING 'UTF8'", encoding)
	}
	// IF NOT EXISTS would need the right to create tables, which a server's role may lack.
	if fresh {
		if _, err := tx.Exec(ctx, `CREATE TABLE feedline_migrations (name text PRIMARY KEY, applied_at timestamptz NOT NULL DEFAULT now())`); err != nil {
			return nil, err
		}
	}
	rows, _ := tx.Query(ctx, `SELECT name FROM feedline_migrations`)
	done, err := pgx.CollectRows(rows, pgx.RowTo[string])
	if err != nil {
		return nil, err
	}
	known, err := fs.Glob(migrations.Files, "*.sql")
	if err != nil {
		return nil, err
	}
	for _, name := range done {
		if !slices.Contains(known, name) {
			return nil, fmt.Errorf("the database is from a newer Feedline (it has migration %q); upgrade this program", name)
		}
	}
	return slices.DeleteFunc(known, func(name string) bool { return slices.Contains(done, name) }), nil
}

func applyMigration(ctx context.Context, tx pgx.Tx, name string) error {
	script, err := fs.ReadFile(migrations.Files, name)
	if err != nil {
		return err
	}
	if _, err := tx.Exec(ctx, string(script), pgx.QueryExecModeSimpleProtocol); err != nil {
		return err
	}
	_, err = tx.Exec(ctx, `INSERT INTO feedline_migrations (name) VALUES ($1)`, name)
	return err
}

func (s *Store) migrateJobs(ctx context.Context) error {
	migrator, err := rivermigrate.New(riverdatabasesql.New(s.db.DB), &rivermigrate.Config{Logger: slog.New(slog.DiscardHandler)})
	if err != nil {
		return err
	}
	_, err = migrator.Migrate(ctx, rivermigrate.DirectionUp, nil)
	return err
}
