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
// It does so too after PostgreSQL has restarted, failed over or been restored: versions may then
// have gone back, which would make the windows in Redis look newer than the truth.
func (s *Store) RecordRedis(ctx context.Context, fingerprint string) error {
	const both = `concat_ws(' ', $1::text, extract(epoch FROM pg_postmaster_start_time()), tableoid)`
	// Reading first spares the usual case a write, and a wait behind an import that holds the row.
	var same bool
	if err := s.one(ctx, `SELECT fingerprint = `+both+` FROM generation`, []any{fingerprint}, &same); err != nil || same {
		return err
	}
	return s.exec(ctx, newGenerationSQL+`, fingerprint = `+both+` WHERE fingerprint <> `+both, fingerprint)
}
