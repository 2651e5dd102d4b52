package apptest

import (
	"context"
	"testing"

	"github.com/jackc/pgx/v5"
	"github.com/stretchr/testify/require"
)

// Buffers returns how many pages PostgreSQL touched for the statements that ran in this database while
// fn did, with their triggers, less those on timers. Unlike a time, that does not depend on the machine.
// A connection's first call of a trigger adds a few hundred, for the catalog.
func (s *Storage) Buffers(t testing.TB, fn func()) (total int) {
	t.Helper()
	const thisDatabase = `(SELECT oid FROM pg_database WHERE datname = current_database())`
	s.Exec(t, `CREATE SCHEMA IF NOT EXISTS test_stats; CREATE EXTENSION IF NOT EXISTS pg_stat_statements SCHEMA test_stats`)
	s.Exec(t, `SELECT test_stats.pg_stat_statements_reset(0, `+thisDatabase+`, 0)`)
	fn()

	rows, _ := s.DB.Query(context.Background(), `
		SELECT query, shared_blks_hit + shared_blks_read FROM test_stats.pg_stat_statements
		WHERE dbid = `+thisDatabase+` AND query NOT LIKE '%test_stats%'`)
	var query string
	var buffers int
	_, err := pgx.ForEachRow(rows, []any{&query, &buffers}, func() error {
		if !runsOnATimer(query) {
			total += buffers
			if buffers >= 100 {
				t.Logf("%d buffers: %.200s", buffers, query)
			}
		}
		return nil
	})
	require.NoError(t, err)
	require.Positive(t, total, "no statement was measured")
	return total
}

// Vacuum vacuums and analyzes tables, until no passing snapshot has kept it from doing so in full.
func (s *Storage) Vacuum(t testing.TB, tables ...string) {
	t.Helper()
	for _, table := range tables {
		Eventually(t, table+" is vacuumed", func() bool {
			s.Exec(t, `VACUUM (ANALYZE, INDEX_CLEANUP ON) `+table)
			return s.Count(t, `pg_class WHERE oid = $1::text::regclass AND relallvisible = relpages`, table) == 1
		})
	}
}
