// Package clearing removes the rows that refer to deleted users, posts, topics, groups and reports. There may be
// millions, so it works in steps that each touch a bounded number. Reads leave those rows out meanwhile,
// and the stored counts of other objects equal their rows between any two steps.
package clearing

import (
	"context"
	"slices"

	"github.com/feedline/feedline/internal/social"
	"github.com/feedline/feedline/internal/storage/postgres/db"
	"github.com/feedline/feedline/internal/storage/postgres/tables"
)

// Step says whose rows to remove, in which transaction, and how many at most.
type Step struct {
	Tx      db.Tx
	Owners  []social.ID // the deleted objects
	MaxRows int
}

// Part removes one sort of row, such as likes, and returns how many it found. If that is fewer than
// step.MaxRows, there are no more.
type Part func(ctx context.Context, step Step) (found int, err error)

// Parts returns what clears objects of some kinds, in order. The posts of a user or a group are not among
// it: each post has parts of its own.
func Parts(kinds ...social.Kind) (parts []Part) {
	if slices.Contains(kinds, social.KindUser) {
		for _, table := range tables.AllPairs {
			parts = append(parts, pairs(table, table.User, table.ObjectCounters(table.ObjectKinds...)))
		}
		parts = append(parts,
			rows("notification_acts", "actor_id"), notifications("recipient_id"),
			rows("undone_reposts", "user_id"), rows("former_blocks", "user_id"), rows("ended_pairs", "user_id"), rows("ended_pairs", "object_id"),
			rows("feed_marks", "user_id"), rows("arrivals", "source_id"),
			rows("undone_activities", "actor_id"), rows("undone_activities", "recipient_id"), rows("post_counts", "owner_id"))
	}
	if slices.ContainsFunc(kinds, social.Kind.IsPost) {
		parts = append(parts, reposts("reposts"), reposts("undone_reposts"), rows("former_mentions", "post_id"))
	}
	if slices.ContainsFunc(kinds, social.Kind.TakesComments) {
		parts = append(parts, rows("notification_acts", "comment_id"))
	}
	if !slices.Contains(kinds, social.KindReport) {
		parts = append(parts, notifications("subject_id"))
	}
	if slices.Contains(kinds, social.KindGroup) {
		parts = append(parts, rows("ended_pairs", "object_id"))
	}
	// The parts that lock other users' rows come last, so that a transaction that runs them all holds those briefly.
	if slices.Contains(kinds, social.KindComment) {
		parts = append(parts, promoteReplies)
	}
	for _, table := range slices.Backward(tables.AllPairs) {
		objectKinds := slices.DeleteFunc(slices.Clone(kinds), func(kind social.Kind) bool { return !table.HasObjects(kind) })
		if len(objectKinds) > 0 && table.Table != tables.Reposts.Table {
			parts = append(parts, pairs(table, table.Object, table.UserCounters(objectKinds...)))
		}
	}
	if slices.Contains(kinds, social.KindTopic) {
		parts = append(parts, rows("topic_posts", "topic_id"), rows("post_counts", "owner_id"))
	}
	return parts
}

func (s Step) args() db.Args { return db.Args{"owners": s.Owners, "size": s.MaxRows} }

// count runs a query that returns one number.
func (s Step) count(ctx context.Context, query string) (int, error) {
	return db.QueryRow[int](ctx, s.Tx, query, s.args())
}

// someRowsSQL returns a query for some columns of up to @size rows of a table that have one of @owners in a column.
func someRowsSQL(columns, table, column string) string {
	return rowsOfSQL(columns, table, column, `(SELECT @owners::bigint[])`)
}

// rowsOfSQL is someRowsSQL for any array of ids. The range and the order make PostgreSQL use the column's
// index. With an equality it would scan the table whenever one id has most of its rows.
func rowsOfSQL(columns, table, column, ids string) string {
	return `SELECT found.* FROM unnest(` + ids + `) owner, LATERAL (
		SELECT ` + columns + ` FROM ` + table + ` WHERE ` + column + ` BETWEEN owner AND owner ORDER BY ` + column + ` LIMIT (SELECT @size::int)
	) found LIMIT (SELECT @size::int)`
}

// deleteSomeSQL returns a statement that deletes the rows of someRowsSQL.
func deleteSomeSQL(table, column string) string {
	return `DELETE FROM ` + table + ` WHERE ctid = ANY (ARRAY(` + someRowsSQL("ctid", table, column) + `))`
}
