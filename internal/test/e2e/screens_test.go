package e2e

import (
	"context"
	"fmt"
	"regexp"
	"strconv"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/feedline/feedline/internal/test/apptest"
)

// redisScriptCalls counts the uses of windows while fn ran. Each is an EVALSHA; the health probe is not.
func redisScriptCalls(t *testing.T, s *apptest.Server, fn func()) (calls int) {
	t.Helper()
	require.NoError(t, s.Redis.Client.ConfigResetStat(context.Background()).Err())
	fn()
	stats := s.Redis.Client.Info(context.Background(), "commandstats").Val()
	for _, match := range regexp.MustCompile(`cmdstat_evalsha:calls=(\d+)`).FindAllStringSubmatch(stats, -1) {
		n, _ := strconv.Atoi(match[1])
		calls += n
	}
	return calls
}

func TestScreensCostTheSameForAnyPageSize(t *testing.T) {
	t.Parallel()
	// With no caches, every lookup is a statement, the token's too, and those of comments' roots and of the viewer's blockers.
	s := apptest.Start(t, "--no-workers", "--cache-mb=0", "--window=500")
	me := s.User("me")
	question := me.Question("mine")
	for i := range 101 {
		other := s.User(fmt.Sprint("user-", i))
		me.Act("follow", other.ID)
		other.Act("follow", me.ID)
		other.Act("follow", question)
		other.Comment(other.Question("theirs"), "on their own")
		other.Comment(me.Blog("mine"), "on mine")
		other.Blog("theirs")
	}
	s.Work()

	const card = `{ id commentCount followerCount followeeCount viewerIsFollowing }`
	for _, screen := range []struct {
		name, query, list string
		statements, redis int
		// Lookups that happen to run at the same moment share a statement, so some screens may take fewer.
		mayShare bool
	}{
		{"a feed page", `feed(first: $n) { edges { node { id likeCount viewerHasLiked
			author { name followerCount viewerIsFollowing } } } }`, "feed.edges", 7, 1, false},
		{"the public home page", `posts(first: $n, kinds: [QUESTION]) { nodes { ... on Question { title followerCount author { name } } } }`,
			"posts.nodes", 5, 0, false},
		{"a question", `question(id: "` + question + `") { viewerIsFollowing followers(first: $n) { nodes { name viewerIsFollowing } } }`,
			"question.followers.nodes", 8, 1, true},
		{"a profile", `viewer { followers(first: $n) { nodes ` + card + ` } followees(first: $n) { nodes { ... on User ` + card + ` } } }`,
			"viewer.followees.nodes", 8, 2, true},
		{"a mixed feed", `feed(first: $n) { nodes { likeCount viewerHasLiked author { name viewerIsFollowing }
			... on Question { viewerIsFollowing } ... on Comment { subject { id ... on Post { author { name } } } } } }`, "feed.nodes", 9, 1, false},
		{"notifications", `notifications(first: $n) { nodes { message actors { name } subject { id } comment { content author { name } } } }`,
			"notifications.nodes", 8, 0, true},
	} {
		query := `query($n: Int) { ` + screen.query + ` }`
		apptest.Eventually(t, "the windows are built", func() bool {
			before := s.Metric("feedline_sql_fallbacks_total")
			me.Must(query, vars{"n": 100})
			return s.Metric("feedline_sql_fallbacks_total") == before
		})
		for _, n := range []int{5, 100} {
			var statements []string
			calls := redisScriptCalls(t, s, func() {
				statements = s.Statements(func() { require.Len(t, me.Must(query, vars{"n": n}).Get(screen.list).Array(), n) })
			})
			require.Equal(t, screen.redis, calls, "%s of %d", screen.name, n)
			require.LessOrEqual(t, len(statements), screen.statements, "%s of %d", screen.name, n)
			if !screen.mayShare {
				require.Len(t, statements, screen.statements, "%s of %d", screen.name, n)
			}
		}
	}
}

func TestConnectionsInsideAListCostTheSameForAnyNumberOfParents(t *testing.T) {
	t.Parallel()
	s := apptest.Start(t, "--no-workers", "--cache-mb=0")
	me, star := s.User("me"), s.User("star")
	me.Act("follow", star.ID)
	comments := map[string][]string{}
	for i := range 100 {
		user := s.User(fmt.Sprint("user-", i))
		user.Act("follow", star.ID)
		star.Act("follow", user.ID)
		post := []func(string) string{user.Blog, user.Question}[i%2]("text")
		first, second, third := star.Comment(post, "1"), me.Comment(post, "2"), user.Comment(post, "3")
		me.Act("deletePost", second)
		me.Act("like", first)
		comments[post] = []string{third, first}
	}

	s.AwaitWindow(t, "inbox", me.ID, func() { me.Feed(nil) }) // unseenFeedCount reads it

	const posts = `posts(first: $n, kinds: [BLOG, QUESTION])`
	for _, selection := range []string{
		`... on Commentable { comments(first: 2) { nodes { id viewerHasLiked author { name viewerIsFollowing } } } }`,
		`author { followers(first: 2) { nodes { name } } }`,
		`... on Commentable { comments(first: 2) { nodes { likers(first: 1) { nodes { unreadNotificationCount unseenFeedCount feedSeenCursor } } } } }`,
		`author { followees(first: 2) { nodes { id } } }`,
		`author { commonFollowees(first: 2) { nodes { id } } }`,
		`author { posts(first: 2) { nodes { ... on Commentable { comments(first: 1) { nodes { id } } } } } }`,
	} {
		count := func(n int) int {
			return len(s.Statements(func() { me.Must(`query($n: Int) { `+posts+` { nodes { `+selection+` } } }`, vars{"n": n}) }))
		}
		require.Equal(t, count(5), count(100), selection)
	}

	nodes := me.Must(`query($n: Int) { `+posts+` { nodes { id ... on Commentable {
		one: comments(first: 1) { nodes { id } pageInfo { hasNextPage } } all: comments { nodes { id } pageInfo { hasNextPage } } } } } }`,
		vars{"n": 100}).Get("posts.nodes").Array()
	require.Len(t, nodes, 100)
	for _, node := range nodes {
		want := comments[node.Get("id").String()]
		require.Equal(t, want[:1], apptest.Strings(node.Get("one.nodes.#.id")))
		require.Equal(t, want, apptest.Strings(node.Get("all.nodes.#.id")))
		require.True(t, node.Get("one.pageInfo.hasNextPage").Bool())
		require.False(t, node.Get("all.pageInfo.hasNextPage").Bool())
	}
}
