package e2e

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/feedline/feedline/internal/social"
	"github.com/feedline/feedline/internal/test/apptest"
)

func messages(c *apptest.Client) []string {
	return apptest.Strings(c.Must(`{ notifications { nodes { message } } }`).Get("notifications.nodes.#.message"))
}

func TestFollowRequests(t *testing.T) {
	t.Parallel()
	s := apptest.Start(t, "--no-workers")
	owner, fan := s.User("owner"), s.User("fan")
	owner.Must(`mutation { updateProfile(input: {name: "Owner", isPrivate: true}) { user { id } } }`)
	owner.Must(`mutation { updateProfile(input: {isPrivate: null}) { user { id } } }`) // changes nothing
	fan.Must(`mutation { updateProfile(input: {name: "Fan"}) { user { id } } }`)
	blog := owner.Blog("text")
	owner.Act("follow", fan.ID)
	requireFollow := func(want string) {
		t.Helper()
		require.JSONEq(t, want, fan.Must(`mutation($id: ID!) { follow(targetId: $id) { changed requested edge { __typename }
			target { followerCount ... on User { viewerHasRequestedFollow viewerCanSeePosts } } } }`, vars{"id": owner.ID}).Get(
			`follow.[changed,requested,edge.__typename,target.followerCount,target.viewerHasRequestedFollow,target.viewerCanSeePosts]`).Raw)
	}
	requests := func() string {
		return owner.Must(`{ followRequests { totalCount nodes { id } } }`).Get("followRequests.[totalCount,nodes.#.id]").Raw
	}
	lists := func(c *apptest.Client) string {
		return c.Must(`query($id: ID) { user(id: $id) { followeeCount followees { nodes { id } } posts { nodes { id } } } }`,
			vars{"id": owner.ID}).Get("user.[followeeCount,followees.nodes.#,posts.nodes.#]").Raw
	}

	requireFollow(`[true, true, 0, true, false]`)
	requireFollow(`[false, true, 0, true, false]`)
	assert.Equal(t, `[1,["`+fan.ID+`"]]`, requests())
	assert.Equal(t, []string{"[1,0,0]", "[1,0,0]", "[1,1,1]", "[1,1,1]"}, []string{lists(fan), lists(s.Anonymous()), lists(owner), lists(s.Service())})
	s.Work()
	assert.Equal(t, []string{"Fan asked to follow you."}, messages(owner))

	for _, end := range []func(){
		func() { fan.Act("unfollow", owner.ID) },
		func() { owner.Act("rejectFollowRequest", fan.ID) },
		func() { owner.Act("block", fan.ID); owner.Act("unblock", fan.ID) },
	} {
		end()
		s.Work()
		assert.Equal(t, `[0,[]]`, requests())
		assert.Empty(t, messages(owner))
		owner.Act("acceptFollowRequest", fan.ID)
		requireFollow(`[true, true, 0, true, false]`)
	}

	owner.Act("acceptFollowRequest", fan.ID)
	assert.Equal(t, []string{blog}, fan.Feed(nil).IDs)
	requireFollow(`[false, false, "FolloweeEdge", 1, false, true]`)
	s.Work()
	assert.Contains(t, messages(fan), "Owner accepted your request to follow.")
	assert.Empty(t, messages(owner))

	// Another process must not go on from its caches.
	there := fan.On(s.Start(t, "--no-workers").Endpoint)
	assert.Equal(t, "[0,0,1]", lists(there))
	owner.Act("removeFollower", fan.ID)
	assert.Equal(t, "[0,0,0]", lists(there))
	assert.Empty(t, there.Feed(nil).IDs)

	requireFollow(`[true, true, 0, true, false]`)
	owner.SetPrivate(false)
	assert.Equal(t, `[1,["`+fan.ID+`"]]`, requests(), "requests stay")
	requireFollow(`[true, false, "FolloweeEdge", 1, false, true]`)
	assert.Equal(t, `[0,[]]`, requests())
	assert.Equal(t, 5, s.Count(t, `(SELECT kind FROM unnumbered_events UNION ALL SELECT kind FROM events) e WHERE kind = 'FOLLOW_REQUESTED'`))
	requireCheckPasses(t, s.Storage)
}

func TestRequestsCountTowardsTheLimitAndAServiceNeedsNone(t *testing.T) {
	t.Parallel()
	s := apptest.Start(t, "--no-workers")
	fan, other := s.User("fan"), s.User("other")
	owner := s.Service().Must(`mutation { upsertUser(externalId: "owner", input: {isPrivate: true}) { user { id } } }`).Get("upsertUser.user.id").String()
	s.Exec(t, `UPDATE users SET followed_user_count = $1 WHERE id = $2`, social.MaxFollows-1, apptest.Number(fan.ID))
	fan.Act("follow", owner)
	requireRefused(t, fan.Do(apptest.ActQuery("follow"), vars{"id": other.ID}), "BAD_USER_INPUT", "targetId")

	requireSync(t, s.Service().Do(apptest.SetFollowQuery, vars{"user": "fan", "target": vars{"user": "owner"}}), true, true)
	assert.Equal(t, []int{1, 0}, []int{s.Count(t, "follows"), s.Count(t, "follow_requests")})
}

