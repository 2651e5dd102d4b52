package rule

import (
	"fmt"
	"strings"

	"github.com/feedline/feedline/internal/base/collect"
	"github.com/feedline/feedline/internal/social"
	"github.com/feedline/feedline/internal/storage/postgres/db"
	"github.com/feedline/feedline/internal/storage/postgres/tables"
)

// Feed is the condition that the post p is in the feed of the reader @reader, in its two halves.
type Feed struct {
	social.Feed
	viewer   Viewer
	filter   Filter
	forInbox bool // set by InboxOf
}

// Reader is SQL for the id of the feed's reader.
const Reader = `@reader::bigint`

// SourceCount returns SQL for how many sources the reader follows.
func (Feed) SourceCount() string {
	counts := collect.Map(tables.Follows.UserCounts, func(c tables.Count) string { return c.Column })
	return `coalesce((SELECT ` + strings.Join(counts, " + ") + ` FROM users WHERE id = ` + Reader + `), 0)`
}

// owners returns a query for those of the reader's sources of one kind that can bring an entry of a kind.
func (r Feed) owners(source Source, kind social.Kind) string {
	return `SELECT target_id FROM (` + r.followedSince(source) + `) owners WHERE ` + Brings(Reader, "target_id", kind)
}

// OwnersSince returns a query for the reader's sources of all kinds, each with the time since which they have followed it.
func (r Feed) OwnersSince() string {
	return strings.Join(collect.Map(Sources(), r.followedSince), ` UNION ALL `)
}

// followedSince is OwnersSince for one kind of source. It leaves out those that are silenced or invisible: the
// rule would drop all their posts, but only by reading them.
func (r Feed) followedSince(source Source) string {
	owners := `SELECT target_id, created_ms FROM ` + source.Follows(r.viewer, Reader)
	if source.kind == social.KindUser {
		owners += ` AND target_id NOT IN (` + Silenced(Reader) + `)`
		if r.IncludeOwn {
			owners += ` UNION ALL SELECT ` + Reader + `, 0`
		}
	}
	return owners
}

// Reaches is the first half: the reader follows one of the post's sources with the option for its kind, or it is
// theirs and they want their own.
func (r Feed) Reaches() string {
	var ways []string
	for _, source := range Sources() {
		followed := `SELECT target_id FROM ` + source.Follows(Unrestricted, Reader)
		if source.kind == social.KindUser { // Only a user is the source of posts under more than one option.
			ways = append(ways, fmt.Sprintf(source.isSourceOf, followed)+` AND `+bringsKindIn(Reader, "p.author_id", "p.kind"))
		} else {
			ways = append(ways, fmt.Sprintf(source.isSourceOf, followed+` AND `+Brings(Reader, "target_id", source.posts.Kinds()[0])))
		}
	}
	if r.IncludeOwn {
		ways = append(ways, `p.author_id = `+Reader)
	}
	return `(` + strings.Join(ways, ` OR `) + `)`
}

// Candidate returns all of the rule and of the feed's filter that reads only the kind and the sources of the post.
func (r Feed) Candidate() string {
	return OfKinds(r.Kinds) + ` AND ` + r.Reaches() + ` AND ` + r.filter.isFromASource()
}

// Keeps is the second half: nothing takes the post out, nor a repost of it.
func (r Feed) Keeps() string {
	others := NotSilenced(Reader)
	if r.forInbox {
		others = `p.author_id NOT IN (` + Silenced(Reader) + `)`
	}
	return fmt.Sprintf(`%s AND %s AND %s AND CASE WHEN p.author_id = %s THEN %t ELSE %s END`,
		OfKinds(r.Kinds), r.filter.PassesAsReposted(), r.viewer.CanSeePost("p"), Reader, r.IncludeOwn, others)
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
	return Feed{Feed: feed, viewer: v, filter: FilterOf(feed.Filter, args)}, args
}

// InboxOf is FeedOf for what an inbox holds of a feed. It leaves out the conditions that can end without a new inbox version.
func InboxOf(feed social.Feed) (Feed, db.Args) {
	r, args := FeedOf(social.Unrestricted(), feed)
	r.forInbox = true
	return r, args
}

// IsInFeedOf returns the whole rule for a blog or a question p that is not a user's own. It probes their follows,
// and so suits a statement that asks about one post for many users. sources is an array of the post's that exist.
func IsInFeedOf(user, sources string) string {
	return `EXISTS (SELECT FROM unnest(` + sources + `) followed
		WHERE ` + tables.Follows.Has(user, "followed") + ` AND NOT EXISTS (` + TurnedOff(user, social.KindBlog) + ` AND target_id = followed OFFSET 0))
		AND ` + Viewer{ID: user}.CanSeePost("p") + ` AND ` + NotSilenced(user)
}
