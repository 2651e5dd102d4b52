// Package repair finds and mends what `feedline check` compares in the database: stored counts, the
// summaries of notifications, and the tables that triggers keep for search and ranks. Its comparisons
// read whole tables, so no time-out applies to them.
package repair

import (
	"context"
	"slices"

	"github.com/feedline/feedline/internal/social"
	"github.com/feedline/feedline/internal/storage/postgres/db"
	"github.com/feedline/feedline/internal/storage/postgres/discovery"
)

// Store compares and mends. It is safe beside running servers.
type Store struct {
	db        *db.DB
	discovery *discovery.Store
}

// New returns a Store.
func New(database *db.DB, index *discovery.Store) *Store {
	return &Store{db: database, discovery: index}
}

// rebuildBatch is small because writes wait for the rows that a batch has locked.
const rebuildBatch = 1_000

// rebuild runs statements in one transaction for each batch of ids, which they get as @ids.
func (s *Store) rebuild(ctx context.Context, ids []social.ID, statements ...string) error {
	for batch := range slices.Chunk(ids, rebuildBatch) {
		if err := s.db.InUntimedTransaction(ctx, func(tx db.Runner) error {
			for _, statement := range statements {
				if err := db.Exec(ctx, tx, statement, db.Args{"ids": batch}); err != nil {
					return err
				}
			}
			return nil
		}); err != nil {
			return err
		}
	}
	return nil
}
