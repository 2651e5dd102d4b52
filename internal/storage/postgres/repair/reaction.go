package repair

import (
	"context"

	"github.com/feedline/feedline/internal/social"
	"github.com/feedline/feedline/internal/storage/postgres/db"
)

// reactionCountsSQL is what the triggers on likes should keep in the column reaction_counts of a row p of posts.
const reactionCountsSQL = `(SELECT jsonb_object_agg(reaction, n) FROM (
	SELECT reaction, count(*) AS n FROM likes WHERE post_id + 0 = p.id AND reaction > '' GROUP BY reaction) each)`

// WrongReactionCounts returns the ids of the posts whose counts of reactions differ from their likes.
func (s *Store) WrongReactionCounts(ctx context.Context) ([]social.ID, error) {
	return db.Query[social.ID](ctx, s.db.Untimed(), `
		SELECT id FROM posts p WHERE (reaction_counts IS NOT NULL OR like_count > 0)
			AND reaction_counts IS DISTINCT FROM `+reactionCountsSQL+` ORDER BY id`, nil)
}

// RecountReactions works out some posts' counts of reactions afresh.
func (s *Store) RecountReactions(ctx context.Context, posts []social.ID) error {
	return s.rebuild(ctx, posts,
		`SELECT FROM posts WHERE id = ANY (@ids::bigint[]) ORDER BY id DESC FOR NO KEY UPDATE`,
		`UPDATE posts p SET reaction_counts = `+reactionCountsSQL+` WHERE id = ANY (@ids::bigint[])`)
}
