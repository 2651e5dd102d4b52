package e2e

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/feedline/feedline/internal/test/apptest"
)

var withReposts = vars{"includeReposts": true}

func TestARepostShowsOnceInSevenDays(t *testing.T) {
	t.Parallel()
	for _, mode := range []string{"push", "pull"} {
		s := apptest.Start(t, "--no-workers", "--fanout="+mode)
		reader, author := s.User("reader"), s.User("author")
		s.SetClock(t, 1)
		blog := author.Blog("text")
		var users []*apptest.Client
		// Each of the first four comes within a week of the one before.
		for i, at := range []int64{10, 10, 11, 10 + modelWeek, 10 + 2*modelWeek} {
			users = append(users, s.User(fmt.Sprint("user-", i)))
			reader.Act("follow", users[i].ID)
			s.SetClock(t, at)
			users[i].Act("repost", blog)
		}
		requireFeed := func(by ...int) {
			t.Helper()
			want := []string{}
			for _, i := range by {
				want = append(want, blog+" by "+users[i].ID)
			}
			require.Equal(t, want, reader.Feed(withReposts).IDs)
			s.Work()
			s.Warm(reader, withReposts)
			require.Equal(t, want, reader.Feed(withReposts).IDs)
			require.Empty(t, reader.Feed(nil).IDs)
		}
		requireFeed(4, 0)
		users[0].Act("repost", blog)
		requireFeed(4, 0)
		users[0].Act("unrepost", blog)
		requireFeed(4, 1)
		reader.Act("mute", users[1].ID)
		requireFeed(4, 2)
		reader.Act("unfollow", users[2].ID)
		requireFeed(4, 3)
		assert.EqualValues(t, 10+modelWeek, reader.Feed(withReposts).MinTime)
		assert.Empty(t, reader.Feed(vars{"includeReposts": true, "kinds": []string{"QUESTION"}}).IDs)
		requireCheckPasses(t, s.Storage)

		for _, restrict := range []func(bool){author.SetPrivate, func(on bool) { s.Hide(blog, on) }} {
			restrict(true)
			requireFeed()
			requireRefused(t, author.Do(apptest.ActQuery("repost"), vars{"id": blog}), "FORBIDDEN", "")
			restrict(false)
			requireFeed(4, 3)
		}
		author.Act("deletePost", blog)
		requireFeed()
		assert.Zero(t, s.Count(t, "reposts"))
	}
}

func TestRepostsNotifyAndArriveLive(t *testing.T) {
	t.Parallel()
	s := apptest.Start(t)
	reader, first := readerAndAuthor(s)
	second, author := s.User("second"), s.User("stranger")
	reader.Act("follow", second.ID)
	first.Must(`mutation { updateProfile(input: {name: "First"}) { user { id } } }`)
	const subscription = `subscription($reposts: Boolean) { feedEntryAdded(includeReposts: $reposts) { edge { cursor node { id } repost { by { id } } } } }`
	with, without := reader.Subscribe(subscription, vars{"reposts": true}), reader.Subscribe(subscription, nil)
	s.AwaitListeners(t, 1)
	next := func(events *apptest.Events) []string {
		return apptest.EntryIDs(events.Next().Get("[data.feedEntryAdded.edge]"))
	}

	blog := author.Blog("text")
	require.JSONEq(t, `{"changed": true, "post": {"repostCount": 1, "viewerHasReposted": true}}`,
		first.Must(`mutation($id: ID!) { repost(postId: $id) { changed post { repostCount viewerHasReposted } } }`, vars{"id": blog}).Get("repost").Raw)
	assert.Equal(t, []string{blog + " by " + first.ID}, next(with))
	second.Act("repost", blog)
	s.AwaitJobs(t)
	own := second.Blog("text")
	assert.Equal(t, []string{own}, next(with), "the second repost is a repeat")
	assert.Equal(t, []string{own}, next(without))

	second.Must(deleteMyAccount)
	s.AwaitJobs(t)
	assert.Equal(t, []string{"First reposted your blog."}, messages(author))
	first.Act("unrepost", blog)
	s.AwaitJobs(t)
	assert.Empty(t, messages(author))
	requireCheckPasses(t, s.Storage)
}

func TestAPostWithManyRepostsCostsNoMoreThanTheFollowees(t *testing.T) {
	t.Parallel()
	s := apptest.Start(t, "--no-workers")
	reader, friend := readerAndAuthor(s)
	blog := s.User("star").Blog("text")
	s.Exec(t, `INSERT INTO reposts (user_id, post_id, created_ms) SELECT 1000000 + n, $1, now_ms() - n FROM generate_series(1, 100000) n`, apptest.Number(blog))
	s.Exec(t, `UPDATE posts SET repost_count = 100000`)
	friend.Act("repost", blog)
	s.Vacuum(t, "reposts")
	read := func() { require.Equal(t, []string{blog + " by " + friend.ID}, reader.Feed(withReposts).IDs) }
	s.Warm(reader, withReposts)
	assert.Less(t, s.Buffers(t, read), 300, "from Redis; the reposts have over 600 pages")
	s.StopRedis(t)
	for range 8 { // PostgreSQL may change to a general plan after five.
		assert.Less(t, s.Buffers(t, read), 300, "from SQL")
	}
}

func TestPagesOfRepostsAndThreadsCostTheSameAtAnySize(t *testing.T) {
	t.Parallel()
	s := apptest.Start(t, "--no-workers", "--cache-mb=0", "--window=500")
	reader, author := s.User("reader"), s.User("author")
	question := author.Question("text")
	for i := range 101 {
		user := s.User(fmt.Sprint("user-", i))
		reader.Act("follow", user.ID)
		comment := author.Must(apptest.ReplyQuery, vars{"on": question, "mentions": []string{user.ID}}).Get("it.post.id").String()
		author.Reply(question, comment, user.ID)
		user.Act("like", comment)
		user.Act("repost", comment)
	}
	s.Warm(reader, vars{"first": 100, "includeReposts": true})
	for list, query := range map[string]string{
		"feed.edges": `feed(first: $n, includeReposts: true) { edges { repost { by { name viewerIsFollowing } } node { viewerHasReposted author { name } } } }`,
		"question.comments.nodes": `question(id: "` + question + `") { comments(first: $n, topLevelOnly: true, oldestFirst: true) { nodes {
			replies(first: 2) { nodes { replyTo { id } } } } } }`,
		"question.all.nodes":   `question(id: "` + question + `") { all: comments(first: $n) { nodes { mentions { name } } } }`,
		"question.liked.nodes": `question(id: "` + question + `") { liked: comments(first: $n) { nodes { likers(first: 2) { nodes { name } } } } }`,
	} {
		count := func(n int) int {
			return len(s.Statements(func() { require.Len(t, reader.Must(`query($n: Int) { `+query+` }`, vars{"n": n}).Get(list).Array(), n) }))
		}
		assert.Equal(t, count(5), count(100), list)
	}
}
