package e2e

import (
	"context"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/feedline/feedline/internal/test/apptest"
)

// fromEverySource runs a test with the feed in Redis, partly in Redis, and in SQL alone.
// The test calls settle before it reads.
func fromEverySource(t *testing.T, test func(t *testing.T, s *apptest.Server, reader, author *apptest.Client, settle func())) {
	t.Parallel()
	for name, window := range map[string]string{"redis": "1000", "both": "3", "sql": "1"} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s := apptest.Start(t, "--window", window, "--no-workers")
			reader, author := readerAndAuthor(s)
			test(t, s, reader, author, func() {
				s.Work()
				s.AwaitWindow(t, "inbox", reader.ID, func() { reader.Feed(nil) })
			})
		})
	}
}

func TestFeedCursorTable(t *testing.T) {
	fromEverySource(t, func(t *testing.T, s *apptest.Server, reader, author *apptest.Client, settle func()) {
		ids := newestFirst(blogsAt(t, s, author, 3, 7, 7, 7, 7, 7, 9))
		settle()
		byCursor, byAfter := vars{"first": 2}, vars{"first": 2, "after": ""}
		for i, want := range [][2]int64{{7, 1}, {7, 3}, {7, 5}, {3, 1}} {
			for _, page := range []apptest.Page{reader.Feed(byCursor), reader.Feed(byAfter)} {
				require.Equal(t, ids[2*i:min(2*i+2, 7)], page.IDs)
				require.Equal(t, want, [2]int64{page.MinTime, page.Offset})
				require.Equal(t, i < 3, page.HasNext)
				byCursor["cursor"], byAfter["after"] = page.Cursor(), page.Cursors[len(page.Cursors)-1]
			}
		}

		end := reader.Feed(byCursor)
		require.Equal(t, apptest.Page{IDs: []string{}, Cursors: []string{}, MinTime: 3, Offset: 1, HasPrevious: true}, end)
		require.Equal(t, ids[6:], reader.Feed(vars{"cursor": vars{"minTime": "7", "offset": 99}}).IDs, "an offset skips ties only")
		require.Equal(t, ids[6:], reader.Feed(vars{"cursor": vars{"minTime": 7, "offset": 999}}).IDs)
		empty := reader.Feed(vars{"first": 0})
		require.NotEmpty(t, empty.StartCursor, "a first page can be caught up from, even without entries")
		require.Equal(t, apptest.Page{IDs: []string{}, Cursors: []string{}, StartCursor: empty.StartCursor, HasNext: true}, empty)
	})
}

func TestFeedLongTieEndsWithoutRepeat(t *testing.T) {
	fromEverySource(t, func(t *testing.T, s *apptest.Server, reader, author *apptest.Client, settle func()) {
		ids := newestFirst(blogsAt(t, s, author, slices.Concat([]int64{1}, slices.Repeat([]int64{5}, 130), []int64{8})...))
		settle()
		require.Equal(t, ids, reader.Scroll("cursor", 11))
		require.Equal(t, ids, reader.Scroll("after", 11))

		page := reader.Feed(vars{"first": 20})
		require.Equal(t, ids[:20], page.IDs)
		require.Equal(t, ids[:20], reader.Feed(nil).IDs, "the default size")
	})
}

func TestFeedChangesBetweenPages(t *testing.T) {
	fromEverySource(t, func(t *testing.T, s *apptest.Server, reader, author *apptest.Client, settle func()) {
		ids := newestFirst(blogsAt(t, s, author, 1, 2, 2, 2, 3, 4))
		settle()
		first := reader.Feed(vars{"first": 2})
		blogsAt(t, s, author, 5)
		author.Act("deletePost", first.IDs[1])
		require.Equal(t, ids[2:], reader.Feed(vars{"cursor": first.Cursor()}).IDs)
		require.Equal(t, ids[2:], reader.Feed(vars{"after": first.Cursors[1]}).IDs)

		// Inside a tie, only the edge cursor can tell where the scroll stood.
		tied := reader.Feed(vars{"first": 1, "after": first.Cursors[1]})
		author.Act("deletePost", tied.IDs[0])
		require.Equal(t, ids[3:], reader.Feed(vars{"after": tied.Cursors[0]}).IDs)
	})
}

func TestFeedOrdersTiedIDsAsNumbers(t *testing.T) {
	t.Parallel()
	s := apptest.Start(t)
	reader, author := readerAndAuthor(s)
	s.AwaitJobs(t)
	s.Warm(reader, nil)
	s.Exec(t, `SELECT setval('ids', 8)`)
	require.Equal(t, []string{"blog_9", "blog_10"}, blogsAt(t, s, author, 5, 5))
	s.AwaitJobs(t)

	statements := s.Statements(func() { require.Equal(t, []string{"blog_10", "blog_9"}, reader.Feed(nil).IDs) })
	require.Equal(t, []string{"blog_10", "blog_9"}, s.Oracle(t, reader.ID))
	require.LessOrEqual(t, len(statements), 3, "the state, the posts and their author; no feed query")
	require.Equal(t, []string{"0000000000000009b", "0000000000000010b"},
		s.Redis.Client.ZRange(context.Background(), s.WindowKey(t, "inbox", reader.ID), 1, 2).Val())
}

