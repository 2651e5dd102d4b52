package apptest

import (
	"context"
	"maps"
	"strconv"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5"
	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"
)

// FeedQuery takes every argument of feed as a variable.
const FeedQuery = `query($first: Int, $cursor: FeedCursor, $after: String, $last: Int, $before: String, $kinds: [PostKind!], $includeOwn: Boolean,
	$includeReposts: Boolean, $filter: PostFilter) {
	feed(first: $first, cursor: $cursor, after: $after, last: $last, before: $before, kinds: $kinds, includeOwn: $includeOwn,
		includeReposts: $includeReposts, filter: $filter) {
		minTime offset edges { cursor node { id } repost { by { id } } } pageInfo { hasNextPage hasPreviousPage startCursor endCursor }
	}
}`

// Page is a page of the feed.
type Page struct {
	IDs, Cursors         []string // a repost's id is as in EntryIDs
	StartCursor          string
	MinTime, Offset      int64
	HasNext, HasPrevious bool
}

// Cursor is the page's (minTime, offset), as a variable.
func (p Page) Cursor() Vars { return Vars{"minTime": p.MinTime, "offset": p.Offset} }

// Feed reads one page.
func (c *Client) Feed(vars Vars) Page {
	c.t.Helper()
	feed := c.Must(FeedQuery, vars).Get("feed")
	return Page{
		IDs: EntryIDs(feed.Get("edges")), Cursors: Strings(feed.Get("edges.#.cursor")),
		StartCursor: feed.Get("pageInfo.startCursor").String(), MinTime: feed.Get("minTime").Int(), Offset: feed.Get("offset").Int(),
		HasNext: feed.Get("pageInfo.hasNextPage").Bool(), HasPrevious: feed.Get("pageInfo.hasPreviousPage").Bool(),
	}
}

// EntryIDs returns the id of each edge's node, and for a repost " by " and the reposter's too.
func EntryIDs(edges gjson.Result) []string {
	ids := Strings(edges.Get("#.node.id"))
	for i, edge := range edges.Array() {
		if by := edge.Get("repost.by.id"); by.Exists() {
			ids[i] += " by " + by.String()
		}
	}
	return ids
}

// Scroll reads the feed to its end, paging by "cursor" or by "after", with any further arguments.
func (c *Client) Scroll(by string, size int, more ...Vars) []string {
	c.t.Helper()
	vars, ids := Vars{"first": size}, []string{}
	for _, m := range more {
		maps.Copy(vars, m)
	}
	for range 100_000 {
		page := c.Feed(vars)
		if ids = append(ids, page.IDs...); !page.HasNext {
			return ids
		}
		require.Len(c.t, page.IDs, size, "a page is short only at the end")
		require.NotContains(c.t, ids[:len(ids)-size], page.IDs[0], "the scroll repeats itself")
		if vars[by] = page.Cursors[size-1]; by == "cursor" {
			vars[by] = page.Cursor()
		}
	}
	c.t.Fatal("the scroll does not end")
	return nil
}

// CatchUp reads all that has been stored since a cursor, with any further arguments. It returns the entries
// in the order of their pages, and the cursor to go on with.
func (c *Client) CatchUp(cursor string, size int, more ...Vars) (ids []string, next string) {
	c.t.Helper()
	vars := Vars{"last": size, "before": cursor}
	for _, m := range more {
		maps.Copy(vars, m)
	}
	for {
		page := c.Feed(vars)
		require.NotEmpty(c.t, page.StartCursor)
		if ids, vars["before"] = append(ids, page.IDs...), page.StartCursor; !page.HasPrevious {
			return ids, page.StartCursor
		}
		require.Len(c.t, page.IDs, size, "a page is short only at the end")
	}
}

