package postgres

import (
	"fmt"
	"strings"

	"github.com/feedline/feedline/internal/social"
	"github.com/feedline/feedline/internal/storage/postgres/db"
)

// This file states the two rules in SQL. social.CanSeePost and social.FeedFilter.Admits say the same in Go.

// ruleColumnsSQL is what canSeePost and keeps read of a post, beside its id and kind.
const ruleColumnsSQL = `author_id, subject_id, subject_author_id, is_hidden`

// viewerSQL is a viewer in a statement.
type viewerSQL struct {
	id      string // an expression for their user id, which is zero if they have none
	service bool
}

// viewerParameter returns the viewer for a prepared statement, whose arguments must include viewerArgs.
func viewerParameter(c social.Caller) viewerSQL {
	return viewerSQL{id: "@viewer::bigint", service: c.Service}
}

func viewerArgs(c social.Caller) db.Args { return db.Args{"viewer": c.UserID} }

// viewerValue returns the viewer for one of bun's statements.
func viewerValue(c social.Caller) viewerSQL {
	return viewerSQL{id: fmt.Sprint(int64(c.UserID)), service: c.Service}
}

// unrestricted sees all that is not deleted.
func unrestricted() viewerSQL { return viewerValue(social.Unrestricted()) }

// canSeeUser returns the condition that the viewer can see the user with an id.
func (v viewerSQL) canSeeUser(id string) string {
	if v.service {
		return notDeleted(id)
	}
	return notDeleted(id) + ` AND (` + id + ` = ` + v.id + ` OR NOT ` + suspended(id) + `)`
}

func notDeleted(user string) string { return user + ` NOT IN (SELECT id FROM deleted_users)` }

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

// silenced returns a query for the users whom a user has muted, or has a block with.
func silenced(user string) string {
	return `SELECT hidden_id FROM hidden_users WHERE user_id = ` + user
}

// canSeePost returns the visibility rule, for a row of posts with an alias.
func (v viewerSQL) canSeePost(post string) string {
	author, subject, subjectAuthor := post+".author_id", post+".subject_id", post+".subject_author_id"
	if v.service {
		return notDeleted(author)
	}
	closedToViewer := `is_suspended OR (limited.id <> ` + v.id + ` AND NOT EXISTS (
		SELECT FROM follows granted WHERE granted.follower_id = ` + v.id + ` AND granted.target_id = limited.id OFFSET 0))`
	return notDeleted(author) + ` AND CASE
		WHEN ` + author + ` = ` + v.id + ` THEN true
		WHEN ` + post + `.is_hidden THEN false
		WHEN ` + subject + ` IS NULL THEN NOT ` + restricted(author, closedToViewer) + `
		ELSE NOT ` + suspended(author) + ` AND NOT ` + restricted(subjectAuthor, closedToViewer) + `
			AND NOT (` + hidden(subject) + ` AND ` + notDeleted(subjectAuthor) + `)
			AND NOT EXISTS (SELECT FROM closed_authors closed WHERE closed.id = ` + subjectAuthor + ` OFFSET 0) END`
}

// IsPublicSQL returns the condition that everyone can see a row of posts with an alias.
func IsPublicSQL(post string) string { return viewerValue(social.Caller{}).canSeePost(post) }

// hidden returns the condition that the post with an id is hidden.
func hidden(post string) string {
	return `EXISTS (SELECT FROM posts hidden WHERE hidden.id = ` + post + ` AND hidden.is_hidden OFFSET 0)`
}

// feedRule is the condition that the post p is in the feed of the reader @reader, in its two halves.
type feedRule struct {
	social.Feed
	viewer viewerSQL
	// forInbox leaves out the conditions that can end without a new inbox version.
	forInbox bool
}

const readerSQL = `@reader::bigint`

// followed returns a query for the ids of the reader's sources of one kind.
func (feedRule) followed(source sourceKind) string {
	return `SELECT target_id FROM ` + source.follows(unrestricted(), readerSQL)
}

// owners returns a query for those of the reader's sources of one kind that can have an entry. The rule
// would drop every post of one that is silenced or invisible, but only by reading them all.
func (r feedRule) owners(source sourceKind) string {
	owners := `SELECT target_id FROM ` + source.follows(r.viewer, readerSQL)
	if source.kind == social.KindUser {
		owners += ` AND target_id NOT IN (` + silenced(readerSQL) + `)`
		if r.IncludeOwn {
			owners += ` UNION ALL SELECT ` + readerSQL
		}
	}
	return owners
}

// reaches is the first half: the reader follows one of the post's sources, or it is theirs and they want their own.
func (r feedRule) reaches() string {
	var ways []string
	for _, source := range sourceKinds() {
		ways = append(ways, fmt.Sprintf(source.isSourceOf, r.followed(source)))
	}
	if r.IncludeOwn {
		ways = append(ways, `p.author_id = `+readerSQL)
	}
	return `(` + strings.Join(ways, ` OR `) + `)`
}

// keeps is the second half: nothing takes the post out.
func (r feedRule) keeps() string {
	others := `p.author_id NOT IN (` + silenced(readerSQL) + `)`
	if !r.forInbox {
		others += ` AND (p.subject_author_id IS NULL
			OR p.subject_author_id NOT IN (` + silenced(readerSQL) + ` AND ` + notDeleted("hidden_id") + `)
			OR p.subject_id IN (` + r.followed(questionSource()) + `))`
	}
	return fmt.Sprintf(`%s AND %s AND CASE WHEN p.author_id = %s THEN %t ELSE %s END`,
		ofKinds(r.Kinds), r.viewer.canSeePost("p"), readerSQL, r.IncludeOwn, others)
}
