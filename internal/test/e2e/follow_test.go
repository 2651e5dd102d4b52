package e2e

import (
	"context"
	"fmt"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/feedline/feedline/internal/social"
	"github.com/feedline/feedline/internal/test/apptest"
)

const followFields = `{ changed edge { followedAt node { id } } target { followerCount viewerIsFollowing followers { totalCount nodes { id } } }
	viewer { followeeCount questions: followeeCount(kind: QUESTION) } }`

func TestFollowAgainChangesNothing(t *testing.T) {
	t.Parallel()
	s := apptest.Start(t)
	fan, star := s.User("fan"), s.User("star")
	for i, target := range []string{star.ID, star.Question("why?")} {
		for at, changed := range []bool{true, false} {
			s.SetClock(t, 1500+int64(at))
			require.JSONEq(t, fmt.Sprintf(`{"changed": %t, "edge": {"followedAt": "1970-01-01T00:00:01.500Z", "node": {"id": %q}},
				"target": {"followerCount": 1, "viewerIsFollowing": true, "followers": {"totalCount": 1, "nodes": [{"id": %q}]}},
				"viewer": {"followeeCount": 1, "questions": %d}}`, changed, target, fan.ID, i),
				fan.Must(`mutation($id: ID!) { follow(targetId: $id) `+followFields+` }`, vars{"id": target}).Get("follow").Raw)
		}
	}

	const flags = `query($id: ID) { user(id: $id) { viewerIsFollowing isFollowingViewer } }`
	require.JSONEq(t, `{"viewerIsFollowing": true, "isFollowingViewer": false}`, fan.Must(flags, vars{"id": star.ID}).Get("user").Raw)
	require.JSONEq(t, `{"viewerIsFollowing": false, "isFollowingViewer": true}`, star.Must(flags, vars{"id": fan.ID}).Get("user").Raw)
	require.Zero(t, star.Must(`{ viewer { followeeCount(kind: QUESTION) } }`).Get("viewer.followeeCount").Int(), "asking does not follow")
}

func TestEachMutationOfADocumentSeesItsOwnResult(t *testing.T) {
	t.Parallel()
	s := apptest.Start(t)
	fan, star := s.User("fan"), s.User("star")
	data := fan.Must(`mutation($id: ID!) { a: follow(targetId: $id) `+followFields+` b: unfollow(targetId: $id) `+followFields+
		` c: follow(targetId: $id) `+followFields+` }`, vars{"id": star.ID})
	for field, want := range map[string]string{"a": `[true,1,true,1,1]`, "b": `[true,0,false,0,0]`, "c": `[true,1,true,1,1]`} {
		require.Equal(t, want, data.Get(field).Get(`[changed,target.followerCount,target.viewerIsFollowing,target.followers.nodes.#,viewer.followeeCount]`).Raw)
	}
	require.Equal(t, "null", data.Get("b.edge").Raw)
}

func TestParallelUnfollowsChangeOnce(t *testing.T) {
	t.Parallel()
	s := apptest.Start(t)
	fan, star := readerAndAuthor(s)
	changed := 0
	for _, reply := range inParallel(t, 20, func(int) (apptest.Reply, error) {
		return fan.Try(`mutation($id: ID!) { unfollow(targetId: $id) { changed target { followerCount } } }`, vars{"id": star.ID})
	}) {
		require.Equal(t, "0", reply.Get("data.unfollow.target.followerCount").Raw, reply.Raw)
		changed += int(reply.Get("data.unfollow.changed").Int())
	}
	require.Equal(t, 1, changed)
}

