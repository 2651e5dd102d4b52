package bulk

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/jackc/pgx/v5"

	"github.com/feedline/feedline/internal/social"
	"github.com/feedline/feedline/internal/storage/postgres"
	"github.com/feedline/feedline/internal/storage/postgres/rule"
	"github.com/feedline/feedline/internal/storage/postgres/tables"
)

// exportedRows says which rows t of a table an export holds. It leaves out deleted users and all that is theirs,
// and the rows of deleted posts that are not cleared yet.
type exportedRows struct {
	from         string // if it is more than the table
	where, order string
	// own chooses the rows that are the data of the user %[1]d. It is empty for a table that has none.
	own string
}

func exportedTables() map[string]exportedRows {
	live := func(user string) string { return user + ` NOT IN (SELECT id FROM deleted_users)` }
	livePost := func(post string) string {
		return `NOT EXISTS (SELECT FROM posts p JOIN deleted_users d ON d.id = p.author_id WHERE p.id = ` + post + `)
			AND NOT EXISTS (SELECT FROM uncleared WHERE uncleared.id = ` + post + `)`
	}
	liveNotification := live("recipient_id") + ` AND subject_id NOT IN (SELECT id FROM uncleared)`
	exported := map[string]exportedRows{
		"users":              {where: `NOT deleted`, order: `id`, own: `id = %[1]d`},
		"deleted_identities": {order: `external_id_hash`},
		"identity_key":       {order: `one_row`},
		"ended_pairs":        {where: live("user_id") + ` AND ` + live("object_id"), order: `user_id, object_id, pair_table`},
		"former_accounts":    {order: `id`},
		"former_blocks":      {from: `blocks_of_former_accounts`, where: live("user_id"), order: `user_id, target_id`},
		"deleted_keys": {order: `key_hash, kind`, from: `(
			SELECT kind, key_hash FROM deleted_keys
			UNION SELECT kind, sha256(convert_to(import_key, 'UTF8')) FROM posts WHERE author_id IN (SELECT id FROM deleted_users) AND import_key IS NOT NULL)`},
		"topics": {order: `id`, own: `id IN (
			SELECT target_id FROM follows WHERE follower_id = %[1]d UNION ALL SELECT unnest(topic_ids) FROM posts WHERE author_id = %[1]d)`},
		"posts":          {where: live("author_id"), order: `id`, own: `author_id = %[1]d`},
		"undone_reposts": {where: live("user_id") + ` AND ` + livePost("post_id"), order: `id`, own: `user_id = %[1]d`},
		"former_mentions": {
			where: livePost("post_id") + ` AND EXISTS (SELECT FROM users WHERE id = user_id AND NOT deleted)`,
			order: `post_id, user_id`, own: `post_id IN (SELECT id FROM posts WHERE author_id = %[1]d)`,
		},
		"closed_roots": {order: `id`, from: `(
			SELECT id FROM closed_roots
			UNION SELECT id FROM posts p WHERE author_id IN (SELECT id FROM deleted_users) AND ` + rule.ClosesItsComments("p") + `)`},
		"reports": {
			where: live("target_id") + ` AND ` + livePost("target_id"),
			order: `id`, own: `id IN (SELECT report_id FROM complaints WHERE reporter_id = %[1]d)`,
		},
		"feed_marks": {where: live("user_id"), order: `user_id`, own: `user_id = %[1]d`},

		"sessions":      {where: live("user_id"), order: `id`},
		"notifications": {where: liveNotification, order: `id`},
		"notification_acts": {order: `notification_id, acted_ms, actor_id`, where: `EXISTS (SELECT FROM users WHERE id = actor_id AND NOT deleted)
			AND EXISTS (SELECT FROM notifications WHERE id = notification_id AND ` + liveNotification + `) AND ` + livePost("comment_id")},
		"arrivals":          {where: live("source_id") + ` AND ` + livePost("entry_id"), order: `number, source_id`},
		"event_log":         {order: `one_row`},
		"events":            {order: `number`},
		"unnumbered_events": {order: `position`},
		// Deliveries are left out, because a restored database builds every inbox anew.
		"river_job": {where: `finalized_at IS NULL AND kind <> '` + postgres.DeliverJob + `'`, order: `id`},
	}
	// A pair is exported if both of its ends are.
	for _, pairs := range tables.AllPairs {
		var exists []string
		for _, kind := range pairs.ObjectKinds {
			objects := tables.Of(kind)
			exists = append(exists, `EXISTS (SELECT FROM `+objects+` WHERE id = t.`+pairs.Object+` AND `+cmp.Or(exported[objects].where, `true`)+`)`)
		}
		exported[pairs.Table] = exportedRows{
			where: live(pairs.User) + ` AND (` + strings.Join(slices.Compact(exists), ` OR `) + `)`,
			order: pairs.User + `, ` + pairs.Object, own: pairs.User + ` = %[1]d`,
		}
	}
	return exported
}

// HoldsUserData reports whether a table has rows that belong in the export of one user.
func HoldsUserData(table string) bool { return exportedTables()[table].own != "" }

func exportSQL(table string, columns []string, user social.ID) string {
	selected := make([]string, len(columns))
	for i, column := range columns {
		selected[i] = exportedValueSQL(column)
	}
	rows := exportedTables()[table]
	where := cmp.Or(rows.where, `true`)
	if user != 0 {
		where += ` AND ` + fmt.Sprintf(rows.own, user)
	}
	return `SELECT ` + strings.Join(selected, ", ") + ` FROM ` + cmp.Or(rows.from, pgx.Identifier{table}.Sanitize()) + ` t WHERE ` + where + ` ORDER BY ` + rows.order
}

func exportedValueSQL(column string) string {
	switch column {
	case "metadata", "args":
		return column + `::text` // pgx would parse the JSON.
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
