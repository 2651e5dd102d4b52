package discovery

import (
	"context"

	"github.com/feedline/feedline/internal/base/collect"
	"github.com/feedline/feedline/internal/social"
	"github.com/feedline/feedline/internal/storage/postgres/db"
	"github.com/feedline/feedline/internal/storage/postgres/rule"
)

// reviewBatch is small because a like waits for the batch if its post has one of the comments.
const reviewBatch = 500

// ReviewComments works out again, for one batch of a user's comments, whether each adds to the rank of the
// post that it is on. The batch starts below a position. It returns the position at which the next batch
// starts, or social.Bottom after the last one.
func ReviewComments(ctx context.Context, tx db.Tx, author social.ID, below social.Position) (social.Position, error) {
	// The lock keeps a comment from being deleted between this statement and the next.
	comments, err := db.Query[social.Position](ctx, tx, `
		SELECT created_ms, id FROM posts WHERE author_id = @author AND kind = 'comment' AND `+rule.CircleSQL+` = @author
			AND (created_ms, id) < (@time::bigint, @id::bigint)
		ORDER BY created_ms DESC, id DESC LIMIT @size::int FOR KEY SHARE`,
		db.Args{"author": author, "time": below.Time, "id": below.ID, "size": reviewBatch})
	if err != nil {
		return below, err
	}
	next := social.Bottom()
	if len(comments) == reviewBatch {
		next = comments[reviewBatch-1]
	}
	ids := collect.Map(comments, func(comment social.Position) social.ID { return comment.ID })
	return next, db.Exec(ctx, tx, `SELECT review_comments(@ids::bigint[])`, db.Args{"ids": ids})
}
