package postgres

import (
	"context"

	"github.com/feedline/feedline/internal/social"
	"github.com/feedline/feedline/internal/storage/postgres/cache"
	"github.com/feedline/feedline/internal/storage/postgres/db"
)

// This file reads the facts of the visibility rule that are in no row of users or posts.

// fetchPresent returns what fills a cache that says only whether a condition holds for the id wanted.id.
func (s *Store) fetchPresent(condition string) cache.Fetch[struct{}] {
	query := `SELECT id FROM unnest((SELECT @ids::bigint[])) wanted (id) WHERE EXISTS (` + condition + ` OFFSET 0)`
	return func(ctx context.Context, ids []social.ID) (map[social.ID]*struct{}, error) {
		present := map[social.ID]*struct{}{}
		return present, db.ForEach(ctx, s.db.Reads(), query, db.Args{"ids": ids}, func(id social.ID) { present[id] = &struct{}{} })
	}
}

// ClosedRoots reports which of some posts and users, known to be deleted, keep the comments under them out
// of sight. That never changes.
func (s *Store) ClosedRoots(ctx context.Context, ids []social.ID) (closed map[social.ID]bool, err error) {
	if len(ids) == 0 {
		return nil, nil
	}
	rows, err := s.closedRoots.Load(ctx, ids)
	closed = make(map[social.ID]bool, len(ids))
	for i, row := range rows {
		closed[ids[i]] = row != nil
	}
	return closed, err
}

// HasBlockers reports whether anyone has blocked a user.
func (s *Store) HasBlockers(ctx context.Context, user social.ID) (bool, error) {
	row, err := only(s.blocked.Load(ctx, []social.ID{user}))
	return row != nil, err
}