func TestMutualFollowsInParallelEndConsistent(t *testing.T) {
	t.Parallel()
	s := apptest.Start(t)
	users := []*apptest.Client{s.User("a"), s.User("b")}
	const state = `query($id: ID) { user(id: $id) { followerCount viewerIsFollowing followers { nodes { id } } }
		viewer { followeeCount followees { nodes { id } } } }`
	for range 5 {
		for _, reply := range inParallel(t, 24, func(i int) (apptest.Reply, error) {
			return users[i%2].Try(apptest.ActQuery([]string{"follow", "unfollow"}[i/2%2]), vars{"id": users[1-i%2].ID})
		}) {
			require.Empty(t, reply.Code(), reply.Raw)
		}
		for i, user := range users {
			n := s.Count(t, `follows WHERE follower_id = $1`, apptest.Number(user.ID))
			require.Equal(t, fmt.Sprintf("[%t,%d,%[2]d,%[2]d,%[2]d]", n == 1, n), user.Must(state, vars{"id": users[1-i].ID}).Get(
				`[user.viewerIsFollowing,user.followerCount,user.followers.nodes.#,viewer.followeeCount,viewer.followees.nodes.#]`).Raw)
		}
	}
	require.NotContains(t, s.Log(), "deadlock")
	requireCheckPasses(t, s.Storage)
}

func TestFollowListsComeFromRedisAndGoOnInSQL(t *testing.T) {
	t.Parallel()
	s := apptest.Start(t, "--window=4")
	star := s.User("star")
	const query = `query($after: String) { viewer { followers(first: 2, after: $after) { nodes { id } pageInfo { hasNextPage endCursor } } } }`
	key := s.AwaitWindow(t, "followers", star.ID, func() { star.Must(query) })
	var fans []string
	for i := range 7 {
		s.SetClock(t, int64(100+i/2))
		fan := s.User(fmt.Sprint("fan-", i))
		fan.Act("follow", star.ID)
		fans = append(fans, fan.ID)
	}
	require.EqualValues(t, 103, s.Redis.Client.ZRevRangeWithScores(context.Background(), key, 1, 1).Val()[0].Score)

	fallbacks := s.Metric("feedline_sql_fallbacks_total", "followers")
	var seen []string
	for after, more := "", true; more; {
		page := star.Must(query, vars{"after": after}).Get("viewer.followers")
		if after == "" {
			require.Equal(t, fallbacks, s.Metric("feedline_sql_fallbacks_total", "followers"), "each follow kept the window current")
		}
		seen = append(seen, apptest.Strings(page.Get("nodes.#.id"))...)
		after, more = page.Get("pageInfo.endCursor").String(), page.Get("pageInfo.hasNextPage").Bool()
	}
	require.Equal(t, newestFirst(fans), seen)
}

func TestFollowRefusals(t *testing.T) {
	t.Parallel()
	s := apptest.Start(t)
	fan, star := s.User("fan"), s.User("star")
	follow := apptest.ActQuery("follow")
	requireRefused(t, s.Anonymous().Do(follow, vars{"id": star.ID}), "UNAUTHENTICATED", "")
	requireRefused(t, fan.Do(follow, vars{"id": fan.ID}), "BAD_USER_INPUT", "targetId")
	for _, unknown := range []string{"user_999", "question_999", "", "'; --", star.Blog("not followable")} {
		requireRefused(t, fan.Do(follow, vars{"id": unknown}), "NOT_FOUND", "")
		requireRefused(t, fan.Do(`mutation($id: ID!) { unfollow(targetId: $id) { target { id } } }`, vars{"id": unknown}), "NOT_FOUND", "")
		requireRefused(t, fan.Do(`mutation($id: ID!) { block(userId: $id) { user { id } } }`, vars{"id": unknown}), "NOT_FOUND", "")
	}
	requireRefused(t, fan.Do(apptest.ActQuery("mute"), vars{"id": fan.ID}), "BAD_USER_INPUT", "userId")

	s.Exec(t, `UPDATE users SET followed_user_count = $1 WHERE id = $2`, social.MaxFollows-1, apptest.Number(fan.ID))
	fan.Act("follow", star.ID)
	fan.Act("follow", star.ID)
	requireRefused(t, fan.Do(follow, vars{"id": star.Question("one too many")}), "BAD_USER_INPUT", "targetId")
}

