package bulk

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/jackc/pgx/v5"

	"github.com/feedline/feedline/internal/storage/postgres"
	"github.com/feedline/feedline/internal/storage/postgres/rule"
	"github.com/feedline/feedline/internal/storage/postgres/tables"
)

// exportedRows says which rows t of a table an export holds. It leaves out deleted users and all that is theirs,
// posts that have ended, and the rows of deleted posts and groups that are not cleared yet.
type exportedRows struct {
	from         string // if it is more than the table
	where, order string
	// own chooses the rows that are the data of the user %[1]d. It is empty for a table that has none.
	own string
	// ownFrom takes the place of from in the export of one user.
	ownFrom string
}

// snapshotTimeSQL is the time at which the export began, in milliseconds.
const snapshotTimeSQL = `(date_part('epoch', transaction_timestamp()) * 1000)::bigint`

// leftOutPostSQL is true for a row of posts that counts as deleted. Every file must agree on which posts have
// expired, so it goes by the time of the snapshot and not by that of the statement.
func leftOutPostSQL(post string) string {
	return strings.ReplaceAll(deletedPostSQL(post), rule.NowSQL, snapshotTimeSQL)
}

// adminsWithHeirsSQL is the table group_admins, and the members who are about to take over from a deleted
// last admin. The job that appoints them starts from that admin's row, which a restored database lacks.
func adminsWithHeirsSQL() string {
	return `(
		SELECT user_id, group_id, created_ms, as_of_ms FROM group_admins
		UNION ALL SELECT heir.follower_id, group_id, ` + snapshotTimeSQL + `, NULL
		FROM (SELECT group_id FROM group_admins GROUP BY 1 HAVING NOT bool_or(` + rule.NotDeleted("user_id") + `)) orphaned,
			LATERAL (` + postgres.HeirSQL("orphaned.group_id", "") + `) heir)`
}

// erasedUserSQL is the id of the user whom a row of river_job erases. It is null for any other job.
const erasedUserSQL = `CASE WHEN kind = '` + postgres.ClearJob + `' AND args->>'kind' = 'user' THEN (args->>'id')::bigint END`

func exportedTables() map[string]exportedRows {
	live := rule.NotDeleted
	livePost := func(post string) string {
		return `NOT EXISTS (SELECT FROM posts p WHERE p.id = ` + post + ` AND ` + leftOutPostSQL("p") + `)
			AND NOT EXISTS (SELECT FROM uncleared WHERE uncleared.id = ` + post + `)`
	}
	isUser := func(user string) string { return `EXISTS (SELECT FROM users WHERE id = ` + user + ` AND NOT deleted)` }
	// A report outlives its target, but not the account that wrote the target.
	liveReport := `(author_id IS NULL OR ` + isUser("author_id") + `)`
	liveNotification := live("recipient_id") + ` AND ` + live("subject_id") + ` AND ` + livePost("t.subject_id")
	exported := map[string]exportedRows{
		"users":              {where: `NOT deleted`, order: `id`, own: `id = %[1]d`},
		"deleted_identities": {order: `external_id_hash`},
		"identity_key":       {order: `one_row`},
		"ended_pairs":        {where: live("user_id") + ` AND ` + live("object_id"), order: `user_id, object_id, pair_table`},
		"former_accounts":    {order: `id`},
		"former_blocks":      {from: `blocks_of_former_accounts`, where: live("user_id"), order: `user_id, target_id`},
		"deleted_keys": {order: `key_hash, kind`, from: `(
			SELECT kind, key_hash FROM deleted_keys
			UNION SELECT kind, sha256(convert_to(import_key, 'UTF8')) FROM posts p WHERE ` + leftOutPostSQL("p") + ` AND import_key IS NOT NULL)`},
		"topics": {order: `id`, own: `id IN (
			SELECT target_id FROM follows WHERE follower_id = %[1]d UNION ALL SELECT unnest(topic_ids) FROM posts WHERE author_id = %[1]d)`},
		"groups": {order: `id`, own: `id IN (
			SELECT target_id FROM follows WHERE follower_id = %[1]d UNION ALL SELECT target_id FROM follow_requests WHERE follower_id = %[1]d
			UNION ALL SELECT group_id FROM posts WHERE author_id = %[1]d)`},
		"posts":          {where: `NOT ` + leftOutPostSQL("t"), order: `id`, own: `author_id = %[1]d`},
		"undone_reposts": {where: live("user_id") + ` AND ` + livePost("post_id"), order: `id`, own: `user_id = %[1]d`},
		"former_mentions": {
			where: livePost("post_id") + ` AND ` + isUser("user_id"),
			order: `post_id, user_id`, own: `post_id IN (SELECT id FROM posts WHERE author_id = %[1]d)`,
		},
		"closed_roots": {order: `id`, from: `(
			SELECT id FROM closed_roots
			UNION SELECT id FROM posts p WHERE ` + leftOutPostSQL("p") + ` AND ` + rule.ClosesItsComments("p") + `)`},
		"reports":    {where: liveReport, order: `id`},
		"evidence":   {where: hasRowSQL("reports", liveReport, "t.report_id"), order: `report_id, hash`},
		"rankings":   {order: `name`},
		"feed_marks": {where: live("user_id"), order: `user_id`, own: `user_id = %[1]d`},

		"sessions":      {where: live("user_id"), order: `id`},
		"notifications": {where: liveNotification, order: `id`},
		"notification_acts": {order: `notification_id, acted_ms, actor_id`, where: isUser("actor_id") + `
			AND ` + hasRowSQL("notifications", liveNotification, "t.notification_id") + ` AND ` + livePost("comment_id")},
		"posts_to_notify_of": {order: `post_id`},
		"undone_activities":  {where: isUser("actor_id") + ` AND ` + isUser("recipient_id"), order: `actor_id, subject_id, kind, recipient_id`},
		"arrivals":           {where: live("source_id") + ` AND ` + livePost("entry_id"), order: `number, source_id`},
		"event_log":          {order: `one_row`},
		"events":             {order: `number`},
		"unnumbered_events":  {order: `position`},
		// Deliveries are left out, because a restored database builds every inbox anew. So is an erasure
		// that has recorded its end, which a restore would begin again.
		"river_job": {order: `id`, where: `finalized_at IS NULL AND kind <> '` + postgres.DeliverJob + `'
			AND (` + erasedUserSQL + ` IS NULL OR ` + erasedUserSQL + ` IN (SELECT id FROM deleted_users))`},
	}
	// A pair is exported if both of its ends are.
	for _, pairs := range tables.AllPairs {
		var exists []string
		for _, kind := range pairs.ObjectKinds {
			objects := tables.Of(kind)
			exists = append(exists, hasRowSQL(objects, cmp.Or(exported[objects].where, `true`), `t.`+pairs.Object))
		}
		rows := exportedRows{
			where: live(pairs.User) + ` AND (` + strings.Join(slices.Compact(exists), ` OR `) + `)`,
			order: pairs.User + `, ` + pairs.Object, own: pairs.User + ` = %[1]d`,
		}
		switch pairs.Table {
		case tables.Admins.Table:
			rows.from, rows.ownFrom = adminsWithHeirsSQL(), pairs.Table
		case tables.Complaints.Table:
			rows.ownFrom = `(SELECT c.*, target_id, target_kind FROM complaints c JOIN reports r ON r.id = report_id)`
			// The order of the reports' ids would tell which of them others had opened before.
			rows.order = `reporter_id, created_ms, report_id`
		case tables.Bans.Table, tables.RemovedMembers.Table: // These are what a group's admins did, and not the user.
			rows.own = ""
		}
		exported[pairs.Table] = rows
	}
	exported["follow_options"] = exported[tables.Follows.Table]
	return exported
}

