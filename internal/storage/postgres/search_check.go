package postgres

import (
	"context"
	"slices"

	"github.com/jackc/pgx/v5"

	"github.com/feedline/feedline/internal/social"
	"github.com/feedline/feedline/internal/storage/postgres/db"
)

// searchableSQL is what the triggers of search_entries take from users and topics.
const searchableSQL = `
	SELECT id, 'user'::kind AS kind, follower_count AS followers, ARRAY[handle, name] AS names FROM users WHERE NOT deleted
	UNION ALL SELECT id, 'topic', follower_count, ARRAY[external_id, name] FROM topics`

// WrongSearchEntries returns the ids that the search index lacks, has wrong, or should not have. It takes
// as long as it takes: no time-out applies.
func (s *Store) WrongSearchEntries(ctx context.Context) (wrong []social.ID, err error) {
	var row struct {
		id                        int64
		agrees, waits             bool
		kind, handle, name, words string
		keys                      []string
	}
	rows, _ := s.db.Pool().Query(ctx, `
		SELECT id, coalesce(e.kind = s.kind AND e.followers = s.followers AND (e.unindexed IS NULL OR e.unindexed = s.names)
				AND e.keys <@ coalesce(k.keys, '{}') AND e.keys @> coalesce(k.keys, '{}') AND coalesce(k.kinds = ARRAY[e.kind], true), false),
			e.unindexed IS NOT NULL, coalesce(s.kind::text, ''), coalesce(s.names[1], ''), coalesce(s.names[2], ''), coalesce(e.words, ''), e.keys
		FROM (`+searchableSQL+`) s FULL JOIN search_entries e USING (id) FULL JOIN (
			SELECT id, array_agg(key COLLATE "default") AS keys, array_agg(DISTINCT kind) AS kinds FROM search_keys GROUP BY id
		) k USING (id) ORDER BY id`)
	_, err = pgx.ForEachRow(rows, []any{&row.id, &row.agrees, &row.waits, &row.kind, &row.handle, &row.name, &row.words, &row.keys}, func() error {
		words := searchWords(social.Kind(row.kind), row.handle, row.name)
		if folded := string(words) == row.words && slices.Equal(words.Keys(), row.keys); !row.agrees || (!folded && !row.waits) {
			wrong = append(wrong, social.ID(row.id))
		}
		return nil
	})
	return wrong, db.Translate(err)
}

// RebuildSearchEntries makes the entries of some ids afresh.
func (s *Store) RebuildSearchEntries(ctx context.Context, ids []social.ID) error {
	if err := s.rebuild(ctx, ids,
		`SELECT FROM users WHERE id = ANY ($1::bigint[]) ORDER BY id FOR SHARE`,
		`SELECT FROM topics WHERE id = ANY ($1::bigint[]) ORDER BY id FOR SHARE`,
		`DELETE FROM search_entries WHERE id = ANY ($1::bigint[])`,
		`DELETE FROM search_keys WHERE id = ANY ($1::bigint[])`,
		`INSERT INTO search_entries (id, kind, followers, unindexed) SELECT * FROM (`+searchableSQL+`) s WHERE id = ANY ($1::bigint[])`,
	); err != nil {
		return err
	}
	return s.IndexSearch(ctx)
}

// rebuildBatch is small because writes wait for the rows that a batch has locked.
const rebuildBatch = 1_000

// rebuild runs statements in one transaction for each batch of ids, which is their $1. No time-out applies.
func (s *Store) rebuild(ctx context.Context, ids []social.ID, statements ...string) error {
	for batch := range slices.Chunk(db.Int64s(ids), rebuildBatch) {
		if err := pgx.BeginTxFunc(ctx, s.db.Pool(), pgx.TxOptions{IsoLevel: pgx.ReadCommitted}, func(tx pgx.Tx) error {
			for _, statement := range statements {
				if _, err := tx.Exec(ctx, statement, batch); err != nil {
					return err
				}
			}
			return nil
		}); err != nil {
			return db.Translate(err)
		}
	}
	return nil
}