// OracleSQL is the definition of the feed of reader $1, written apart from the product's queries. The conditions
// are, in order: the post exists, it has a followed source, it brings no silenced words, and the reader can see it.
//
// A root that has ended counts as deleted although its row is still there, and its comments then stay in sight
// only if everyone could see it.
const OracleSQL = `
	WITH followed AS (SELECT target_id AS id FROM follows WHERE follower_id = $1),
	bringing AS (
		SELECT id, posts IS NOT FALSE AS posts, comments IS NOT FALSE AS comments
		FROM followed LEFT JOIN follow_options ON (follower_id, target_id) = ($1, id)),
	blockers AS (SELECT user_id AS id FROM blocks WHERE target_id = $1),
	silenced AS (
		SELECT id FROM users WHERE NOT deleted AND id IN (
			SELECT target_id FROM mutes WHERE user_id = $1 UNION SELECT target_id FROM blocks WHERE user_id = $1 UNION SELECT id FROM blockers))
	SELECT p.kind || '_' || p.id FROM posts p
	JOIN users author ON author.id = p.author_id AND NOT author.deleted
	LEFT JOIN posts root ON root.id = CASE p.kind WHEN 'comment' THEN p.subject_id ELSE p.id END
	LEFT JOIN users root_author ON root_author.id = CASE p.kind WHEN 'comment' THEN p.subject_author_id ELSE p.author_id END AND NOT root_author.deleted
	LEFT JOIN posts parent ON parent.id = p.reply_to_id,
	LATERAL (SELECT
		root.id IS NULL OR root_author.id IS NULL OR (root.expires_ms <= 1000 * extract(epoch FROM now())) IS TRUE
			OR (root.group_id IS NOT NULL AND root.group_id NOT IN (SELECT id FROM groups)) AS ended,
		coalesce(root.audience, 'everyone') AS audience, root.in_private_group IS TRUE AS in_private_group,
		root_author.is_private IS TRUE AS by_private_author) its
	WHERE p.author_id <> $1 AND (p.kind = 'comment' OR NOT its.ended)

	AND CASE p.kind
		WHEN 'comment' THEN p.author_id IN (SELECT id FROM bringing WHERE comments) OR (p.subject_id IN (SELECT id FROM bringing WHERE comments) AND NOT its.ended)
		ELSE p.author_id IN (SELECT id FROM bringing WHERE posts) OR p.group_id IN (SELECT id FROM bringing WHERE posts)
			OR p.topic_ids && ARRAY(SELECT id FROM bringing JOIN topics USING (id) WHERE posts) END

	AND p.author_id NOT IN (SELECT id FROM silenced) AND (parent.author_id IN (SELECT id FROM silenced)) IS NOT TRUE
	AND ((root_author.id IN (SELECT id FROM silenced)) IS NOT TRUE OR (p.subject_id IN (SELECT id FROM followed) AND NOT its.ended))

	AND NOT p.is_hidden AND root.is_hidden IS NOT TRUE AND NOT author.is_suspended AND root_author.is_suspended IS NOT TRUE
	AND NOT EXISTS (SELECT FROM closed_roots WHERE id IN (p.subject_id, p.subject_author_id))
	AND NOT (its.ended AND root.id IS NOT NULL AND (its.audience <> 'everyone' OR its.in_private_group OR its.by_private_author))
	AND (root_author.id = $1 OR (its.audience <> 'author' AND (
		(NOT its.ended AND root.group_id IN (SELECT group_id FROM group_admins WHERE user_id = $1))
		OR (p.author_id NOT IN (SELECT id FROM blockers) AND (root_author.id IN (SELECT id FROM blockers)) IS NOT TRUE
			AND (root_author.id IN (SELECT id FROM followed) OR NOT (its.audience = 'followers' OR (its.by_private_author AND NOT its.in_private_group)))
			AND (root.group_id IN (SELECT id FROM followed) OR NOT its.in_private_group)))))
	ORDER BY p.created_ms DESC, p.id DESC`

// Oracle gives the ids of a user's whole feed, from plain SQL.
func (s *Storage) Oracle(t testing.TB, userID string) []string {
	t.Helper()
	return s.Column(t, OracleSQL, Number(userID))
}

// Column gives the one column of text that a query returns.
func (s *Storage) Column(t testing.TB, query string, args ...any) []string {
	t.Helper()
	rows, _ := s.DB.Query(context.Background(), query, args...)
	texts, err := pgx.AppendRows([]string{}, rows, pgx.RowTo[string])
	require.NoError(t, err)
	return texts
}

// Number is the number in the database of a public id.
func Number(id string) int64 {
	_, digits, _ := strings.Cut(id, "_")
	n, _ := strconv.ParseInt(digits, 10, 64)
	return n
}
