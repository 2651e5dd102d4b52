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
	$includeReposts: Boolean) {
	feed(first: $first, cursor: $cursor, after: $after, last: $last, before: $before, kinds: $kinds, includeOwn: $includeOwn,
		includeReposts: $includeReposts) {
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

// OracleSQL is the definition of the feed of reader $1, written apart from the product's queries.
const OracleSQL = `
	SELECT p.kind || '_' || p.id FROM posts p JOIN users author ON author.id = p.author_id AND NOT author.deleted
	WHERE p.author_id <> $1
	AND (p.author_id IN (SELECT target_id FROM follows WHERE follower_id = $1)
		OR p.topic_ids && ARRAY(SELECT t.id FROM follows f JOIN topics t ON t.id = f.target_id WHERE f.follower_id = $1)
		OR p.subject_id IN (
			SELECT q.id FROM follows f JOIN posts q ON q.id = f.target_id JOIN users asker ON asker.id = q.author_id
			WHERE f.follower_id = $1 AND NOT asker.deleted))
	AND p.author_id NOT IN (SELECT target_id FROM mutes WHERE user_id = $1)
	AND p.author_id NOT IN (SELECT target_id FROM blocks WHERE user_id = $1)
	AND p.author_id NOT IN (SELECT user_id FROM blocks WHERE target_id = $1)
	AND (p.subject_id IN (SELECT q.id FROM follows f JOIN posts q ON q.id = f.target_id WHERE f.follower_id = $1) OR NOT EXISTS (
		SELECT FROM users root WHERE root.id = p.subject_author_id AND NOT root.deleted AND (
			root.id IN (SELECT target_id FROM mutes WHERE user_id = $1) OR root.id IN (SELECT target_id FROM blocks WHERE user_id = $1)
			OR root.id IN (SELECT user_id FROM blocks WHERE target_id = $1))))
	AND NOT p.is_hidden AND NOT author.is_suspended AND NOT EXISTS (SELECT FROM closed_roots WHERE id IN (p.subject_id, p.subject_author_id))
	AND NOT EXISTS (SELECT FROM posts WHERE id = p.subject_id AND is_hidden)
	AND NOT EXISTS (SELECT FROM blocks WHERE user_id = p.subject_author_id AND target_id = $1)
	AND NOT EXISTS (
		SELECT FROM posts parent JOIN users answered ON answered.id = parent.author_id AND NOT answered.deleted WHERE parent.id = p.reply_to_id AND (
			answered.id IN (SELECT target_id FROM mutes WHERE user_id = $1) OR answered.id IN (SELECT target_id FROM blocks WHERE user_id = $1)
			OR answered.id IN (SELECT user_id FROM blocks WHERE target_id = $1)))
	AND NOT EXISTS (
		SELECT FROM users root WHERE root.id = CASE p.kind WHEN 'comment' THEN p.subject_author_id ELSE p.author_id END AND NOT root.deleted AND (
			root.is_suspended OR (root.is_private AND root.id <> $1 AND root.id NOT IN (SELECT target_id FROM follows WHERE follower_id = $1))))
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
