package rule

import "github.com/feedline/feedline/internal/storage/postgres/tables"

// ruleColumnsSQL is what CanSeePost and Keeps read of a post, beside its id and kind.
const ruleColumnsSQL = `author_id, subject_id, subject_author_id, reply_to_id, is_hidden`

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

// restricted returns the condition that a user is private or suspended, and that more holds for them.
// Deleted users are few, but these may be many, so OFFSET 0 makes it a probe of their index.
func restricted(user, more string) string {
	return `EXISTS (SELECT FROM users limited WHERE limited.id = ` + user + ` AND (is_private OR is_suspended) AND (` + more + `) OFFSET 0)`
}

// Silenced returns a query for the users whom a user has muted, or has a block with.
func Silenced(user string) string {
	return `SELECT hidden_id FROM hidden_users WHERE user_id = ` + user
}

// CanSeeListsOf returns the condition that a user is not suspended, and is public, the viewer, or followed by the viewer.
func (v Viewer) CanSeeListsOf(user string) string {
	return `NOT ` + restricted(user, `is_suspended OR (limited.id <> `+v.ID+` AND NOT `+tables.Follows.Has(v.ID, "limited.id")+`)`)
}

// CanSeePost returns the visibility rule, for a row of posts with an alias. It follows social.CanSeePost.
func (v Viewer) CanSeePost(post string) string {
	author, root, rootAuthor := post+".author_id", post+".subject_id", post+".subject_author_id"
	if v.Service {
		return NotDeleted(author)
	}
	return NotDeleted(author) + ` AND CASE
		WHEN ` + author + ` = ` + v.ID + ` THEN true
		WHEN ` + post + `.is_hidden THEN false
		WHEN ` + root + ` IS NULL THEN ` + v.CanSeeListsOf(author) + ` AND NOT ` + v.isBlockedBy(author) + `
		WHEN ` + suspended(author) + ` OR NOT ` + v.CanSeeListsOf(rootAuthor) + ` THEN false
		WHEN EXISTS (SELECT FROM posts root WHERE root.id = ` + root + ` AND root.is_hidden OFFSET 0) THEN false
		WHEN EXISTS (SELECT FROM closed_roots closed WHERE closed.id IN (` + root + `, ` + rootAuthor + `) OFFSET 0) THEN false
		WHEN ` + rootAuthor + ` = ` + v.ID + ` THEN true
		ELSE NOT ` + v.isBlockedBy(author) + ` AND NOT ` + v.isBlockedBy(rootAuthor) + ` END`
}

// blockers returns a query for the users who have blocked the viewer.
func (v Viewer) blockers() string { return `SELECT user_id FROM blocks WHERE target_id = ` + v.ID }

// isBlockedBy returns the condition that a user has blocked the viewer. Its first half is worked out once
// for the statement, and spares most viewers a probe for each row.
func (v Viewer) isBlockedBy(user string) string {
	return `(EXISTS (` + v.blockers() + ` OFFSET 0) AND ` + tables.Blocks.Has(user, v.ID) + `)`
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
	return `(` + post + `.is_hidden OR NOT ` + Anonymous.CanSeeListsOf(post+".author_id") + `)`
}

// ClosesTheirComments is ClosesItsComments for deleting a user with all their posts, which ends their blocks too.
// A block of a deleted account counts, because its owner can come back.
func ClosesTheirComments(user string) string {
	return `(NOT ` + Anonymous.CanSeeListsOf(user) + ` OR EXISTS (SELECT FROM blocks WHERE user_id = ` + user + `)
		OR EXISTS (SELECT FROM former_blocks WHERE user_id = ` + user + `))`
}
