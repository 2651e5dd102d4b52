package discovery

import (
	"context"
	"strings"

	"github.com/feedline/feedline/internal/base/collect"
	"github.com/feedline/feedline/internal/social"
	"github.com/feedline/feedline/internal/storage/postgres/db"
)

const (
	// searchBatch is small because a follow of one of its users waits for the batch.
	searchBatch = 1_000
	// After this many names the index is vacuumed at once, so that searches need not wait for autovacuum.
	vacuumFrom = 10 * searchBatch
)

// IndexSearch indexes every name that waits, but for those whose rows another transaction holds. It takes
// as long as it takes: no time-out applies.
func (s *Store) IndexSearch(ctx context.Context) error {
	const anyWaits = `SELECT true AS names_wait FROM search_entries WHERE unindexed IS NOT NULL ORDER BY id LIMIT 1`
	if waiting, err := db.QueryRow[bool](ctx, s.db.Primary(), anyWaits, nil); !waiting {
		return err
	}
	var last social.ID
	total := 0
	for more := true; more; {
		ids, err := s.indexSearchBatch(ctx, last, skipHeldRows)
		if err != nil {
			return err
		}
		if total, more = total+len(ids), len(ids) == searchBatch; more {
			last = ids[len(ids)-1]
		}
		if more && total%(100*searchBatch) == 0 {
			s.log.InfoContext(ctx, "indexing names for search", "done", total)
		}
	}
	if total < vacuumFrom {
		return nil
	}
	_, err := s.db.Pool().Exec(ctx, `VACUUM (ANALYZE, SKIP_LOCKED) search_entries, search_keys`) // It cannot run in a transaction.
	s.fallback(ctx, "vacuum the search index", db.Translate(err))
	return nil
}

// IndexSomeSearch is one batch of IndexSearch. If other transactions hold all the names that are left, as
// another process does while it indexes them, it waits for those transactions.
func (s *Store) IndexSomeSearch(ctx context.Context) error {
	ids, err := s.indexSearchBatch(ctx, 0, skipHeldRows)
	if err == nil && len(ids) == 0 {
		_, err = s.indexSearchBatch(ctx, 0, waitForHeldRows)
	}
	return err
}

// The locks with which a batch can take its entries.
const (
	waitForHeldRows = `FOR NO KEY UPDATE`
	skipHeldRows    = `FOR NO KEY UPDATE SKIP LOCKED`
)

// indexSearchBatch indexes the first waiting entries past an id, and returns their ids in order.
func (s *Store) indexSearchBatch(ctx context.Context, after social.ID, lock string) (ids []social.ID, err error) {
	type entry struct {
		ID           social.ID
		Kind         social.Kind
		Handle, Name string
	}
	err = s.db.InTransaction(ctx, func(ctx context.Context, tx db.Tx) error {
		// After an import the planner may still take these tables for empty.
		if err := db.Exec(ctx, tx, `SET LOCAL enable_sort = off; SET LOCAL enable_hashjoin = off; SET LOCAL enable_mergejoin = off`, nil); err != nil {
			return err
		}
		waiting, err := db.Query[entry](ctx, tx, `
			SELECT id, kind::text, unindexed[1], unindexed[2] FROM search_entries WHERE unindexed IS NOT NULL AND id > @after
			ORDER BY id LIMIT @size::int `+lock, db.Args{"after": after, "size": searchBatch})
		if ids = collect.Map(waiting, func(e entry) social.ID { return e.ID }); err != nil || len(ids) == 0 {
			return err
		}
		var words, keys []string
		for _, e := range waiting {
			found := SearchWords(e.Kind, e.Handle, e.Name)
			words, keys = append(words, string(found)), append(keys, strings.Join(found.Keys(), "\t"))
		}
		args := db.Args{"ids": ids, "words": words, "keys": keys}
		if err := db.Exec(ctx, tx, `
			DELETE FROM search_keys WHERE ctid = ANY (ARRAY(
				SELECT k.ctid FROM search_entries e, unnest(e.keys) old (key),
					LATERAL (SELECT ctid FROM search_keys WHERE kind = e.kind AND key = old.key AND id = e.id OFFSET 0) k
				WHERE e.id = ANY (@ids::bigint[])))`, args); err != nil {
			return err
		}
		return db.Exec(ctx, tx, `
			WITH indexed AS (
				UPDATE search_entries e SET unindexed = NULL, words = batch.words, keys = string_to_array(batch.keys, chr(9))
				FROM unnest(@ids::bigint[], @words::text[], @keys::text[]) batch (id, words, keys) WHERE e.id = batch.id RETURNING e.id, e.kind, e.keys)
			INSERT INTO search_keys SELECT id, kind, unnest(keys) FROM indexed`, args)
	})
	return ids, err
}

// SearchWords returns the words of an entry, given the two texts of its column unindexed.
func SearchWords(kind social.Kind, handle, name string) social.SearchWords {
	if kind != social.KindUser { // A group is found as a topic is.
		return (&social.Topic{ExternalID: handle, Details: social.Details{Name: name}}).SearchWords()
	}
	return social.Profile{Handle: handle, Name: name}.SearchWords()
}
