package e2e

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/feedline/feedline/internal/test/apptest"
)

const dismissPost = `mutation($id: ID!) { dismissPost(postId: $id) { changed } }`

// forYou returns each post of the first page as its content, and the handles of endorsedBy.
func forYou(c *apptest.Client) []string {
	lines := []string{}
	for _, edge := range c.Must(`{ rankedFeed(scope: FOR_YOU) { edges { node { content } endorsedBy { handle } } } }`).Get("rankedFeed.edges").Array() {
		lines = append(lines, strings.Join(append([]string{edge.Get("node.content").String()}, apptest.Strings(edge.Get("endorsedBy.#.handle"))...), " "))
	}
	return lines
}

func TestForYouSaysWhoEndorsedAPost(t *testing.T) {
	t.Parallel()
	s := apptest.Start(t)
	u := community(s, "me new a b c d stranger other", "me>a me>b me>c me>d d>other")
	me := u["me"]
	endorsed, liked := u["stranger"].Blog("endorsed"), u["stranger"].Blog("liked")
	secret := u["other"].Publish(vars{"content": "secret", "audience": "FOLLOWERS"})
	plain := u["a"].Blog("plain")
	me.Blog("own")
	u["a"].Comment(liked, "comment")
	assert.Equal(t, []string{"liked", "own", "plain", "endorsed"}, forYou(u["new"]), "for one who follows nobody")

	me.Act("like", liked)
	u["d"].Act("like", secret)
	for _, handle := range []string{"a", "b", "c", "other"} {
		u[handle].Act("like", endorsed)
	}
	u["c"].Act("repost", endorsed)
	u["d"].Act("repost", endorsed)
	assert.Equal(t, []string{"endorsed d c b", "plain"}, forYou(me))
	u["d"].SetPrivate(true)
	assert.Equal(t, []string{"endorsed d c b", "plain"}, forYou(me))
	u["d"].Must(`mutation($id: ID!) { removeFollower(userId: $id) { changed } }`, vars{"id": me.ID})
	me.Act("mute", u["c"].ID)
	assert.Equal(t, []string{"endorsed b a", "plain"}, forYou(me))
	s.Suspend(u["b"].ID, true)
	u["a"].Act("unlike", endorsed)
	assert.Equal(t, []string{"endorsed", "plain"}, forYou(me))
	assert.Equal(t, `[[],[]]`, u["a"].Must(`{ posts(first: 2) { edges { endorsedBy { id } } } }`).Get("posts.edges.#.endorsedBy").Raw)

	assert.True(t, me.Must(dismissPost, vars{"id": plain}).Get("dismissPost.changed").Bool())
	assert.False(t, me.Must(dismissPost, vars{"id": plain}).Get("dismissPost.changed").Bool())
	for _, scope := range []string{"FOLLOWING", "EVERYONE", "FOR_YOU"} {
		assert.NotContains(t, ranked(t, me, vars{"scope": scope}), plain, scope)
	}
	assert.Contains(t, me.Feed(nil).IDs, plain)
	assert.Contains(t, forYou(u["new"]), "plain")
	requireRefused(t, me.Do(dismissPost, vars{"id": secret}), "NOT_FOUND", "")
	requireRefused(t, s.Anonymous().Do(rankedFeed, vars{"scope": "FOR_YOU"}), "UNAUTHENTICATED", "")

	u["new"].Act("dismissPost", endorsed)
	u["new"].Act("deleteAccount", u["new"].ID)
	u["a"].Act("deletePost", plain)
	s.AwaitJobs(t)
	assert.Zero(t, s.Count(t, "dismissed_posts"))
}

func TestAReaderWhoFollowsNobodyGetsAFullPage(t *testing.T) {
	t.Parallel()
	s := apptest.Start(t, "--no-workers")
	u := community(s, "new a b c d e f", "")
	for _, handle := range strings.Fields("a b c d e f") {
		for range 5 {
			u[handle].Blog("text")
		}
	}
	page := u["new"].Must(`{ rankedFeed(scope: FOR_YOU, first: 20) { edges { node { id } } pageInfo { hasNextPage } } }`).Get("rankedFeed")
	assert.Len(t, page.Get("edges").Array(), 20)
	assert.True(t, page.Get("pageInfo.hasNextPage").Bool())
	assert.Len(t, ranked(t, u["new"], vars{"scope": "FOR_YOU"}), 30)
}

