package e2e

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/feedline/feedline/internal/test/apptest"
)

const dismiss = `mutation($id: ID!) { dismissSuggestion(userId: $id) { changed } }`

// suggested returns each suggestion as its handle, its count, and the handles of followedBy.
func suggested(c *apptest.Client, first int) []string {
	lines := []string{}
	for _, s := range c.Must(`query($first: Int) { suggestedUsers(first: $first) { user { handle } followedByCount followedBy(first: 2) { handle } } }`,
		vars{"first": first}).Get("suggestedUsers").Array() {
		lines = append(lines, strings.Join(append([]string{s.Get("user.handle").String(), s.Get("followedByCount").String()},
			apptest.Strings(s.Get("followedBy.#.handle"))...), " "))
	}
	return lines
}

// community makes users with handles, and the follows in pairs such as "a>b".
func community(s *apptest.Server, handles, follows string) map[string]*apptest.Client {
	users := map[string]*apptest.Client{}
	for handle := range strings.FieldsSeq(handles) {
		users[handle] = userWithName(s, handle, "")
	}
	for pair := range strings.FieldsSeq(follows) {
		follower, target, _ := strings.Cut(pair, ">")
		users[follower].Act("follow", users[target].ID)
	}
	return users
}

func TestSuggestionsComeFromNeighboursAndThenTheMostFollowed(t *testing.T) {
	t.Parallel()
	s := apptest.Start(t)
	u := community(s, "me a b c fan one two three star w x y z", `me>a me>b me>c fan>me a>me a>b
		a>three b>three c>three a>two fan>two a>one w>star x>star y>star z>star`)
	me := u["me"]
	assert.Equal(t, []string{"three 3 a b", "two 1 a", "one 1 a", "star 0", "fan 0"}, suggested(me, 5))
	assert.Empty(t, suggested(me, 0))
	for _, nobody := range []*apptest.Client{s.Anonymous(), s.Service(), s.User("new")} {
		assert.Equal(t, []string{"star 0", "three 0"}, suggested(nobody, 2))
	}

	assert.True(t, me.Must(dismiss, vars{"id": u["two"].ID}).Get("dismissSuggestion.changed").Bool())
	assert.False(t, me.Must(dismiss, vars{"id": u["two"].ID}).Get("dismissSuggestion.changed").Bool())
	u["star"].Act("block", me.ID)
	me.Act("mute", u["b"].ID)
	me.Act("follow", u["one"].ID)
	assert.Equal(t, []string{"three 2 a c", "fan 0"}, suggested(me, 2))
	u["three"].Act("deleteAccount", u["three"].ID)
	assert.Equal(t, []string{"fan 0"}, suggested(me, 1))

	requireRefused(t, me.Do(dismiss, vars{"id": me.ID}), "BAD_USER_INPUT", "userId")
	requireRefused(t, me.Do(dismiss, vars{"id": u["three"].ID}), "NOT_FOUND", "")
	requireRefused(t, s.Anonymous().Do(dismiss, vars{"id": me.ID}), "UNAUTHENTICATED", "")
	requireRefused(t, me.Do(`{ suggestedUsers(first: 101) { user { id } } }`), "BAD_USER_INPUT", "first")
	requireRefused(t, me.Do(`{ suggestedUsers { followedBy(first: -1) { id } } }`), "BAD_USER_INPUT", "first")
	u["two"].Act("deleteAccount", u["two"].ID)
	s.AwaitJobs(t)
	assert.Zero(t, s.Count(t, "dismissals"))
}

func TestSuggestionsCostNoMoreForALargeAccount(t *testing.T) {
	t.Parallel()
	s := apptest.Start(t, "--no-workers")
	u := community(s, "small large star", "")
	s.Exec(t, fmt.Sprintf(`
		INSERT INTO users (id, handle, handle_key) SELECT n, n, n FROM generate_series(100001, 120000) n;
		INSERT INTO follows (follower_id, target_id, created_ms, target_kind) SELECT a, b, n, 'user' FROM generate_series(100001, 120000) n,
			LATERAL (VALUES (%[1]d, n), (n, %[1]d), (%[2]d, n), (n, %[2]d), (n, %[3]d)) pair (a, b) WHERE %[1]d NOT IN (a, b) OR n > 119000;
		UPDATE users SET follower_count = 20000 WHERE id = %[3]d`,
		apptest.Number(u["small"].ID), apptest.Number(u["large"].ID), apptest.Number(u["star"].ID)))
	s.Vacuum(t, "follows", "users")
	cost := func(viewer *apptest.Client) int {
		return s.Buffers(t, func() { assert.Equal(t, []string{"star 1000 119001 119002"}, suggested(viewer, 1)) })
	}
	small := cost(u["small"])
	assert.Less(t, cost(u["large"]), small*3/2)
}

