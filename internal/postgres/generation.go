package postgres

import "context"

const (
	generationSQL    = `SELECT instance || ':' || generation FROM generation`
	newGenerationSQL = `UPDATE generation SET generation = DEFAULT`
)

// Instance names this database among others that may share its Redis.
func (s *Store) Instance(ctx context.Context) (instance string, err error) {
	err = s.one(ctx, `SELECT instance FROM generation`, nil, &instance)
	return instance, err
}

// Generation gives the part of every window's key that says whether it is current.
func (s *Store) Generation(ctx context.Context) (generation string, err error) {
	err = s.one(ctx, generationSQL, nil, &generation)
	return generation, err
}

// RecordRedis starts a new generation unless the current one began with these very Redis processes.
// It does so too after PostgreSQL has restarted, failed over, or been restored or copied: versions may
// then have gone back, which would make the windows in Redis look newer than the truth.
//
// It gives the generation, or "" if a process that sees another Redis has already started the next.
func (s *Store) RecordRedis(ctx context.Context, fingerprint string) (generation string, err error) {
	const (
		both = `concat_ws(' ', $1::text, extract(epoch FROM pg_postmaster_start_time()),
			(SELECT oid FROM pg_database WHERE datname = current_database()), tableoid)`
		matching = generationSQL + ` WHERE fingerprint = ` + both
	)
	// Reading first spares the usual case a write, and a wait behind an import that holds the row.
	if err := s.one(ctx, matching, []any{fingerprint}, &generation); err != nil || generation != "" {
		return generation, err
	}
	if err := s.exec(ctx, newGenerationSQL+`, fingerprint = `+both+` WHERE fingerprint <> `+both, fingerprint); err != nil {
		return "", err
	}
	err = s.one(ctx, matching, []any{fingerprint}, &generation)
	return generation, err
}