func TestPrivacyRaces(t *testing.T) {
	t.Parallel()
	s := apptest.Start(t, "--no-workers")
	type step func(owner, fan *apptest.Client) (apptest.Reply, error)
	byOwner := func(mutation string) step {
		return func(owner, fan *apptest.Client) (apptest.Reply, error) {
			return owner.Try(apptest.ActQuery(mutation), vars{"id": fan.ID})
		}
	}
	byFan := func(mutation string) step {
		return func(owner, fan *apptest.Client) (apptest.Reply, error) {
			return fan.Try(apptest.ActQuery(mutation), vars{"id": owner.ID})
		}
	}
	setPrivate := func(on bool) step {
		return func(owner, _ *apptest.Client) (apptest.Reply, error) {
			return owner.Try(apptest.SetPrivateQuery, vars{"on": on})
		}
	}
	accept := byOwner("acceptFollowRequest")
	for name, c := range map[string]struct {
		requested bool
		steps     []step
		outcomes  []string // as follows/requests
	}{
		"accepting against withdrawing":   {true, []step{accept, byFan("unfollow")}, []string{"0/0"}},
		"accepting against blocking":      {true, []step{accept, byFan("block")}, []string{"0/0"}},
		"accepting against going public":  {true, []step{accept, setPrivate(false), byFan("follow")}, []string{"1/0"}},
		"following against going private": {false, []step{byFan("follow"), setPrivate(true)}, []string{"1/0", "0/1"}},
	} {
		for round := range 8 {
			owner, fan := s.User(fmt.Sprint(name, round)), s.User(fmt.Sprint("fan ", name, round))
			if c.requested {
				owner.SetPrivate(true)
				fan.Act("follow", owner.ID)
			}
			for _, reply := range inParallel(t, len(c.steps), func(i int) (apptest.Reply, error) { return c.steps[(i+round)%len(c.steps)](owner, fan) }) {
				require.Empty(t, reply.Code(), reply.Raw)
			}
			id := apptest.Number(fan.ID)
			assert.Contains(t, c.outcomes, fmt.Sprint(s.Count(t, `follows WHERE follower_id = $1`, id), "/", s.Count(t, `follow_requests WHERE follower_id = $1`, id)), name)
		}
	}
	requireCheckPasses(t, s.Storage)
	assert.NotContains(t, s.Log(), "deadlock")
}

func TestAnotherProcessLetsGoOfCachedPosts(t *testing.T) {
	t.Parallel()
	s := apptest.Start(t, "--no-workers")
	other := s.Start(t, "--no-workers")
	owner, talker := s.User("owner"), s.User("talker")
	blog := owner.Blog("text")
	comment := talker.Comment(blog, "text")
	requireShown := func(want bool) {
		t.Helper()
		require.NoError(t, other.App.Store.SyncChanges(t.Context())) // This stands for 250 ms.
		require.Equal(t, want, other.Anonymous().Must(`query($id: ID!) { node(id: $id) { id } }`, vars{"id": comment}).Get("node.id").Exists())
	}
	for _, restrict := range []func(bool){owner.SetPrivate, func(on bool) { s.Hide(blog, on) }, func(on bool) { s.Suspend(owner.ID, on) }} {
		requireShown(true)
		restrict(true)
		requireShown(false)
		restrict(false)
	}
	owner.Act("deletePost", blog)
	requireShown(true)
	owner.SetPrivate(true)
	owner.Must(deleteMyAccount)
	requireShown(false)
	s.Work()
	requireShown(false)
}

func TestAPageOfInvisiblePostsCostsFewStatements(t *testing.T) {
	t.Parallel()
	s := apptest.Start(t, "--no-workers", "--cache-mb=0")
	reader, private, topic := s.User("reader"), s.User("private"), s.Topic("topic")
	private.SetPrivate(true)
	visible := publishAbout(s.User("open"), topic)
	s.Exec(t, `INSERT INTO posts (kind, author_id, content, topic_ids) SELECT 'blog', $1, 'text', ARRAY[$2::bigint] FROM generate_series(1, 3000)`,
		apptest.Number(private.ID), apptest.Number(topic))
	reader.Act("follow", topic)
	s.AwaitWindow(t, "inbox", reader.ID, func() { reader.Feed(nil) })
	for path, query := range map[string]string{
		"feed": `{ feed { nodes { id } } }`, "posts": `{ posts { nodes { id } } }`, "topic.posts": `{ topic(externalId: "topic") { posts { nodes { id } } } }`,
	} {
		assert.LessOrEqual(t, len(s.Statements(func() {
			assert.Equal(t, []string{visible}, apptest.Strings(reader.Must(query).Get(path+".nodes.#.id")))
		})), 13, path)
	}
}
