package bulk

import (
	"context"
	"slices"
	"strings"

	"github.com/feedline/feedline/internal/base/collect"
	"github.com/feedline/feedline/internal/social"
	"github.com/feedline/feedline/internal/storage/postgres/db"
	"github.com/feedline/feedline/internal/storage/postgres/tables"
)

// followRules says that an imported follow needs no approval, and takes the place of a waiting request.
// It never brings back a follow that its target, or a group's admin, has ended. The arguments are what a
// file calls the two ends.
func followRules(userColumn, targetColumn string) pairRules {
	return pairRules{
		targetColumn: targetColumn, barred: blocksAndBansSQL, finish: finishFollows,
		checkMore: func(ctx context.Context, run *importRun) error { return checkFollowLimit(ctx, run, userColumn) },
		alsoEnded: `EXISTS (SELECT FROM ` + tables.RemovedFollowers.Row("p.target_id", "p.user_id") + `)
			OR EXISTS (SELECT FROM ` + tables.RemovedMembers.Row("p.user_id", "p.target_id") + `)`,
		stale: staleLists{lists: followListsSQL(`SELECT user_id, target_id, target_kind FROM ` + inBatchSQL), readers: batchUsersSQL},
	}
}

// blocksAndBansSQL returns each user with each user or group that they cannot follow.
const blocksAndBansSQL = blocksEitherWaySQL + ` UNION ALL SELECT user_id, group_id FROM group_bans`

// followCountSQL is the number of follows and requests of the user u, which the limit on follows applies to.
func followCountSQL() string {
	counts := slices.Concat(tables.Follows.UserCounts, tables.FollowRequests.UserCounts)
	return `(` + strings.Join(collect.Map(counts, func(count tables.Count) string { return `u.` + count.Column }), ` + `) + `)`
}

// checkFollowLimit finds the rows that would take a user past the limit on follows.
func checkFollowLimit(ctx context.Context, run *importRun, userColumn string) error {
	eager, err := run.conn.Exec(ctx, `
		CREATE TEMP TABLE eager AS
		SELECT actor, coalesce(`+followCountSQL()+`, 0) AS had
		FROM (SELECT actor, count(*) FROM staged GROUP BY 1) e LEFT JOIN users u ON u.external_id = actor
		WHERE count + coalesce(`+followCountSQL()+`, 0) > @most`, db.Args{"most": social.MaxFollows})
	if err != nil || eager.RowsAffected() == 0 {
		return err
	}
	_, err = run.conn.Exec(ctx, `
		INSERT INTO faults
		SELECT line, @column::text, format('user %s would follow more than %s, the most allowed', to_json(actor), @most::int)
		FROM (
			SELECT actor, array_agg(line) AS lines, had + row_number() OVER (PARTITION BY actor ORDER BY min(line)) AS total
			FROM `+pairEndsSQL+` JOIN eager USING (actor)
			WHERE b.matches = 1 AND NOT EXISTS (SELECT FROM follows f WHERE f.follower_id = a.id AND f.target_id = b.id)
				AND NOT EXISTS (SELECT FROM follow_requests r WHERE r.follower_id = a.id AND r.target_id = b.id)
				AND NOT `+hasPairSQL(blocksAndBansSQL, "a.id", "coalesce(b.author_id, b.id)")+`
			GROUP BY actor, s.asked, target, had
		) pairs, unnest(lines) line
		WHERE total > @most::int
		ON CONFLICT DO NOTHING`, db.Args{"most": social.MaxFollows, "column": userColumn})
	return err
}

func finishFollows(ctx context.Context, b *importBatch) error {
	if err := b.takeBack(ctx, "follow_requests", social.ActivityFollowRequest, `SELECT user_id, target_id FROM `+inBatchSQL); err != nil {
		return err
	}
	if _, err := b.run(ctx, `
		INSERT INTO follow_options SELECT user_id, target_id, options[1], options[2], options[3], options[4]
		FROM `+inBatchSQL+` AND options IS NOT NULL`, nil); err != nil {
		return err
	}
	over, err := b.run(ctx, `SELECT FROM users u WHERE id IN (SELECT user_id FROM `+inBatchSQL+`) AND `+followCountSQL()+` > @most`,
		db.Args{"most": social.MaxFollows})
	if over > 0 {
		return social.Errorf(social.CodeConflict, "a user reached the limit of %d follows while the import ran", social.MaxFollows)
	}
	return err
}

// takeBack deletes some pairs from follows or follow_requests, lowers their counts, and takes them out of
// unread notifications. pairs is a query over the batch.
func (b *importBatch) takeBack(ctx context.Context, table string, told social.ActivityKind, pairs string) error {
	rows := table + ` WHERE (follower_id, target_id) IN (` + pairs + `)`
	if found, err := b.run(ctx, `SELECT WHERE (SELECT count(*) > 0 FROM `+rows+`)`, nil); found == 0 || err != nil {
		return err
	}
	if err := b.count(ctx, table, `(SELECT * FROM `+rows+`)`, false, nil); err != nil {
		return err
	}
	_, err := b.run(ctx, `
		WITH ended AS (DELETE FROM `+rows+` RETURNING follower_id, target_id)
		DELETE FROM notification_acts a USING ended, notifications n
		WHERE n.subject_id = ended.target_id AND n.kind = @kind AND n.read_ms IS NULL
			AND a.notification_id = n.id AND a.actor_id = ended.follower_id`, db.Args{"kind": string(told)})
	return err
}