func TestSuggestionsCostNoMoreWithManyFollowers(t *testing.T) {
	t.Parallel()
	s := apptest.Start(t, "--no-workers")
	u := community(s, "few many star", "")
	s.Exec(t, fmt.Sprintf(`
		INSERT INTO users (id, handle, handle_key) SELECT n, n, n FROM generate_series(100001, 110000) n;
		INSERT INTO follows (follower_id, target_id, created_ms, target_kind) SELECT n, target, n, 'user'
			FROM generate_series(100001, 110000) n, unnest(ARRAY[%[1]d, %[2]d, %[3]d]) target WHERE target = %[2]d OR n > 109900;
		UPDATE users SET follower_count = (SELECT count(*) FROM follows WHERE target_id = id) WHERE id < 100000`,
		apptest.Number(u["few"].ID), apptest.Number(u["many"].ID), apptest.Number(u["star"].ID)))
	s.Vacuum(t, "follows", "users")
	cost := func(viewer *apptest.Client, other string) int {
		return s.Buffers(t, func() { assert.ElementsMatch(t, []string{other + " 0", "star 0"}, suggested(viewer, 2)) })
	}
	few := cost(u["few"], "many")
	assert.LessOrEqual(t, cost(u["many"], "few"), few+few/50, "with 10,000 followers, against 100")
}

func TestSuggestionsPassOverAnyNumberThatAreRuledOut(t *testing.T) {
	t.Parallel()
	s := apptest.Start(t, "--no-workers")
	u := community(s, "me friend a b c d e f plain liked", "me>friend friend>plain friend>liked plain>liked")
	for handle := range strings.FieldsSeq("a b c d e f") {
		u["friend"].Act("follow", u[handle].ID)
		u["me"].Must(dismiss, vars{"id": u[handle].ID})
	}
	assert.Equal(t, []string{"liked 1 friend"}, suggested(u["me"], 1), "the tie goes to the most followed")
}

func TestSuggestionsAndSearchHeedPrivacyAndSuspension(t *testing.T) {
	t.Parallel()
	s := apptest.Start(t)
	u := community(s, "me shy secret star x y", "shy>me shy>secret x>star y>star")
	me := u["me"]
	assert.Equal(t, []string{"secret 0"}, suggested(me, 1))
	u["shy"].SetPrivate(true)
	assert.Equal(t, []string{"star 0"}, suggested(me, 1), "whom a private follower follows is not for the viewer")
	me.Act("follow", u["shy"].ID)
	assert.Equal(t, []string{"star 0", "secret 0", "x 0", "y 0"}, suggested(me, 10))
	u["shy"].Must(`mutation($id: ID!) { acceptFollowRequest(userId: $id) { changed } }`, vars{"id": me.ID})
	assert.Equal(t, []string{"secret 1 shy"}, suggested(me, 1))

	s.Suspend(u["shy"].ID, true)
	s.Suspend(u["star"].ID, true)
	assert.Equal(t, []string{"secret 0", "x 0", "y 0"}, suggested(me, 10))
	assert.NotContains(t, suggested(s.Service(), 10), "star 0")
	for _, viewer := range []*apptest.Client{me, s.Service()} {
		assert.Equal(t, []string{"secret"}, handlesFound(viewer, "s", 1))
		assert.Empty(t, handlesFound(viewer, "star", 1))
	}
}

func TestSuggestionsPutUsersWithoutPostsLast(t *testing.T) {
	t.Parallel()
	s := apptest.Start(t, "--no-workers")
	u := community(s, "me a b quiet star writer popular unknown x", "me>a me>b a>quiet b>quiet a>writer x>star quiet>star writer>star x>popular")
	for _, handle := range []string{"writer", "popular", "unknown"} {
		u[handle].Blog("text")
	}
	assert.Equal(t, []string{"writer 1 a", "popular 0", "unknown 0", "quiet 2 a b", "star 0"}, suggested(u["me"], 5))
	s.Exec(t, `INSERT INTO users (id, handle, handle_key, follower_count) SELECT n, n, n, 9 FROM generate_series(100001, 101100) n`)
	assert.Equal(t, []string{"writer 0", "popular 0", "unknown 0", "100001 0"}, suggested(s.Anonymous(), 4), "below more than a thousand without posts")
}
