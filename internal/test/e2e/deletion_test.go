package e2e

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/feedline/feedline/internal/test/apptest"
)

const deleteMyAccount = `mutation { deleteAccount { deletedId deletedType } }`

func TestDeletedAccountIsGoneAtTheReplyAndClearedAfterwards(t *testing.T) {
	t.Parallel()
	s := apptest.Start(t, "--no-workers")
	stayer, leaver := readerAndAuthor(s)
	third := s.User("third")
	leaver.Must(accountUpdate, vars{"input": vars{"handle": "leaver"}})
	theirs, mine := leaver.Question("theirs"), stayer.Question("mine")
	for _, id := range []string{stayer.ID, mine} {
		leaver.Act("follow", id)
	}
	leaver.Act("like", mine)
	leaver.Comment(mine, "goes")
	leaver.Act("mute", third.ID)
	stayer.Act("follow", theirs)
	stayer.Act("like", theirs)
	third.Act("block", leaver.ID)
	third.Act("unblock", leaver.ID)
	kept := third.Comment(theirs, "stays")
	third.Act("mute", leaver.ID)
	s.Work()

	const everything = `query($leaver: ID!, $theirs: ID!, $mine: ID!) {
		leaver: node(id: $leaver) { id } handle: user(handle: "leaver") { id } theirs: node(id: $theirs) { id }
		posts { nodes { id ... on Comment { subject { id } } } } feed { nodes { id } } notifications { nodes { id } }
		viewer { unreadNotificationCount followers { nodes { id } } followees { nodes { id } } questions: followees(kind: QUESTION) { nodes { id } } }
		question(id: $mine) { comments { nodes { id } } followers { nodes { id } } } }`
	read := func() string {
		return stayer.Must(everything, vars{"leaver": leaver.ID, "theirs": theirs, "mine": mine}).Raw
	}
	for _, list := range []string{"inbox", "followers", "followed-users", "followed-questions"} {
		s.AwaitWindow(t, list, stayer.ID, func() { read() })
	}

	require.JSONEq(t, `{"deletedId": "`+leaver.ID+`", "deletedType": "User"}`, leaver.Must(deleteMyAccount).Get("deleteAccount").Raw)
	const none = `{"nodes": []}`
	want := `{"leaver": null, "handle": null, "theirs": null, "feed": ` + none + `, "notifications": ` + none + `,
		"posts": {"nodes": [{"id": "` + kept + `", "subject": null}, {"id": "` + mine + `"}]},
		"viewer": {"unreadNotificationCount": 0, "followers": ` + none + `, "followees": ` + none + `, "questions": ` + none + `},
		"question": {"comments": ` + none + `, "followers": ` + none + `}}`
	require.JSONEq(t, want, read())
	requireRefused(t, leaver.Do(`{ viewer { id } }`), "UNAUTHENTICATED", "")
	requireRefused(t, stayer.Do(apptest.ActQuery("like"), vars{"id": theirs}), "NOT_FOUND", "")
	requireCheckPasses(t, s.Storage)

	s.Work()
	require.JSONEq(t, want, read())
	require.Equal(t, `[0,0,0,0,0,0]`, stayer.Must(`query($id: ID!) { viewer { followerCount followeeCount questions: followeeCount(kind: QUESTION) }
		question(id: $id) { likeCount commentCount followerCount } }`, vars{"id": mine}).Get(`[viewer,question].#.@values|@flatten`).Raw)
	for table, rows := range map[string]int{"users": 2, "posts": 2, "follows": 0, "likes": 0, "mutes": 0, "notification_acts": 0} {
		require.Equal(t, rows, s.Count(t, table), table)
	}
	requireCheckPasses(t, s.Storage)
}

func TestLargeAccountCanBeDeleted(t *testing.T) { deleteLargeAccount(t, 5_000) }

