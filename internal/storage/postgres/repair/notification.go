package repair

import (
	"context"

	"github.com/feedline/feedline/internal/storage/postgres/db"
)

// wrongSummaries compares what triggers keep of each notification with its activities.
func (s *Store) wrongSummaries(ctx context.Context) ([]Miscount, error) {
	return db.Query[Miscount](ctx, s.db.Untimed(), `
		SELECT 'notification', n.id, name, coalesce(stored, 0), coalesce(actual, 0) FROM notifications n
		LEFT JOIN (
			SELECT notification_id AS id, count(*) FILTER (WHERE of_actor = 1) AS actors,
				min(actor_id) FILTER (WHERE of_all = 1) AS actor_id, min(comment_id) FILTER (WHERE of_all = 1) AS comment_id,
				count(*) FILTER (WHERE superseded <> (of_actor > 1)) AS misplaced
			FROM (
				SELECT *, row_number() OVER (PARTITION BY notification_id, actor_id ORDER BY acted_ms DESC, comment_id DESC) AS of_actor,
					row_number() OVER (PARTITION BY notification_id ORDER BY acted_ms DESC, comment_id DESC, actor_id DESC) AS of_all
				FROM notification_acts) ranked
			GROUP BY 1) a USING (id),
		LATERAL (VALUES
			('actor_count', n.actor_count, a.actors),
			('latest_actor_id', n.latest_actor_id, a.actor_id),
			('latest_comment_id', n.latest_comment_id, a.comment_id),
			('the number of misplaced activities', a.misplaced, 0)) summary (name, stored, actual)
		WHERE coalesce(stored, 0) <> coalesce(actual, 0) ORDER BY n.id, name`, nil)
}
