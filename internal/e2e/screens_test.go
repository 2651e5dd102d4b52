package e2e

import (
	"context"
	"fmt"
	"regexp"
	"strconv"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/feedline/feedline/internal/apptest"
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
	// With no caches, every lookup is a statement, the token's too.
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
			author { name followerCount viewerIsFollowing } } } }`, "feed.edges", 6, 1, false},
		{"the public home page", `posts(first: $n, kinds: [QUESTION]) { nodes { ... on Question { title followerCount author { name } } } }`,
			"posts.nodes", 4, 0, false},
		{"a question", `question(id: "` + question + `") { viewerIsFollowing followers(first: $n) { nodes { name viewerIsFollowing } } }`,
			"question.followers.nodes", 8, 1, true},
		{"a profile", `viewer { followers(first: $n) { nodes ` + card + ` } followees(first: $n) { nodes { ... on User ` + card + ` } } }`,
			"viewer.followees.nodes", 8, 2, true},
		{"a mixed feed", `feed(first: $n) { nodes { likeCount viewerHasLiked author { name viewerIsFollowing }
			... on Question { viewerIsFollowing } ... on Comment { subject { id ... on Post { author { name } } } } } }`, "feed.nodes", 8, 1, false},
		{"notifications", `notifications(first: $n) { nodes { message actors { name } subject { id } comment { content author { name } } } }`,
			"notifications.nodes", 6, 0, true},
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
