package rule

import "github.com/feedline/feedline/internal/storage/postgres/tables"

// ruleColumnsSQL is what CanSeePost and keeps read of a post, beside its id and kind.
const ruleColumnsSQL = `author_id, subject_id, subject_author_id, is_hidden`

// CanSeeUser returns the condition that the viewer can see the user with an id.
func (v Viewer) CanSeeUser(id string) string {
	if v.Service {
		return NotDeleted(id)
	}
	return NotDeleted(id) + ` AND (` + id + ` = ` + v.ID + ` OR NOT ` + suspended(id) + `)`
}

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

// CanSeePost returns the visibility rule, for a row of posts with an alias.
func (v Viewer) CanSeePost(post string) string {
	author, subject, subjectAuthor := post+".author_id", post+".subject_id", post+".subject_author_id"
	if v.Service {
		return NotDeleted(author)
	}
	return NotDeleted(author) + ` AND CASE
		WHEN ` + author + ` = ` + v.ID + ` THEN true
		WHEN ` + post + `.is_hidden THEN false
		WHEN ` + subject + ` IS NULL THEN ` + v.CanSeeListsOf(author) + `
		ELSE NOT ` + suspended(author) + ` AND ` + v.CanSeeListsOf(subjectAuthor) + `
			AND NOT (` + Hidden(subject) + ` AND ` + NotDeleted(subjectAuthor) + `)
			AND NOT EXISTS (SELECT FROM closed_authors closed WHERE closed.id = ` + subjectAuthor + ` OFFSET 0) END`
}

// IsPublic returns the condition that everyone can see a row of posts with an alias.
func IsPublic(post string) string { return Anonymous.CanSeePost(post) }

// Hidden returns the condition that the post with an id is hidden.
func Hidden(post string) string {
	return `EXISTS (SELECT FROM posts hidden WHERE hidden.id = ` + post + ` AND hidden.is_hidden OFFSET 0)`
}

// VisibleAndNotMuted returns the condition that anyone can see a user, and that the viewer has not silenced
// them. Search and suggestions show only such users, so not even a service is offered one who is suspended.
func (v Viewer) VisibleAndNotMuted(user string) string {
	return Anonymous.CanSeeUser(user) + ` AND ` + user + ` NOT IN (` + Silenced(v.ID) + `)`
}
