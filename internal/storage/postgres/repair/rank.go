package repair

import (
	"context"

	"github.com/feedline/feedline/internal/social"
	"github.com/feedline/feedline/internal/storage/postgres/db"
)

// dueTiersSQL is what the triggers of post_tiers keep in it.
const dueTiersSQL = `
	SELECT DISTINCT topic_id, rank_tier(weight) AS tier, created_ms, id AS post_id
	FROM posts, rank_weight(like_count, comment_count, repost_count) weight, unnest(0::bigint || topic_ids) topic_id
	WHERE kind <> 'comment' AND weight > 1`

// WrongTiers returns the ids of the posts that the rank index lacks, has wrong, or should not have.
func (s *Store) WrongTiers(ctx context.Context) ([]social.ID, error) {
	return db.Query[social.ID](ctx, s.db.Untimed(), `
		SELECT DISTINCT post_id FROM (`+dueTiersSQL+`) due FULL JOIN post_tiers kept USING (topic_id, tier, created_ms, post_id)
		WHERE due.post_id IS NULL OR kept.post_id IS NULL ORDER BY 1`, nil)
}

// RebuildTiers makes some posts' rows of the rank index afresh.
func (s *Store) RebuildTiers(ctx context.Context, posts []social.ID) error {
	return s.rebuild(ctx, posts,
		`SELECT FROM posts WHERE id = ANY (@ids::bigint[]) ORDER BY id FOR SHARE`,
		`DELETE FROM post_tiers WHERE post_id = ANY (@ids::bigint[])`,
		`INSERT INTO post_tiers `+dueTiersSQL+` AND id = ANY (@ids::bigint[])`)
}
