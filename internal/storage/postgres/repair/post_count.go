package repair

import (
	"context"

	"github.com/feedline/feedline/internal/social"
	"github.com/feedline/feedline/internal/storage/postgres/db"
)

// postCountsSQL is what the triggers of post_counts should keep in it.
const postCountsSQL = `
	SELECT owner AS owner_id, count(*) AS posts FROM posts, unnest(author_id || topic_ids) owner WHERE subject_id IS NULL GROUP BY 1`

// WrongPostCounts returns the ids of the users and topics whose counts of posts differ from their posts.
func (s *Store) WrongPostCounts(ctx context.Context) ([]social.ID, error) {
	return db.Query[social.ID](ctx, s.db.Untimed(), `
		SELECT owner_id FROM (`+postCountsSQL+`) expected FULL JOIN post_counts stored USING (owner_id)
		WHERE coalesce(expected.posts, 0) <> coalesce(stored.posts, 0)
			AND owner_id IN (SELECT id FROM users WHERE NOT deleted UNION ALL SELECT id FROM topics) ORDER BY 1`, nil)
}

// RecountPosts works out some counts of posts afresh.
func (s *Store) RecountPosts(ctx context.Context, owners []social.ID) error {
	return s.rebuild(ctx, owners,
		// This locks the counts, so that no write slips between counting and storing.
		`INSERT INTO post_counts SELECT unnest(@ids::bigint[]), 0 ON CONFLICT (owner_id) DO UPDATE SET posts = 0`,
		`UPDATE post_counts stored SET posts = expected.posts FROM (`+postCountsSQL+`) expected
		WHERE stored.owner_id = expected.owner_id AND expected.owner_id = ANY (@ids::bigint[])`)
}
