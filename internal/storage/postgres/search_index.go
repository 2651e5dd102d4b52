package postgres

import (
	"context"
	"strings"

	"github.com/jackc/pgx/v5"

	"github.com/feedline/feedline/internal/social"
	"github.com/feedline/feedline/internal/storage/postgres/db"
)

const (
	// searchBatch is small because a follow of one of its users waits for the batch.
	searchBatch = 1_000
	// vacuumFrom is the number of names from which searches should not wait for autovacuum.
	vacuumFrom = 10 * searchBatch
)

// IndexSearch indexes every name that waits, but for those whose rows another transaction holds. It takes
// as long as it takes: no time-out applies.
func (s *Store) IndexSearch(ctx context.Context) error {
	var waiting bool
	if err := s.db.One(ctx, `SELECT true AS names_wait FROM search_entries WHERE unindexed IS NOT NULL ORDER BY id LIMIT 1`, nil, &waiting); !waiting {
		return err
	}
	var last int64
	total := 0
	for more := true; more; {
		ids, err := s.indexSearchBatch(ctx, last)
		if err != nil {
			return err
		}
		if total, more = total+len(ids), len(ids) == searchBatch; more {
			last = ids[len(ids)-1]
		}
		if more && total%(100*searchBatch) == 0 {
			s.opts.Log.InfoContext(ctx, "indexing names for search", "done", total)
		}
	}
	if total < vacuumFrom {
		return nil
	}
	_, err := s.db.Pool().Exec(ctx, `VACUUM (ANALYZE, SKIP_LOCKED) search_entries, search_keys`)
	s.opts.Fallback(ctx, "vacuum the search index", db.Translate(err))
	return nil
}

// IndexSomeSearch is one batch of IndexSearch.
func (s *Store) IndexSomeSearch(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, s.opts.Timeout)
	defer cancel()
	_, err := s.indexSearchBatch(ctx, 0)
	return err
}

// indexSearchBatch indexes the first waiting entries past an id, and returns their ids in order.
func (s *Store) indexSearchBatch(ctx context.Context, after int64) (ids []int64, err error) {
	err = pgx.BeginTxFunc(ctx, s.db.Pool(), pgx.TxOptions{IsoLevel: pgx.ReadCommitted}, func(tx pgx.Tx) error {
		// After an import the planner may still take these tables for empty.
		if _, err := tx.Exec(ctx, `SET LOCAL enable_seqscan = off; SET LOCAL enable_sort = off; SET LOCAL enable_hashjoin = off; SET LOCAL enable_mergejoin = off`); err != nil {
			return err
		}
		var id int64
		var kind, handle, name string
		var words, keys []string
		rows, _ := tx.Query(ctx, `
			SELECT id, kind::text, unindexed[1], unindexed[2] FROM search_entries WHERE unindexed IS NOT NULL AND id > $1
			ORDER BY id LIMIT $2 FOR NO KEY UPDATE SKIP LOCKED`, after, searchBatch)
		if _, err := pgx.ForEachRow(rows, []any{&id, &kind, &handle, &name}, func() error {
			found := searchWords(social.Kind(kind), handle, name)
			ids, words, keys = append(ids, id), append(words, string(found)), append(keys, strings.Join(found.Keys(), "\t"))
			return nil
		}); err != nil || len(ids) == 0 {
			return err
		}
		if _, err := tx.Exec(ctx, `
			DELETE FROM search_keys WHERE ctid = ANY (ARRAY(
				SELECT k.ctid FROM search_entries e, unnest(e.keys) old (key),
					LATERAL (SELECT ctid FROM search_keys WHERE kind = e.kind AND key = old.key AND id = e.id OFFSET 0) k
				WHERE e.id = ANY ($1::bigint[])))`, ids); err != nil {
			return err
		}
		_, err := tx.Exec(ctx, `
			WITH indexed AS (
				UPDATE search_entries e SET unindexed = NULL, words = batch.words, keys = string_to_array(batch.keys, chr(9))
				FROM unnest($1::bigint[], $2::text[], $3::text[]) batch (id, words, keys) WHERE e.id = batch.id RETURNING e.id, e.kind, e.keys)
			INSERT INTO search_keys SELECT id, kind, unnest(keys) FROM indexed`, ids, words, keys)
		return err
	})
	return ids, db.Translate(err)
}

// searchWords takes the two texts of the column unindexed.
func searchWords(kind social.Kind, handle, name string) social.SearchWords {
	if kind == social.KindTopic {
		return (&social.Topic{ExternalID: handle, TopicDetails: social.TopicDetails{Name: name}}).SearchWords()
	}
	return social.Profile{Handle: handle, Name: name}.SearchWords()
}
