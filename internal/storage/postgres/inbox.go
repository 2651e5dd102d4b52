package postgres

import (
	"context"
	"time"

	"github.com/feedline/feedline/internal/base/collect"
	"github.com/feedline/feedline/internal/social"
	"github.com/feedline/feedline/internal/storage/postgres/db"
	"github.com/feedline/feedline/internal/storage/postgres/rule"
)

// Activate makes a reader active for d, under a new inbox version that it returns. If their version
// is no longer seen, someone else has got there first, and it returns zero.
func (s *Store) Activate(ctx context.Context, reader social.ID, seen int64, d time.Duration) (int64, error) {
	return db.QueryRow[int64](ctx, s.db.Primary(), `
		INSERT INTO readers AS r (user_id, active_until)
		SELECT id, now() + @millis::bigint * interval '1 millisecond' FROM users WHERE id = @reader AND NOT deleted
		ON CONFLICT (user_id) DO UPDATE SET inbox_version = DEFAULT, active_until = excluded.active_until
		WHERE r.inbox_version = @seen RETURNING inbox_version`, db.Args{"reader": reader, "seen": seen, "millis": d.Milliseconds()})
}

// DiscardInboxes raises the inbox versions of readers, which discards their inboxes and their feed filters.
// It inserts even for an inactive reader, so that it cannot miss an Activate that has not committed yet.
func (t *Tx) DiscardInboxes(readers ...social.ID) error {
	if len(readers) == 0 {
		return nil
	}
	return t.exec(`
		INSERT INTO readers (user_id) SELECT DISTINCT unnest(@ids::bigint[]) ON CONFLICT (user_id) DO UPDATE SET inbox_version = DEFAULT`,
		db.Args{"ids": readers})
}

// OnFeedFilterChange has fn called with each reader whose filter may have changed, or with zero for all.
// fn must not block.
func (s *Store) OnFeedFilterChange(fn func(reader social.ID)) { s.changes.Listen("readers", fn) }

// FeedFilters reads the filters of readers, in no order.
func (s *Store) FeedFilters(ctx context.Context, readers []social.ID) ([]*social.FeedFilter, error) {
	filters, err := db.Query[social.FeedFilter](ctx, s.db.Reads(), `
		SELECT reader, coalesce((SELECT inbox_version FROM readers WHERE user_id = reader), 0),
			ARRAY(SELECT target_id FROM follows WHERE follower_id = reader ORDER BY 1),
			ARRAY(`+rule.Silenced("reader")+` ORDER BY 1),
			ARRAY(SELECT user_id FROM blocks WHERE target_id = reader ORDER BY 1),
			ARRAY(SELECT group_id FROM group_admins WHERE user_id = reader ORDER BY 1),
			ARRAY(`+rule.TurnedOff("reader", social.KindBlog)+` ORDER BY 1),
			ARRAY(`+rule.TurnedOff("reader", social.KindComment)+` ORDER BY 1),
			ARRAY(`+rule.TurnedOff("reader", social.KindRepost)+` ORDER BY 1)
		FROM unnest((SELECT @readers::bigint[])) AS reader`, db.Args{"readers": readers})
	return collect.Map(filters, func(filter social.FeedFilter) *social.FeedFilter { return &filter }), err
}
