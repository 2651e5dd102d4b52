package clearing

import (
	"context"
	"fmt"
	"slices"

	"github.com/feedline/feedline/internal/base/collect"
	"github.com/feedline/feedline/internal/social"
	"github.com/feedline/feedline/internal/storage/postgres/db"
	"github.com/feedline/feedline/internal/storage/postgres/tables"
)

// rows deletes the rows of a table that nothing else counts or refers to.
func rows(table, column string) Part {
	return func(ctx context.Context, step Step) (int, error) {
		return step.count(ctx, `WITH gone AS (`+deleteSomeSQL(table, column)+` RETURNING 1) SELECT count(*) FROM gone`)
	}
}

// reposts deletes the rows of reposts or undone_reposts that pass on deleted posts, with their arrivals.
func reposts(table string) Part {
	return func(ctx context.Context, step Step) (int, error) {
		return step.count(ctx, `
			WITH gone AS (`+deleteSomeSQL(table, "post_id")+` RETURNING id),
			arrived AS (DELETE FROM arrivals WHERE ctid = ANY (ARRAY(
				SELECT found.ctid FROM gone, LATERAL (SELECT ctid FROM arrivals WHERE entry_id = gone.id OFFSET 0) found)))
			SELECT count(*) FROM gone`)
	}
}

// promoteReplies makes the replies to deleted comments top-level comments. Reads treat them as such already.
func promoteReplies(ctx context.Context, step Step) (int, error) {
	return step.count(ctx, `
		WITH some_replies AS (`+someRowsSQL("id", "posts", "reply_to_id")+`),
		promoted AS (UPDATE posts SET reply_to_id = NULL WHERE id = ANY (ARRAY(SELECT id FROM some_replies)))
		SELECT count(*) FROM some_replies`)
}

// notifications deletes notifications once it has deleted their activities, of which one can have any number.
func notifications(column string) Part {
	return func(ctx context.Context, step Step) (int, error) {
		ids, err := db.Query[social.ID](ctx, step.Tx, someRowsSQL("id", "notifications", column), step.args())
		if err != nil || len(ids) == 0 {
			return 0, err
		}
		step.Owners = ids
		if found, err := rows("notification_acts", "notification_id")(ctx, step); found == step.MaxRows || err != nil {
			return found, err
		}
		return len(ids), db.Exec(ctx, step.Tx, `DELETE FROM notifications WHERE id = ANY (@owners::bigint[])`, step.args())
	}
}

// pairs deletes the pairs that have a deleted object in one column, and lowers the counts at their other end.
func pairs(table tables.Pairs, column string, otherEnd []tables.Counter) Part {
	if len(otherEnd) == 0 {
		return rows(table.Table, column)
	}
	slices.SortFunc(otherEnd, func(a, b tables.Counter) int {
		return slices.Index(tables.LockOrder, a.Table) - slices.Index(tables.LockOrder, b.Table)
	})
	return func(ctx context.Context, step Step) (int, error) {
		found, err := db.Query[social.Pair](ctx, step.Tx, someRowsSQL(table.User+`, `+table.Object, table.Table, column), step.args())
		if err != nil || len(found) == 0 {
			return 0, err
		}
		args := db.Args{
			"users":   collect.Map(found, func(p social.Pair) social.ID { return p.User }),
			"objects": collect.Map(found, func(p social.Pair) social.ID { return p.Object }),
		}
		others := `@users::bigint[]`
		if column == table.User {
			others = `@objects::bigint[]`
		}
		for _, counter := range otherEnd {
			if err := db.Exec(ctx, step.Tx, `SELECT FROM `+counter.Table+` WHERE id = ANY (`+others+`) ORDER BY id FOR NO KEY UPDATE`, args); err != nil {
				return 0, err
			}
		}
		return len(found), db.Exec(ctx, step.Tx, deleteCountedSQL(table, otherEnd, others), args)
	}
}

// deleteCountedSQL returns a statement that deletes the pairs of @users and @objects, and lowers some counts
// of the rows with the ids in the array others.
func deleteCountedSQL(table tables.Pairs, counters []tables.Counter, others string) string {
	statement := `
		WITH gone AS (
			DELETE FROM ` + table.Table + ` WHERE ctid = ANY (ARRAY(
				SELECT found.ctid FROM unnest(@users::bigint[], @objects::bigint[]) pair (a, b),
					LATERAL (SELECT ctid FROM ` + table.Row("a", "b") + ` OFFSET 0) found))
			RETURNING *)`
	for i, c := range counters {
		statement += fmt.Sprintf(`, lowered_%[1]d AS (
			UPDATE %[2]s o SET %[3]s = o.%[3]s - g.n FROM (SELECT r.%[4]s AS id, count(*) AS n FROM gone r WHERE %[5]s GROUP BY 1) g
			WHERE o.id = g.id AND o.id = ANY (%[6]s))`, i, c.Table, c.Column, c.Key, c.Filter, others)
	}
	return statement + ` SELECT`
}
