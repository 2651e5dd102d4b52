package rule

import (
	"strings"

	"github.com/feedline/feedline/internal/storage/postgres/tables"
)

// ruleColumnsSQL is what the two rules and a Filter read of a post, beside its id and kind.
const ruleColumnsSQL = `author_id, subject_id, subject_author_id, reply_to_id, ` + rootColumnsSQL + `, expires_ms, topic_ids, labels, image_urls`

// rootColumnsSQL is what CanSeePost reads of a post's root.
const rootColumnsSQL = `is_hidden, audience, group_id, in_private_group`

// CanSeeUser returns the condition that the viewer can see the user with an id.
func (v Viewer) CanSeeUser(id string) string {
	if v.Service {
		return NotDeleted(id)
	}
	return NotDeleted(id) + ` AND (` + id + ` = ` + v.ID + ` OR NOT ` + suspended(id) + `)`
}

// NotDeleted returns the condition that a user has not been deleted. A deleted user keeps a row until a job has cleared what they left.
func NotDeleted(user string) string { return user + ` NOT IN (SELECT id FROM deleted_users)` }

// suspended returns the condition that a user is suspended. While few are, they are read once for the
// statement, not once for each row.
func suspended(user string) string {
	const all = `SELECT id FROM users WHERE is_suspended ORDER BY id`
	return `CASE WHEN (` + all + ` OFFSET 500 LIMIT 1) IS NULL THEN ` + user + ` IN (` + all + ` LIMIT 500) ELSE ` + restricted(user, `is_suspended`) + ` END`
}

// PrivateOrSuspendedSQL is the condition that a row of users is private or suspended. A partial index has those rows.
const PrivateOrSuspendedSQL = `(is_private OR is_suspended)`

// restricted returns the condition that a user is private or suspended, and that more holds for them.
// Deleted users are few, but these may be many, so OFFSET 0 makes it a probe of their index.
func restricted(user, more string) string {
	return `EXISTS (SELECT FROM users limited WHERE limited.id = ` + user + ` AND ` + PrivateOrSuspendedSQL + ` AND (` + more + `) OFFSET 0)`
}

// Silenced returns a query for the users whom a user has muted, or has a block with.
func Silenced(user string) string {
	return `SELECT hidden_id FROM hidden_users WHERE user_id = ` + user
}

// SilencedBy is Silenced without those who have only blocked the user.
func SilencedBy(user string) string {
	return `SELECT target_id FROM mutes WHERE user_id = ` + user + ` UNION ALL SELECT target_id FROM blocks WHERE user_id = ` + user
}

// CanSeeListsOf returns the condition that a user is not suspended, and is public, the viewer, or followed by the viewer.
func (v Viewer) CanSeeListsOf(user string) string {
	return `NOT ` + restricted(user, `is_suspended OR (limited.id <> `+v.ID+` AND NOT `+tables.Follows.Has(v.ID, "limited.id")+`)`)
}

// CanSeeListsOfRow is CanSeeListsOf for a row of users with an alias. It spares a public user the probe.
func (v Viewer) CanSeeListsOfRow(user string) string {
	return `(NOT (` + user + `.is_private OR ` + user + `.is_suspended) OR ` + v.CanSeeListsOf(user+".id") + `)`
}

// CanSeePost returns the visibility rule, for a row of posts with an alias. It follows social.CanSeePost.
//
// The table root has one row, whose columns may be null if the root sets no limit. limited.is_suspended is
// null for an author who is neither private nor suspended, and false for one who is only private.
func (v Viewer) CanSeePost(post string) string {
	author, subject := post+".author_id", post+".subject_id"
	exists := NotDeleted(author) + ` AND NOT ` + Ended(post)
	if v.Service {
		return exists
	}
	rootAuthor := `CASE WHEN ` + subject + ` IS NULL THEN ` + author + ` ELSE ` + post + `.subject_author_id END`
	return exists + ` AND CASE
		WHEN ` + author + ` = ` + v.ID + ` THEN true
		WHEN ` + post + `.is_hidden THEN false
		WHEN ` + subject + ` IS NOT NULL AND (` + suspended(author) + `
			OR EXISTS (SELECT FROM closed_roots closed WHERE closed.id IN (` + subject + `, ` + rootAuthor + `) OFFSET 0)) THEN false
		ELSE (
			SELECT CASE
				WHEN root.is_hidden OR limited.is_suspended THEN false
				WHEN root.is_gone AND (root.audience IS NOT NULL OR root.in_private_group OR NOT limited.is_suspended) THEN false
				WHEN ` + rootAuthor + ` = ` + v.ID + ` THEN true
				WHEN root.audience = 'author' THEN false
				WHEN root.group_id IS NOT NULL AND NOT root.is_gone AND ` + tables.Admins.Has(v.ID, "root.group_id") + ` THEN true
				WHEN root.in_private_group AND NOT ` + tables.Follows.Has(v.ID, "root.group_id") + ` THEN false
				WHEN (root.audience = 'followers' OR (NOT limited.is_suspended AND root.in_private_group IS NOT TRUE)) IS TRUE
					AND NOT ` + tables.Follows.Has(v.ID, rootAuthor) + ` THEN false
				ELSE NOT ` + v.isBlockedBy(author, rootAuthor) + ` END
			FROM (` + rootOf(post) + `) root, (SELECT (
				SELECT is_suspended FROM users WHERE id = ` + rootAuthor + ` AND ` + PrivateOrSuspendedSQL + `) OFFSET 0) limited (is_suspended)
		) END`
}

