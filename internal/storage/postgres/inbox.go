package postgres

import (
	"context"
	"time"

	"github.com/feedline/feedline/internal/base/collect"
	"github.com/feedline/feedline/internal/social"
	"github.com/feedline/feedline/internal/storage/postgres/db"
	"github.com/feedline/feedline/internal/storage/postgres/rule"
)

// activationPause is the least time between two statements that activate readers, where there are standbys.
// Those commits would otherwise be most of what reads cost the primary.
const activationPause = 50 * time.Millisecond

type activation struct {
	reader   social.ID
	seen     int64
	lifetime time.Duration
}

// Activate makes a reader active for a lifetime, under a new inbox version that it returns. If their version
// is no longer seen, or a write is changing it, it returns zero. Concurrent callers share a statement.
func (s *Store) Activate(ctx context.Context, reader social.ID, seen int64, lifetime time.Duration) (int64, error) {
	wanted := activation{reader: reader, seen: seen, lifetime: lifetime}
	versions, err := s.activations(ctx, wanted)
	return versions[wanted], err
}

func (s *Store) activateAll(ctx context.Context, wanted []activation) (map[activation]int64, error) {
	type row struct {
		Place   int
		Version int64
	}
	versions := map[activation]int64{}
	return versions, db.ForEach(ctx, s.db.Primary(), `
		WITH wanted AS MATERIALIZED (
			SELECT reader, n, now() + millis * interval '1 millisecond' AS until
			FROM unnest(@readers::bigint[], @seen::bigint[], @millis::bigint[]) WITH ORDINALITY asked (reader, seen, millis, n)
			WHERE EXISTS (SELECT FROM users WHERE id = reader AND NOT deleted OFFSET 0) AND (
				NOT EXISTS (SELECT FROM readers WHERE user_id = reader OFFSET 0)
				OR EXISTS (SELECT FROM readers WHERE user_id = reader AND inbox_version = seen FOR NO KEY UPDATE SKIP LOCKED))),
		activated AS (
			INSERT INTO readers AS r (user_id, active_until) SELECT DISTINCT ON (reader) reader, until FROM wanted ORDER BY reader
			ON CONFLICT (user_id) DO UPDATE SET inbox_version = DEFAULT, active_until = excluded.active_until
			WHERE r.inbox_version = ANY (@seen::bigint[]) -- No two readers have the same version.
			RETURNING user_id, inbox_version)
		SELECT n - 1, inbox_version FROM activated JOIN wanted ON reader = user_id`, db.Args{
		"readers": collect.Map(wanted, func(a activation) social.ID { return a.reader }),
		"seen":    collect.Map(wanted, func(a activation) int64 { return a.seen }),
		"millis":  collect.Map(wanted, func(a activation) int64 { return a.lifetime.Milliseconds() }),
	}, func(r row) { versions[wanted[r.Place]] = r.Version })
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
