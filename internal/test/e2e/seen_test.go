package e2e

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/feedline/feedline/internal/social"
	"github.com/feedline/feedline/internal/test/apptest"
)

const markSeen = `mutation($cursor: String!) { markFeedSeen(cursor: $cursor) { user { unseenFeedCount feedSeenCursor } } }`

func TestTheSeenMarkOnlyMovesForward(t *testing.T) {
	t.Parallel()
	s := apptest.Start(t)
	reader, author := readerAndAuthor(s)
	seen := func() string {
		return reader.Must(`{ viewer { unseenFeedCount feedSeenCursor } }`).Get("viewer.@values").Raw
	}
	assert.JSONEq(t, `[0, null]`, seen())
	author.Blog("1")
	author.Blog("2")
	newest := author.Blog("3")
	reader.Blog("their own")
	assert.JSONEq(t, `[3, null]`, seen())

	cursors := apptest.Strings(reader.Must(`{ feed { edges { cursor } } }`).Get("feed.edges.#.cursor"))
	for _, cursor := range []string{cursors[1], cursors[2]} {
		assert.JSONEq(t, `[1, "`+cursors[1]+`"]`, reader.Must(markSeen, vars{"cursor": cursor}).Get("markFeedSeen.user.@values").Raw)
	}
	author.Act("deletePost", newest)
	assert.JSONEq(t, `[0, "`+cursors[1]+`"]`, seen())

	for _, bad := range []string{"", "nonsense", social.Position{Time: 1 << 50, ID: 1}.Cursor(), social.Position{Time: -1 << 50, ID: 1}.Cursor()} {
		requireRefused(t, reader.Do(markSeen, vars{"cursor": bad}), "BAD_USER_INPUT", "cursor")
	}
	requireRefused(t, s.Anonymous().Do(markSeen, vars{"cursor": cursors[0]}), "UNAUTHENTICATED", "")
	for _, other := range []*apptest.Client{author, s.Service(), s.Anonymous()} {
		assert.JSONEq(t, `[null, null]`, other.Must(`query($id: ID!) { user(id: $id) { unseenFeedCount feedSeenCursor } }`, vars{"id": reader.ID}).Get("user.@values").Raw)
	}

	for range 101 {
		author.Blog("more")
	}
	assert.JSONEq(t, `[100, "`+cursors[1]+`"]`, seen())
	reader.Act("deleteAccount", reader.ID)
	s.AwaitJobs(t)
	assert.Zero(t, s.Count(t, "feed_marks"))
}

func TestTheSeenMarkOfALateEntryIsNotMovedBackByAnEdgesCursor(t *testing.T) {
	t.Parallel()
	s := apptest.Start(t)
	reader, author := readerAndAuthor(s)
	author.Blog("1")
	author.Blog("2")
	page := reader.Feed(nil)
	mustSyncBlog(t, s, "author", "late", time.Hour, nil)
	_, caughtUp := reader.CatchUp(page.StartCursor, 20)

	for _, cursor := range []string{caughtUp, page.Cursors[1]} {
		assert.Zero(t, reader.Must(markSeen, vars{"cursor": cursor}).Get("markFeedSeen.user.unseenFeedCount").Int())
	}
}
