package e2e

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/feedline/feedline/internal/test/apptest"
)

// addCrowd adds n users whose handles start with "crowd-".
func addCrowd(t *testing.T, s *apptest.Server, n int) {
	t.Helper()
	s.Exec(t, `INSERT INTO users (handle, handle_key, name) SELECT 'crowd-' || i, 'crowd-' || i, 'Crowd' FROM generate_series(1, $1::int) i`, n)
}

const crowdSQL = `(SELECT id FROM users WHERE handle LIKE 'crowd-%') crowd`

// addCrowdLikes has the whole crowd like each of a user's posts, with the notifications of that.
func addCrowdLikes(t *testing.T, s *apptest.Server, author string) {
	t.Helper()
	s.Exec(t, `
		WITH liked AS (UPDATE posts SET like_count = like_count + (SELECT count(*) FROM `+crowdSQL+`) WHERE author_id = $1 RETURNING id, kind),
		likes AS (INSERT INTO likes (user_id, post_id) SELECT crowd.id, liked.id FROM liked, `+crowdSQL+`),
		made AS (INSERT INTO notifications (recipient_id, kind, subject_id, subject_kind) SELECT $1, 'like', id, kind FROM liked RETURNING id)
		INSERT INTO notification_acts (notification_id, actor_id, acted_ms) SELECT made.id, crowd.id, 1 FROM made, `+crowdSQL, apptest.Number(author))
}

// addCrowdReplies has each of the crowd answer a comment some times, with the notification of that.
func addCrowdReplies(t *testing.T, s *apptest.Server, comment string, each int) {
	t.Helper()
	s.Exec(t, `
		WITH parent AS (SELECT * FROM posts WHERE id = $1),
		replies AS (
			INSERT INTO posts (kind, author_id, subject_id, subject_kind, subject_author_id, reply_to_id, content)
			SELECT 'comment', crowd.id, subject_id, subject_kind, subject_author_id, parent.id, 'text'
			FROM parent, `+crowdSQL+`, generate_series(1, $2::int) RETURNING *),
		authors AS (UPDATE users SET comment_count = comment_count + $2 WHERE handle LIKE 'crowd-%'),
		answered AS (UPDATE posts SET reply_count = reply_count + (SELECT count(*) FROM replies) WHERE id = $1),
		subject AS (UPDATE posts SET comment_count = comment_count + (SELECT count(*) FROM replies) WHERE id = (SELECT subject_id FROM parent)),
		made AS (INSERT INTO notifications (recipient_id, kind, subject_id, subject_kind) SELECT author_id, 'reply', id, kind FROM parent RETURNING id)
		INSERT INTO notification_acts (notification_id, actor_id, comment_id, acted_ms) SELECT made.id, author_id, replies.id, created_ms FROM made, replies`,
		apptest.Number(comment), each)
}

// mostRowsInOneTransaction runs fn, and returns the most rows of some tables that one transaction deleted or updated meanwhile.
func mostRowsInOneTransaction(t *testing.T, s *apptest.Server, fn func(), tables ...string) (most int) {
	t.Helper()
	s.Exec(t, `
		CREATE TABLE test_rows (xid xid8, n bigint);
		CREATE FUNCTION test_count_rows() RETURNS trigger LANGUAGE plpgsql AS $$
		BEGIN INSERT INTO test_rows SELECT pg_current_xact_id(), count(*) FROM changed; RETURN NULL; END $$`)
	for _, table := range tables {
		for _, verb := range []string{"DELETE", "UPDATE"} {
			s.Exec(t, fmt.Sprintf(`CREATE TRIGGER test_%[2]s AFTER %[2]s ON %[1]s REFERENCING OLD TABLE AS changed EXECUTE FUNCTION test_count_rows()`, table, verb))
		}
	}
	fn()
	require.NoError(t, s.DB.QueryRow(t.Context(), `SELECT max(n)::int FROM (SELECT sum(n) AS n FROM test_rows GROUP BY xid) sums`).Scan(&most))
	return most
}

func TestAnErasureTakesBoundedSteps(t *testing.T) { erasePopularAccount(t, 4, 1_500) }