// rootOf returns a query for the root of a row of posts. For a comment it probes the small index posts_limited,
// and gives nulls for a subject that is not in it. is_gone says that the root counts as deleted, although its
// row is still there.
func rootOf(post string) string {
	return `
		SELECT ` + post + `.` + strings.ReplaceAll(rootColumnsSQL, `, `, `, `+post+`.`) + `, false AS is_gone WHERE ` + post + `.subject_id IS NULL
		UNION ALL SELECT subject.* FROM (SELECT) one_row LEFT JOIN (
			SELECT ` + rootColumnsSQL + `, ` + Ended("stored") + ` OR NOT (` + NotDeleted("stored.author_id") + `)
			FROM posts stored WHERE stored.id = ` + post + `.subject_id
				AND (is_hidden OR audience IS NOT NULL OR group_id IS NOT NULL OR expires_ms IS NOT NULL) OFFSET 0
		) subject ON true WHERE ` + post + `.subject_id IS NOT NULL`
}

// NowSQL is the time at which a statement began, in milliseconds.
const NowSQL = `(date_part('epoch', statement_timestamp()) * 1000)::bigint`

// EndOfTimeSQL is the last millisecond that RFC 3339, and so an export, can write.
const EndOfTimeSQL = `253402300799999`

// Ended returns the condition that a row of posts has expired, or that its group has been deleted. It then
// counts as deleted until a job removes it.
func Ended(post string) string {
	return `((` + post + `.expires_ms IS NOT NULL AND ` + post + `.expires_ms <= ` + NowSQL + `)
		OR (` + post + `.group_id IS NOT NULL AND ` + post + `.group_id IN (SELECT id FROM uncleared)))`
}

// hasEnded is Ended for the post with an id. Its first half is worked out once for the statement, and is rarely true.
func hasEnded(id string) string {
	return `(((SELECT min(expires_ms) FROM posts) <= ` + NowSQL + ` OR EXISTS (SELECT FROM uncleared WHERE kind = 'group')) IS TRUE
		AND EXISTS (SELECT FROM posts ended WHERE ended.id = ` + id + ` AND ` + Ended("ended") + ` OFFSET 0))`
}

// blockers returns a query for the users who have blocked the viewer.
func (v Viewer) blockers() string { return `SELECT user_id FROM blocks WHERE target_id = ` + v.ID }

// isBlockedBy returns the condition that one of some users has blocked the viewer. Its first half is worked
// out once for the statement, and spares most viewers a probe for each row.
func (v Viewer) isBlockedBy(users ...string) string {
	return `(EXISTS (` + v.blockers() + ` OFFSET 0) AND EXISTS (
		SELECT FROM unnest(ARRAY[` + strings.Join(users, ", ") + `]) blocker WHERE ` + tables.Blocks.Has("blocker", v.ID) + `))`
}

// IsPublic returns the condition that everyone can see a row of posts with an alias.
func IsPublic(post string) string { return Anonymous.CanSeePost(post) }

// VisibleAndNotMuted returns the condition that anyone can see a user, and that the viewer has not silenced
// them. Search and suggestions show only such users, so not even a service is offered one who is suspended.
func (v Viewer) VisibleAndNotMuted(user string) string {
	return Anonymous.CanSeeUser(user) + ` AND ` + user + ` NOT IN (` + Silenced(v.ID) + `)`
}

// ClosesItsComments returns the condition that deleting a row of posts must keep the comments on it out of
// sight for good, because not everyone can see it. Blocks need no such record: they go on to apply.
func ClosesItsComments(post string) string {
	return `(` + post + `.is_hidden OR ` + post + `.audience IS NOT NULL OR ` + post + `.in_private_group
		OR NOT ` + Anonymous.CanSeeListsOf(post+".author_id") + `)`
}

// ClosesTheirComments is ClosesItsComments for deleting a user with all their posts, which ends their blocks too.
// A block of a deleted account counts, because its owner can come back.
func ClosesTheirComments(user string) string {
	return `(NOT ` + Anonymous.CanSeeListsOf(user) + ` OR EXISTS (SELECT FROM blocks WHERE user_id = ` + user + `)
		OR EXISTS (SELECT FROM former_blocks WHERE user_id = ` + user + `))`
}