func TestMuteAndBlock(t *testing.T) {
	t.Parallel()
	s := apptest.Start(t)
	a, b := readerAndAuthor(s)
	b.Act("follow", a.ID)
	byA, byB := a.Question("a's"), b.Question("b's")
	const state = `query($id: ID) { user(id: $id) { viewerHasMuted viewerHasBlocked viewerIsFollowing isFollowingViewer posts { nodes { id } } }
		mutedUsers { nodes { id } } blockedUsers { nodes { id } } }`
	stateOfB := func() string {
		return a.Must(state, vars{"id": b.ID}).Get(`[user.viewerHasMuted,mutedUsers.nodes.#,user.viewerHasBlocked,blockedUsers.nodes.#,` +
			`user.viewerIsFollowing,user.isFollowingViewer,user.posts.nodes.#]`).Raw
	}

	a.Act("mute", b.ID)
	require.Equal(t, `[true,1,false,0,true,true,1]`, stateOfB())
	require.Empty(t, a.Feed(nil).IDs)
	require.Equal(t, []string{byA}, b.Feed(nil).IDs)
	a.Act("unmute", b.ID)
	require.Equal(t, []string{byB}, a.Feed(nil).IDs)

	a.Act("block", b.ID)
	require.Equal(t, `[false,0,true,1,false,false,1]`, stateOfB())
	for _, side := range []struct {
		client     *apptest.Client
		user, post string
		code       string // The blocked user cannot see the post.
	}{{a, b.ID, byB, "FORBIDDEN"}, {b, a.ID, byA, "NOT_FOUND"}} {
		require.Empty(t, side.client.Feed(nil).IDs)
		requireRefused(t, side.client.Do(apptest.ActQuery("follow"), vars{"id": side.user}), "FORBIDDEN", "")
		requireRefused(t, side.client.Do(apptest.ActQuery("follow"), vars{"id": side.post}), side.code, "")
		requireRefused(t, side.client.Do(apptest.ActQuery("like"), vars{"id": side.post}), side.code, "")
		requireRefused(t, side.client.Do(apptest.CommentQuery, vars{"on": side.post, "text": "no"}), side.code, "")
	}
	a.Act("unblock", b.ID)
	require.Equal(t, `[false,0,false,0,false,false,1]`, stateOfB())
	b.Act("follow", a.ID)
	requireCheckPasses(t, s.Storage)
}

func TestBlockRacingAFollowLeavesNoFollow(t *testing.T) {
	t.Parallel()
	s := apptest.Start(t)
	a, b := s.User("a"), s.User("b")
	for range 25 {
		inParallel(t, 3, func(i int) (apptest.Reply, error) {
			if i == 2 {
				return b.Try(apptest.ActQuery("follow"), vars{"id": a.ID})
			}
			return a.Try(apptest.ActQuery([]string{"block", "follow"}[i]), vars{"id": b.ID})
		})
		require.Equal(t, []int{1, 0}, []int{s.Count(t, "blocks"), s.Count(t, "follows")})
		a.Act("unblock", b.ID)
	}
	requireCheckPasses(t, s.Storage)
}

func TestCommonFollowees(t *testing.T) {
	t.Parallel()
	s := apptest.Start(t)
	me, you, ours, mine, yours := s.User("me"), s.User("you"), s.User("ours"), s.User("mine"), s.User("yours")
	question := ours.Question("not a user")
	for _, id := range []string{ours.ID, mine.ID, question} {
		me.Act("follow", id)
	}
	for _, id := range []string{ours.ID, yours.ID, question} {
		you.Act("follow", id)
	}
	common := func(c *apptest.Client) []string {
		return apptest.Strings(c.Must(`query($id: ID) { user(id: $id) { commonFollowees { nodes { id } } } }`, vars{"id": you.ID}).Get("user.commonFollowees.nodes.#.id"))
	}
	require.Equal(t, []string{ours.ID}, common(me))
	require.Empty(t, common(s.Anonymous()))
}
