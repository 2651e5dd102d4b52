package bulk

import (
	"context"

	"github.com/feedline/feedline/internal/social"
	"github.com/feedline/feedline/internal/storage/postgres/tables"
)

// blockRules says that a block ends the follows and requests between its two users.
func blockRules() pairRules {
	return pairRules{
		finish: endFollows,
		stale: staleLists{
			lists:   followListsSQL(`SELECT *, 'user' FROM (` + batchEitherWaySQL + `) pairs`),
			readers: `SELECT user_id FROM (` + batchEitherWaySQL + `) pairs`,
		},
	}
}

// batchEitherWaySQL returns each pair of users in a batch twice, once in each order.
const batchEitherWaySQL = `SELECT user_id, target_id FROM ` + inBatchSQL + ` UNION ALL SELECT target_id, user_id FROM ` + inBatchSQL

const blocksEitherWaySQL = `SELECT user_id, target_id FROM blocks UNION ALL SELECT target_id, user_id FROM blocks`

// endFollows removes the follows and the requests between the users of a batch.
func endFollows(ctx context.Context, b *importBatch) error {
	if _, err := b.run(ctx, `
		INSERT INTO removed_followers (user_id, follower_id) SELECT user_id, target_id FROM `+inBatchSQL+`
			AND (`+tables.Follows.Has("planned.target_id", "planned.user_id")+` OR `+tables.FollowRequests.Has("planned.target_id", "planned.user_id")+`)
		ON CONFLICT (user_id, follower_id) DO UPDATE SET created_ms = DEFAULT`, nil); err != nil {
		return err
	}
	if err := b.takeBack(ctx, "follows", social.ActivityFollow, batchEitherWaySQL); err != nil {
		return err
	}
	return b.takeBack(ctx, "follow_requests", social.ActivityFollowRequest, batchEitherWaySQL)
}
