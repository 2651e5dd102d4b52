package rule

import (
	"fmt"
	"strings"

	"github.com/feedline/feedline/internal/base/collect"
	"github.com/feedline/feedline/internal/social"
	"github.com/feedline/feedline/internal/storage/postgres/db"
)

// Feed is the condition that the post p is in the feed of the reader @reader, in its two halves.
type Feed struct {
	social.Feed
	viewer Viewer
	// ForInbox leaves out the conditions that can end without a new inbox version.
	ForInbox bool
}

// Reader is SQL for the id of the feed's reader.
const Reader = `@reader::bigint`

// followed returns a query for the ids of the reader's sources of one kind.
func (Feed) followed(source Source) string {
	return `SELECT target_id FROM ` + source.Follows(Unrestricted, Reader)
}

// Owners returns a query for those of the reader's sources of one kind that can have an entry. The rule
// would drop every post of one that is silenced or invisible, but only by reading them all.
func (r Feed) Owners(source Source) string {
	return `SELECT target_id FROM (` + r.ownersSince(source) + `) owners`
}

// OwnersSince is Owners for all kinds of source, each with the time since which the reader has followed it.
func (r Feed) OwnersSince() string {
	return strings.Join(collect.Map(Sources(), r.ownersSince), ` UNION ALL `)
}

func (r Feed) ownersSince(source Source) string {
	owners := `SELECT target_id, created_ms FROM ` + source.Follows(r.viewer, Reader)
	if source.kind == social.KindUser {
		owners += ` AND target_id NOT IN (` + Silenced(Reader) + `)`
		if r.IncludeOwn {
			owners += ` UNION ALL SELECT ` + Reader + `, 0`
		}
	}
	return owners
}

// Reaches is the first half: the reader follows one of the post's sources, or it is theirs and they want their own.
func (r Feed) Reaches() string {
	var ways []string
	for _, source := range Sources() {
		ways = append(ways, fmt.Sprintf(source.isSourceOf, r.followed(source)))
	}
	if r.IncludeOwn {
		ways = append(ways, `p.author_id = `+Reader)
	}
	return `(` + strings.Join(ways, ` OR `) + `)`
}

// Keeps is the second half: nothing takes the post out.
func (r Feed) Keeps() string {
	others := NotSilenced(Reader)
	if r.ForInbox {
		others = `p.author_id NOT IN (` + Silenced(Reader) + `)`
	}
	return fmt.Sprintf(`%s AND %s AND CASE WHEN p.author_id = %s THEN %t ELSE %s END`,
		OfKinds(r.Kinds), r.viewer.CanSeePost("p"), Reader, r.IncludeOwn, others)
}

// NotSilenced returns the condition that the post p brings no words of a user whom a reader silences. It is
// the opposite of social.FeedFilter.SilencesPost.
func NotSilenced(reader string) string {
	silenced := Silenced(reader) + ` AND ` + NotDeleted("hidden_id")
	return `(p.author_id NOT IN (` + Silenced(reader) + `)
		AND (p.reply_to_id IS NULL OR ((SELECT author_id FROM posts parent WHERE parent.id = p.reply_to_id) IN (` + silenced + `)) IS NOT TRUE)
		AND (p.subject_author_id IS NULL OR p.subject_author_id NOT IN (` + silenced + `)
			OR p.subject_id IN (SELECT target_id FROM ` + questionSource().Follows(Unrestricted, reader) + `)))`
}

// FeedOf returns the rule for a feed as a viewer can see it, and the arguments that a statement about it needs.
func FeedOf(viewer social.Caller, feed social.Feed) (Feed, db.Args) {
	v, args := ViewerOf(viewer)
	args["reader"] = feed.Reader
	return Feed{Feed: feed, viewer: v}, args
}