func TestFeedFollowsAndDeletionsShowAtOnce(t *testing.T) {
	fromEverySource(t, func(t *testing.T, s *apptest.Server, reader, author *apptest.Client, settle func()) {
		other := s.User("other")
		older, newer := blogsAt(t, s, other, 1, 3), blogsAt(t, s, author, 2, 4)
		reader.Blog("my own")
		settle()
		reader.Act("follow", other.ID)
		require.Equal(t, []string{newer[1], older[1], newer[0], older[0]}, reader.Feed(nil).IDs)
		settle()
		other.Act("deletePost", older[1])
		require.Equal(t, []string{newer[1], newer[0], older[0]}, reader.Feed(nil).IDs)
		reader.Act("unfollow", author.ID)
		require.Equal(t, []string{older[0]}, reader.Feed(nil).IDs)
	})
}

func TestFeedCatchesUpWithoutAHole(t *testing.T) {
	fromEverySource(t, func(t *testing.T, s *apptest.Server, reader, author *apptest.Client, settle func()) {
		blogsAt(t, s, author, 1, 1)
		newest := reader.Feed(nil).Cursors[1] // The top edge's cursor would catch up, and imported posts are not news.
		s.Exec(t, `INSERT INTO posts (kind, author_id, title, content, created_ms) SELECT 'blog', $1, 't', '', 2 + n / 7 FROM generate_series(1, 500) n`,
			apptest.Number(author.ID))
		s.Exec(t, `UPDATE generation SET generation = DEFAULT`)
		settle()

		var seen []string
		for more := true; more; {
			page := reader.Feed(vars{"last": 60, "before": newest})
			require.True(t, page.HasNext)
			seen, newest, more = append(page.IDs, seen...), page.Cursors[0], page.HasPrevious

			all := s.Oracle(t, reader.ID)
			next := slices.Index(all, page.IDs[len(page.IDs)-1]) + 1
			require.Equal(t, all[next], reader.Feed(vars{"first": 1, "cursor": page.Cursor()}).IDs[0], "its (minTime, offset) leads on")
		}
		require.Equal(t, s.Oracle(t, reader.ID)[:501], seen)
		require.Empty(t, reader.Feed(vars{"before": newest}).IDs)
	})
}

func TestFeedOfComments(t *testing.T) {
	fromEverySource(t, func(t *testing.T, s *apptest.Server, reader, author *apptest.Client, settle func()) {
		asker := s.User("asker")
		question := asker.Question("why?")
		reader.Act("follow", question)
		settle()
		both, viaQuestion := author.Comment(question, "both ways"), asker.Comment(question, "one way")
		own := reader.Comment(question, "my own")
		require.Equal(t, []string{viaQuestion, both}, reader.Feed(nil).IDs)
		settle()
		require.Equal(t, []string{own, viaQuestion, both}, reader.Feed(vars{"includeOwn": true}).IDs)

		reader.Act("unfollow", author.ID)
		require.Equal(t, []string{viaQuestion, both}, reader.Feed(nil).IDs)
		reader.Act("follow", author.ID)
		settle()
		asker.Act("deletePost", question)
		require.Equal(t, []string{both}, reader.Feed(nil).IDs)
	})
}

func TestFeedFilterThatDropsNearlyEverything(t *testing.T) {
	fromEverySource(t, func(t *testing.T, s *apptest.Server, reader, author *apptest.Client, settle func()) {
		s.Exec(t, `
			INSERT INTO posts (kind, author_id, title, content, created_ms)
			SELECT CASE WHEN n % 150 < 2 THEN 'question' ELSE 'blog' END::kind, $1, 't', '', n / 4 FROM generate_series(1, 900) n`,
			apptest.Number(author.ID))
		settle()
		questions := s.Column(t, `SELECT 'question_' || id FROM posts WHERE kind = 'question' ORDER BY id DESC`)
		require.Len(t, questions, 12)
		require.Equal(t, questions, reader.Scroll("cursor", 5, vars{"kinds": []string{"QUESTION"}}))
		require.Equal(t, questions, reader.Scroll("after", 1, vars{"kinds": []string{"QUESTION", "COMMENT"}}))
		require.Empty(t, reader.Feed(vars{"kinds": []string{}}).IDs)
	})
}

func TestFeedRefusesBadArguments(t *testing.T) {
	t.Parallel()
	s := apptest.Start(t)
	reader, author := readerAndAuthor(s)
	author.Blog("text")
	cursor := reader.Feed(nil).Cursors[0]
	for _, bad := range []struct {
		field string
		args  vars
	}{
		{"first", vars{"first": 101}}, {"first", vars{"first": -1}}, {"last", vars{"last": 101}}, {"last", vars{"first": 1, "last": 1}},
		{"after", vars{"after": "nonsense"}}, {"before", vars{"before": cursor[1:]}},
		{"after", vars{"after": cursor, "cursor": vars{"minTime": 1}}},
		{"offset", vars{"cursor": vars{"minTime": 1, "offset": -1}}}, {"offset", vars{"cursor": vars{"minTime": 1, "offset": 1 << 31}}},
		{"minTime", vars{"cursor": vars{"minTime": 1.5}}}, {"minTime", vars{"cursor": vars{"minTime": "soon"}}},
	} {
		requireRefused(t, reader.Do(apptest.FeedQuery, bad.args), "BAD_USER_INPUT", bad.field)
	}

	reply := s.Anonymous().Do(`{ feed { minTime } viewer { id } posts { nodes { viewerHasLiked author { viewerIsFollowing } } } }`)
	requireRefused(t, reply, "UNAUTHENTICATED", "")
	require.JSONEq(t, `{"feed": null, "viewer": null, "posts": {"nodes": [{"viewerHasLiked": false, "author": {"viewerIsFollowing": false}}]}}`,
		reply.Get("data").Raw)
}
