package postgres

import (
	"context"

	"github.com/feedline/feedline/internal/storage/postgres/db"
)

const generationSQL = `SELECT instance || ':' || generation FROM generation`

// NewGenerationSQL discards every window.
const NewGenerationSQL = `UPDATE generation SET generation = DEFAULT`

// Instance names this database among others that may share its Redis.
func (s *Store) Instance(ctx context.Context) (string, error) {
	var row generationRow
	_, err := s.db.Scan(ctx, s.db.Select(&row))
	return row.Instance, err
}

// Generation returns the part of every window's key that says whether it is current.
func (s *Store) Generation(ctx context.Context) (string, error) {
	return db.QueryRow[string](ctx, s.db.Reads(), generationSQL, nil)
}

// RecordRedis starts a new generation unless the current one began with these very Redis processes.
// It does so too after PostgreSQL has restarted, crashed, failed over, or been restored or copied: versions
// may then have gone back, which would make the windows in Redis look newer than the truth.
//
// It returns the generation, or "" if a process that sees another Redis has already started the next.
func (s *Store) RecordRedis(ctx context.Context, fingerprint string) (generation string, err error) {
	const (
		both = `concat_ws(' ', @redis::text, extract(epoch FROM pg_postmaster_start_time()),
			(SELECT oid FROM pg_database WHERE datname = current_database()), tableoid)`
		matching = `SELECT coalesce((` + generationSQL + ` WHERE fingerprint = ` + both + ` AND EXISTS (SELECT FROM crash_marker)), '')`
		renew    = `WITH crashed AS (INSERT INTO crash_marker DEFAULT VALUES ON CONFLICT DO NOTHING RETURNING true) ` +
			NewGenerationSQL + `, fingerprint = ` + both + ` WHERE fingerprint <> ` + both + ` OR EXISTS (SELECT FROM crashed)`
	)
	args := db.Args{"redis": fingerprint}
	// Reading first spares the usual case a write, and a wait behind an import that holds the row.
	if generation, err = db.QueryRow[string](ctx, s.db.Reserved(), matching, args); err != nil || generation != "" {
		return generation, err
	}
	if err := db.Exec(ctx, s.db.Writes(), renew, args); err != nil {
		return "", err
	}
	return db.QueryRow[string](ctx, s.db.Reserved(), matching, args)
}
