package postgres

import (
	"context"

	"github.com/feedline/feedline/internal/storage/postgres/db"
)

// The generation is a random text in the key of every window. Only the primary can give it. Starting a new one discards all windows at once.
const generationSQL = `SELECT database_instance() || ':' || generation FROM generation`

// NewGenerationSQL discards every window.
const NewGenerationSQL = `UPDATE generation SET generation = DEFAULT`

// postgresFingerprintSQL changes when PostgreSQL restarts or fails over, and in a copy of the database.
const postgresFingerprintSQL = `concat_ws(' ', database_instance(), (SELECT oid FROM pg_database WHERE datname = current_database()))`

// Generation returns the part of every window's key that says whether it is current.
func (s *Store) Generation(ctx context.Context) (string, error) {
	return db.QueryRow[string](ctx, s.db.Primary(), generationSQL, nil)
}

// RecordRedis starts a new generation unless the current one began with the Redis servers that
// fingerprint names. It also does so when PostgreSQL may have lost commits: versions may then have gone
// back, which would make the windows in Redis look newer than the truth.
//
// It returns the generation, or "" if a process that sees another Redis has already started the next.
func (s *Store) RecordRedis(ctx context.Context, fingerprint string) (generation string, err error) {
	// Reading first spares the usual case a write, and a wait behind an import that holds the row.
	before, err := s.generationState(ctx, fingerprint)
	if err != nil || before.staleBecause() == "" {
		return before.Generation, err
	}
	renewed, err := db.QueryRow[bool](ctx, s.db.Writes(), `
		WITH crashed AS (INSERT INTO crash_marker DEFAULT VALUES ON CONFLICT DO NOTHING RETURNING true)
		`+NewGenerationSQL+`, redis_fingerprint = @redis, postgres_fingerprint = `+postgresFingerprintSQL+`
		WHERE redis_fingerprint <> @redis OR postgres_fingerprint <> `+postgresFingerprintSQL+` OR EXISTS (SELECT FROM crashed)
		RETURNING true`, db.Args{"redis": fingerprint})
	if err != nil {
		return "", err
	}
	if renewed && before.Recorded {
		s.opts.Log.WarnContext(ctx, "discarding every window in Redis", "reason", before.staleBecause())
	}
	after, err := s.generationState(ctx, fingerprint)
	if err != nil || after.staleBecause() != "" {
		return "", err
	}
	return after.Generation, nil
}

// generationState compares the servers of now with those that the generation began with.
type generationState struct {
	Generation                       string
	Recorded                         bool // false until a process has used Redis
	SameRedis, SamePostgres, Crashed bool
}

func (s *Store) generationState(ctx context.Context, fingerprint string) (generationState, error) {
	return db.QueryRow[generationState](ctx, s.db.Reserved(), `
		SELECT (`+generationSQL+`), redis_fingerprint <> '', redis_fingerprint = @redis,
			postgres_fingerprint = `+postgresFingerprintSQL+`, NOT EXISTS (SELECT FROM crash_marker)
		FROM generation`, db.Args{"redis": fingerprint})
}

// staleBecause returns why the generation's windows may be stale, or "" if they are not.
func (g generationState) staleBecause() string {
	switch {
	case !g.SamePostgres:
		return "PostgreSQL has restarted or failed over, or the database is a copy"
	case g.Crashed:
		return "PostgreSQL has recovered from a crash"
	case !g.SameRedis:
		return "Redis has restarted or failed over, or is another server than before"
	default:
		return ""
	}
}