// hasRowSQL is true when a table has a row t that meets a condition and has an id. The id may name an outer row t.
func hasRowSQL(table, where, id string) string {
	return `EXISTS (SELECT FROM (SELECT id FROM ` + table + ` t WHERE ` + where + `) kept WHERE kept.id = ` + id + `)`
}

// HoldsUserData reports whether a table has rows that belong in the export of one user.
func HoldsUserData(table string) bool { return exportedTables()[table].own != "" }

func exportSQL(scope Scope, table string, columns []Column) string {
	selected := make([]string, len(columns))
	for i, column := range columns {
		if selected[i] = exportedValueSQL(column.Name); column.ExternalIDOf != nil {
			selected[i] = scope.externalValueSQL(column)
		}
	}
	rows := exportedTables()[table]
	from, where := cmp.Or(rows.from, pgx.Identifier{table}.Sanitize()), cmp.Or(rows.where, `true`)
	if scope.User != 0 {
		from, where = cmp.Or(rows.ownFrom, from), where+` AND `+fmt.Sprintf(rows.own, scope.User)
	}
	return `SELECT ` + strings.Join(selected, ", ") + ` FROM ` + from + ` t WHERE ` + where + ` ORDER BY ` + rows.order
}

func exportedValueSQL(column string) string {
	switch column {
	case "metadata", "args", "details":
		return column + `::text` // pgx would parse the JSON.
	case "reaction": // The database that restores it may store another name as the empty text.
		return `coalesce(nullif(reaction, ''), (SELECT name FROM unnamed_reaction))`
	case "expires_ms": // A time in a western zone can pass the end of the year 9999.
		return `CASE WHEN expires_ms IS NOT NULL THEN least(expires_ms, ` + rule.EndOfTimeSQL + `) END`
	case "topic_ids":
		return `nullif(ARRAY(SELECT item FROM unnest(topic_ids) item WHERE (SELECT true FROM topics WHERE id = item)), '{}')`
	case "mention_ids":
		return `nullif(ARRAY(SELECT item FROM unnest(mention_ids) item WHERE (SELECT NOT deleted FROM users WHERE id = item)), '{}')`
	case "reply_to_id":
		return `(SELECT id FROM posts WHERE id = t.reply_to_id AND author_id NOT IN (SELECT id FROM deleted_users)) AS reply_to_id`
	default:
		return pgx.Identifier{column}.Sanitize()
	}
}
