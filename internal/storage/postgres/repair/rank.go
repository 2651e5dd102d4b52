package repair

import (
	"context"

	"github.com/feedline/feedline/internal/social"
	"github.com/feedline/feedline/internal/storage/postgres"
	"github.com/feedline/feedline/internal/storage/postgres/db"
	"github.com/feedline/feedline/internal/storage/postgres/discovery"
	"github.com/feedline/feedline/internal/storage/postgres/rule"
)

// expectedTiersSQL is what the triggers of post_tiers should keep in it.
const expectedTiersSQL = `
	SELECT DISTINCT topic_id, rank_tier(weight) AS tier, created_ms, id AS post_id, ` + rule.CircleSQL + ` AS circle, kind
	FROM posts, ` + discovery.WeightSQL + ` weight, unnest(0::bigint || topic_ids) topic_id
	WHERE kind <> 'comment' AND weight > 1`

// WrongTiers returns the ids of the posts that the rank index lacks, has wrong, or should not have.
func (s *Store) WrongTiers(ctx context.Context) ([]social.ID, error) {
	return db.Query[social.ID](ctx, s.db.Untimed(), `
		SELECT DISTINCT post_id FROM (`+expectedTiersSQL+`) expected FULL JOIN post_tiers stored USING (topic_id, tier, created_ms, post_id)
		WHERE expected.post_id IS NULL OR stored.post_id IS NULL OR lane NOT IN (0, circle) ORDER BY 1`, nil)
}

// RebuildTiers makes some posts' rows of the rank index afresh.
func (s *Store) RebuildTiers(ctx context.Context, posts []social.ID) error {
	return s.rebuild(ctx, posts,
		`SELECT FROM posts WHERE id = ANY (@ids::bigint[]) ORDER BY id FOR SHARE`,
		`DELETE FROM post_tiers WHERE post_id = ANY (@ids::bigint[])`,
		`INSERT INTO post_tiers (topic_id, lane, tier, created_ms, post_id) SELECT topic_id, lane, tier, created_ms, post_id
		FROM (`+expectedTiersSQL+` AND id = ANY (@ids::bigint[])) expected, lane_of(topic_id, kind, circle) lane`)
}

// WrongUnrankedComments returns the ids of the comments that add to a rank and should not, or the reverse.
// It passes over a user whose comments a job has yet to review or to delete.
func (s *Store) WrongUnrankedComments(ctx context.Context) ([]social.ID, error) {
	return db.Query[social.ID](ctx, s.db.Untimed(), `
		SELECT id FROM comments_to_unrank expected FULL JOIN unranked_comments stored USING (id) LEFT JOIN posts comment USING (id)
		WHERE (expected.id IS NULL OR stored.id IS NULL) AND (comment.id IS NULL OR `+rule.NotDeleted("author_id")+`
			AND author_id NOT IN (SELECT (args ->> 'user')::bigint FROM river_job WHERE kind = @job AND finalized_at IS NULL))
		ORDER BY id`, db.Args{"job": postgres.ReviewCommentsJob})
}

// ReviewComments works out again whether each of some comments adds to a rank.
func (s *Store) ReviewComments(ctx context.Context, comments []social.ID) error {
	return s.rebuild(ctx, comments,
		`SELECT FROM posts WHERE id = ANY (@ids::bigint[]) ORDER BY id FOR KEY SHARE`,
		`SELECT review_comments(@ids::bigint[])`)
}
