package postgres

import (
	"context"

	"github.com/feedline/feedline/internal/base/collect"
	"github.com/feedline/feedline/internal/social"
	"github.com/feedline/feedline/internal/storage/postgres/cache"
	"github.com/feedline/feedline/internal/storage/postgres/db"
	"github.com/feedline/feedline/internal/storage/postgres/rule"
)

// This file answers questions of sight that no cached row of users or posts does.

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

// SeeUsers reports, for pairs of users, whether the first can see the second. It locks nothing.
func (t *Tx) SeeUsers(pairs []social.Pair) (map[social.Pair]bool, error) {
	if len(pairs) == 0 {
		return nil, nil
	}
	seen, err := db.Query[social.Pair](t.ctx, t.tx, `
		SELECT a, b FROM `+pairsSQL+`, LATERAL (SELECT id FROM users WHERE id = b OFFSET 0) u WHERE `+rule.Viewer{ID: "a"}.CanSeeUser("u.id"), pairArgs(pairs))
	return collect.Set(seen), err
}
