package postgres

import (
	"context"
	"time"

	"github.com/feedline/feedline/internal/social"
	"github.com/feedline/feedline/internal/storage/postgres/db"
)

// Activate makes a reader active for d, under a new inbox version that it returns. If their version
// is no longer seen, someone else has got there first, and it returns zero.
func (s *Store) Activate(ctx context.Context, reader social.ID, seen int64, d time.Duration) (version int64, err error) {
	err = s.db.One(ctx, `
		INSERT INTO readers AS r (user_id, active_until)
		SELECT id, now() + $3::bigint * interval '1 millisecond' FROM users WHERE id = $1 AND NOT deleted
		ON CONFLICT (user_id) DO UPDATE SET inbox_version = DEFAULT, active_until = excluded.active_until
		WHERE r.inbox_version = $2 RETURNING inbox_version`, []any{reader, seen, d.Milliseconds()}, &version)
	return version, err
}

// DiscardInboxes raises the inbox versions of readers, which discards their inboxes and their feed filters.
// It inserts even for an inactive reader, so that it cannot miss an Activate that has not committed yet.
func (t *Tx) DiscardInboxes(readers ...social.ID) error {
	if len(readers) == 0 {
		return nil
	}
	return t.exec(`
		INSERT INTO readers (user_id) SELECT DISTINCT unnest(@ids::bigint[]) ON CONFLICT (user_id) DO UPDATE SET inbox_version = DEFAULT`,
		db.Args{"ids": db.Int64s(readers)})
}

// OnFeedFilterChange has fn called with each reader whose filter may have changed, or with zero for all.
// fn must not block.
func (s *Store) OnFeedFilterChange(fn func(reader social.ID)) { s.changes.Listen("readers", fn) }

// FeedFilters reads the filters of readers, in no order.
func (s *Store) FeedFilters(ctx context.Context, readers []social.ID) ([]*social.FeedFilter, error) {
	filters := make([]*social.FeedFilter, 0, len(readers))
	var reader social.ID
	var version int64
	var followed, silenced []int64
	err := s.db.Each(ctx, `
		SELECT reader, coalesce((SELECT inbox_version FROM readers WHERE user_id = reader), 0),
			ARRAY(SELECT target_id FROM follows WHERE follower_id = reader ORDER BY 1),
			ARRAY(SELECT hidden_id FROM hidden_users WHERE user_id = reader ORDER BY 1)
		FROM unnest((SELECT $1::bigint[])) AS reader`,
		[]any{db.Int64s(readers)}, []any{&reader, &version, &followed, &silenced}, func() {
			filters = append(filters, &social.FeedFilter{Reader: reader, Version: version, Followed: db.IDs(followed), Silenced: db.IDs(silenced)})
		})
	return filters, err
}