// erasePopularAccount deletes a user who has some blogs and a comment on a stranger's, each liked by a crowd.
func erasePopularAccount(t *testing.T, blogs, crowd int) {
	t.Parallel()
	s := apptest.Start(t)
	star, stranger := s.User("star"), s.User("stranger")
	theirs := stranger.Blog("commented on")
	star.Comment(theirs, "text")
	s.AwaitJobs(t)
	s.Exec(t, `INSERT INTO posts (kind, author_id, content) SELECT 'blog', $1, 'text' FROM generate_series(1, $2::int)`, apptest.Number(star.ID), blogs)
	addCrowd(t, s, crowd)
	addCrowdLikes(t, s, star.ID)
	s.Exec(t, `ANALYZE`)

	most := mostRowsInOneTransaction(t, s, func() {
		star.Must(deleteMyAccount)
		// The stranger's post takes writes throughout.
		for s.Count(t, `users WHERE deleted`) > 0 {
			stranger.Act("like", theirs)
			stranger.Act("unlike", theirs)
			require.Zero(t, s.Count(t, `river_job WHERE kind = 'clear' AND errors IS NOT NULL`), "a step has failed")
		}
	}, "likes", "notification_acts", "posts")
	assert.LessOrEqual(t, most, 1_000)
	s.AwaitJobs(t)
	assert.Equal(t, []int{1, 0, 0}, []int{s.Count(t, "posts"), s.Count(t, "likes"), s.Count(t, "notification_acts")})
	requireCheckPasses(t, s.Storage)
}

func TestDeletingACommentAnswersAtOnceWhateverRefersToIt(t *testing.T) {
	t.Parallel()
	const crowd = 3_000
	s := apptest.Start(t, "--no-workers")
	author, fan := s.User("author"), s.User("fan")
	blog := fan.Blog("text")
	comment := author.Comment(blog, "goes")
	reply := fan.Reply(blog, comment)
	fan.Act("like", comment)
	fan.Act("repost", comment)
	s.TakeJobs()
	addCrowd(t, s, crowd)
	addCrowdLikes(t, s, author.ID)
	addCrowdReplies(t, s, comment, 1)
	s.Exec(t, `
		WITH reposts AS (INSERT INTO reposts (user_id, post_id) SELECT id, $1 FROM `+crowdSQL+`),
		report AS (INSERT INTO reports (target_id, target_kind, reporter_count) VALUES ($1, 'comment', $2) RETURNING id)
		INSERT INTO complaints (reporter_id, report_id, reason) SELECT crowd.id, report.id, '' FROM report, `+crowdSQL, apptest.Number(comment), crowd)
	s.Exec(t, `UPDATE posts SET repost_count = repost_count + $2 WHERE id = $1`, apptest.Number(comment), crowd)
	s.Exec(t, `ANALYZE`)
	require.Len(t, unreadMessages(t, author), 2)

	assert.Less(t, s.Buffers(t, func() { author.Act("deletePost", comment) }), 1_000)
	report := openReports(s).Get("0.id").String()
	assert.Less(t, s.Buffers(t, func() {
		s.Service().Must(`mutation($id: ID!) { closeReport(id: $id) { changed } }`, vars{"id": report})
	}), 1_000)
	requireGone := func() {
		t.Helper()
		require.Empty(t, unreadMessages(t, author))
		require.JSONEq(t, `{"viewer": {"likedPosts": {"nodes": []}, "posts": {"nodes": [{"id": "`+reply+`"}, {"id": "`+blog+`"}]}},
			"node": {"comments": {"nodes": [{"id": "`+reply+`", "replyTo": null}], "pageInfo": {"hasNextPage": true}}}}`,
			fan.Must(`query($id: ID!) { viewer { likedPosts { nodes { id } } posts(includeReposts: true) { nodes { id } } } node(id: $id) { ... on Blog {
				comments(first: 1, topLevelOnly: true, oldestFirst: true) { nodes { id replyTo { id } } pageInfo { hasNextPage } } } } }`, vars{"id": blog}).Raw)
		require.Empty(t, s.Service().Must(`{ reports { nodes { id } } }`).Get("reports.nodes").Array())
		requireCheckPasses(t, s.Storage)
	}
	requireGone()
	requireCleared := func(in *apptest.Storage) {
		t.Helper()
		for _, rows := range []string{"likes", "reposts", "complaints", "notifications", "uncleared", "posts WHERE reply_to_id IS NOT NULL"} {
			assert.Zero(t, in.Count(t, rows), rows)
		}
	}
	export, restored := t.TempDir(), apptest.NewStorage(t)
	status, output := s.Run("export", export)
	require.Zero(t, status, output)
	status, output = restored.Run("import", "all", export)
	require.Zero(t, status, output)
	requireCleared(restored)

	assert.LessOrEqual(t, mostRowsInOneTransaction(t, s, s.Work, "likes", "reposts", "complaints", "notification_acts", "posts"), 1_000)
	requireGone()
	requireCleared(s.Storage)
}