func TestForYouLeavesOutWhatWasLikedOrDismissedLongAgo(t *testing.T) {
	t.Parallel()
	s := apptest.Start(t, "--no-workers")
	reader, author := readerAndAuthor(s)
	liked, dismissed, plain := author.Blog("text"), author.Blog("text"), author.Blog("text")
	reader.Act("like", liked)
	reader.Act("dismissPost", dismissed)
	for _, table := range []string{"likes", "dismissed_posts"} { // More than a process keeps.
		s.Exec(t, fmt.Sprintf(`INSERT INTO %s (user_id, post_id) SELECT %d, generate_series(10001, 11000)`, table, apptest.Number(reader.ID)))
	}
	require.NoError(t, s.App.Store.SyncChanges(t.Context()))
	assert.Equal(t, []string{plain}, ranked(t, reader, vars{"scope": "FOR_YOU"}))
}

func TestPersonalVariablesCostNoMoreWithManyFollowees(t *testing.T) {
	t.Parallel()
	s := apptest.Start(t, "--no-workers", "--cache-mb=0")
	u := community(s, "small large author", "")
	post := u["author"].Blog("text")
	s.Exec(t, fmt.Sprintf(`
		INSERT INTO users (id, handle, handle_key) SELECT n, n, n FROM generate_series(100001, 103000) n;
		INSERT INTO follows (follower_id, target_id, created_ms, target_kind)
		SELECT follower, n, n, 'user' FROM generate_series(100001, 103000) n, unnest(ARRAY[%[1]d, %[2]d]) follower WHERE follower = %[2]d OR n > 102800;
		INSERT INTO likes (user_id, post_id) SELECT generate_series(100001, 103000), %[3]d; UPDATE posts SET like_count = 3000`,
		apptest.Number(u["small"].ID), apptest.Number(u["large"].ID), apptest.Number(post)))
	s.Vacuum(t, "follows", "users", "likes")
	cost := func(viewer *apptest.Client) int {
		return s.Buffers(t, func() {
			rows := s.Service().Must(explainQuery, vars{"user": vars{"id": viewer.ID}, "scope": "EVERYONE", "formula": "affinity + endorsements"})
			assert.Equal(t, "[200]", rows.Get("explainRanking.#.score").Raw)
		})
	}
	cost(u["small"]) // The first request also makes the list of everyone's best posts.
	assert.Less(t, cost(u["large"]), cost(u["small"])*3/2)
}

func TestEndorsementsThatAProcessKeepsStayCurrent(t *testing.T) {
	t.Parallel()
	s := apptest.Start(t, "--no-workers")
	u := community(s, "me a b stranger", "me>a me>b")
	post := u["stranger"].Blog("endorsed")
	// So many better posts leave endorsements as the only way for that one to be a candidate.
	s.Exec(t, `INSERT INTO posts (kind, author_id, content, like_count) SELECT 'blog', $1, 'better', 9 FROM generate_series(1, 600)`, apptest.Number(u["stranger"].ID))
	best := func() string {
		first := s.Service().Must(explainQuery, vars{"user": vars{"id": u["me"].ID}, "scope": "FOR_YOU", "formula": "endorsements"}).Get("explainRanking.0")
		return first.Get("score").String()
	}
	assert.Equal(t, "0", best())
	u["a"].Act("like", post)
	assert.Equal(t, "1", best())
	u["b"].Act("repost", post)
	assert.Equal(t, "2", best())
	s.Suspend(u["b"].ID, true)
	assert.Equal(t, "1", best())
	u["me"].Act("unfollow", u["a"].ID)
	assert.Equal(t, "0", best())
	u["me"].Act("follow", u["a"].ID)

	apptest.Eventually(t, "a like of nearly three days ago counts", func() bool {
		s.Exec(t, `UPDATE likes SET created_ms = now_ms() - $1::bigint + 500`, 3*modelDay)
		require.NoError(t, s.App.Store.SyncChanges(t.Context()))
		return best() == "1"
	})
	apptest.Eventually(t, "it is too old, though nothing has changed", func() bool { return best() == "0" })
}