// deleteLargeAccount deletes a user with n followers, who also follow one of their questions, and n posts.
func deleteLargeAccount(t *testing.T, n int) {
	t.Parallel()
	s := apptest.Start(t)
	reader, star := readerAndAuthor(s)
	question, blog := star.Question("followed by all"), reader.Blog("commented on")
	addFollowers(t, s, star.ID, n)
	s.Exec(t, `
		WITH fans AS (UPDATE users SET followed_question_count = 1 WHERE handle LIKE 'fan-%' RETURNING id),
		follows AS (INSERT INTO follows (follower_id, target_id, target_kind) SELECT id, $2, 'question' FROM fans),
		comments AS (INSERT INTO posts (kind, author_id, subject_id, content) SELECT 'comment', $1, $3, '' FROM generate_series(1, $4::int))
		UPDATE posts SET comment_count = $4 WHERE id = $3`, apptest.Number(star.ID), apptest.Number(question), apptest.Number(blog), n)
	s.Exec(t, `UPDATE generation SET generation = DEFAULT; ANALYZE`)
	s.Warm(reader, nil)

	start := time.Now()
	star.Must(deleteMyAccount)
	replied := time.Since(start)
	require.Empty(t, reader.Feed(nil).IDs)
	s.AwaitJobs(t)
	t.Logf("%d followers and posts: replied in %v, cleared in %v", n, replied, time.Since(start))
	require.Equal(t, []int{n + 1, 1, 0}, []int{s.Count(t, "users"), s.Count(t, "posts"), s.Count(t, "follows")})
	requireCheckPasses(t, s.Storage)
}

func TestDeletingAQuestionEndsItsFollowsAtOnce(t *testing.T) {
	t.Parallel()
	s := apptest.Start(t, "--no-workers")
	fan, asker := s.User("fan"), s.User("asker")
	gone, kept := asker.Question("goes"), asker.Question("stays")
	fan.Act("follow", kept)
	fan.Act("follow", gone)
	const query = `{ viewer { followees(kind: QUESTION, first: 1) { totalCount nodes { id } pageInfo { hasNextPage } } } }`
	s.AwaitWindow(t, "followed-questions", fan.ID, func() { fan.Must(query) })
	asker.Act("deletePost", gone)
	require.JSONEq(t, `{"totalCount": 1, "nodes": [{"id": "`+kept+`"}], "pageInfo": {"hasNextPage": false}}`, fan.Must(query).Get("viewer.followees").Raw)
	requireCheckPasses(t, s.Storage)
}

func TestFollowsOfAVeryPopularQuestionAreDroppedByAJob(t *testing.T) {
	t.Parallel()
	s := apptest.Start(t, "--no-workers")
	fan, asker := s.User("fan"), s.User("asker")
	question := asker.Question("goes")
	asker.Comment(question, "reaches the fan through the question")
	fan.Act("follow", question)
	addFollowers(t, s, asker.ID, 10_000)
	s.Exec(t, `
		WITH fans AS (UPDATE users SET followed_question_count = 1 WHERE handle LIKE 'fan-%' RETURNING id),
		follows AS (INSERT INTO follows (follower_id, target_id, target_kind) SELECT id, $1, 'question' FROM fans)
		UPDATE posts SET follower_count = 10001 WHERE id = $1`, apptest.Number(question))

	require.EqualValues(t, 1, fan.Must(`{ viewer { followeeCount(kind: QUESTION) } }`).Get("viewer.followeeCount").Int())
	asker.Act("deletePost", question)
	require.Equal(t, 10_001, s.Count(t, `follows WHERE target_kind = 'question'`), "the reply did not wait for them")
	require.Empty(t, fan.Feed(nil).IDs)
	require.Empty(t, fan.Must(`{ viewer { followees(kind: QUESTION) { nodes { id } } } }`).Get("viewer.followees.nodes").Array())
	require.Zero(t, fan.Must(`{ viewer { followeeCount(kind: QUESTION) } }`).Get("viewer.followeeCount").Int())
	status, output := s.Run("export", t.TempDir())
	require.Zero(t, status, output)
	require.Contains(t, output, " 10,000 follows")

	s.Start(t).AwaitJobs(t)
	require.Zero(t, s.Count(t, `follows WHERE target_kind = 'question'`))
	requireCheckPasses(t, s.Storage)
}
