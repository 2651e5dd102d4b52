package e2e

import (
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/feedline/feedline/internal/feature/transfer"
	"github.com/feedline/feedline/internal/test/apptest"
)

const everythingAUserSees = `{
	viewer {
		id externalId handle name bio avatarUrl isPrivate createdAt followerCount commentCount
		followers(first: 100) { edges { cursor followedAt } totalCount }
		users: followees(first: 100) { edges { cursor } totalCount }
		questions: followees(kind: QUESTION, first: 100) { edges { cursor } totalCount }
		posts(first: 100) { nodes { id content metadata createdAt editedAt likeCount repostCount mentions { id }
			... on Commentable { commentCount } ... on Blog { title imageUrls }
			... on Question { title followerCount } ... on Comment { subject { id } replyTo { id } replyCount } } }
	}
	feed(first: 100) { nodes { id viewerHasLiked } }
	withReposts: feed(first: 100, includeReposts: true) { edges { cursor repost { by { id } } } }
	mutedUsers { edges { cursor } }
	blockedUsers { edges { cursor } }
}`

// groupsAndMarksAUserSees has what everythingAUserSees lacks.
const groupsAndMarksAUserSees = `{
	viewer {
		mutedNotificationKinds pinnedPosts { id }
		followees(kind: GROUP) { nodes { ... on Group {
			id name isPrivate followerCount viewerIsAdmin admins { nodes { id } } bannedUsers { nodes { id } } pinnedPosts { id } posts { nodes { id } }
		} } }
		posts(first: 100) { nodes { viewerReaction reactions { reaction count }
			... on Commentable { audience whoCanComment expiresAt group { id } viewerHasMutedThread } } }
		bookmarks { edges { cursor } }
	}
}`

func TestExportThenImportAllGivesTheSameCommunity(t *testing.T) {
	t.Parallel()
	from, to := apptest.Start(t), apptest.Start(t, "--reactions=love,clap")
	assert.Contains(t, runTransfer(t, from.Storage, "demo"), transfer.DemoPassword)
	owl, otter, fox := from.User("demo:owl"), from.User("demo:otter"), from.User("demo:fox")
	owl.Act("mute", otter.ID)
	otter.Act("block", fox.ID)
	owl.Blog("=HYPERLINK(\"https://example.com\")\r\n")
	doomed := otter.Question("Soon gone")
	owl.Comment(doomed, "It outlives its subject")
	otter.Act("deletePost", doomed)
	owl.Switch("setThreadMuted", owl.Publish(vars{"whoCanComment": "NOBODY", "expiresAt": "2999-01-01T00:00:00Z"}), true)
	owl.Must(`mutation { setNotificationKindMuted(kind: LIKE, on: true) { user { id } } }`)
	owl.Manage("ban", owl.Group("Night shift", true, otter, fox), fox.ID)
	from.Service().Act("deleteAccount", from.User("demo:beaver").ID)
	const signUp = `mutation { it: signUp(input: {handle: "native", password: "a long password"}) { token } }`
	native := from.WithToken(from.Anonymous().Must(signUp).Get("it.token").String())
	native.Act("follow", owl.ID)
	from.AwaitJobs(t)

	dir := filepath.Join(t.TempDir(), "export")
	assert.Contains(t, runTransfer(t, from.Storage, "export", dir), "Exported 26 users")
	assert.Contains(t, runTransfer(t, to.Storage, "import", "all", dir), "Imported 26 users")

	for _, externalID := range from.Column(t, `SELECT external_id FROM users WHERE external_id IS NOT NULL`) {
		before, after := from.User(externalID), to.User(externalID)
		require.JSONEq(t, before.Must(everythingAUserSees).Raw, after.Must(everythingAUserSees).Raw, externalID)
		require.JSONEq(t, before.Must(groupsAndMarksAUserSees).Raw, after.Must(groupsAndMarksAUserSees).Raw, externalID)
		require.Equal(t, before.Scroll("cursor", 50), after.Scroll("cursor", 50), externalID)
	}
	const signIn = `mutation { it: signIn(handle: "native", password: "a long password") { token } }`
	moved := to.WithToken(to.Anonymous().Must(signIn).Get("it.token").String())
	assert.JSONEq(t, native.Must(everythingAUserSees).Raw, moved.Must(everythingAUserSees).Raw)
	assert.Greater(t, apptest.Number(moved.Blog("New")), apptest.Number(doomed))
	runTransfer(t, to.Storage, "check")

	for _, again := range [][]string{{"import", "all", dir}, {"demo"}} {
		status, output := to.Run(again...)
		assert.Equal(t, 1, status)
		assert.Contains(t, output, "already has users")
	}
}

func TestTheDemoUserHasPlentyToSee(t *testing.T) {
	t.Parallel()
	s := apptest.Start(t)
	runTransfer(t, s.Storage, "demo")
	token := s.Anonymous().Must(`mutation($handle: String!, $password: String!) { signIn(handle: $handle, password: $password) { token } }`,
		apptest.Vars{"handle": transfer.DemoHandle, "password": transfer.DemoPassword}).Get("signIn.token").String()
	visitor := s.WithToken(token)
	assert.Greater(t, len(visitor.Scroll("cursor", 20)), 60)
	seen := visitor.Must(`{ viewer { followeeCount unreadNotificationCount } notifications { nodes { message } } }`)
	assert.Less(t, int(seen.Get("viewer.followeeCount").Int()), s.Count(t, `users`)-5)
	assert.EqualValues(t, 3, seen.Get("viewer.unreadNotificationCount").Int())
	assert.Len(t, seen.Get("notifications.nodes").Array(), 3)

	more := visitor.Must(groupsAndMarksAUserSees)
	assert.ElementsMatch(t, []string{"[true,true]", "[false,false]"}, apptest.Strings(more.Get("viewer.followees.nodes.#.[isPrivate,viewerIsAdmin]")))
	assert.Contains(t, apptest.Strings(more.Get("viewer.posts.nodes.#.audience")), "AUTHOR")
	for _, list := range []string{"viewer.pinnedPosts", "viewer.bookmarks.edges", "viewer.posts.nodes.#.reactions.1"} {
		assert.NotEmpty(t, more.Get(list).Array(), list)
	}
	assert.True(t, visitor.Must(`{ group(externalId: "demo:recipes") { viewerHasRequestedFollow } }`).Get("group.viewerHasRequestedFollow").Bool())

	shaped := visitor.Must(`{
		user(handle: "owl") { viewerFollowOptions { notify } }
		tips: feed(filter: {labels: ["tip"]}) { nodes { id } }
		forYou: rankedFeed(scope: FOR_YOU) { edges { endorsedBy { id } } }
		discussed: rankedFeed(ranking: "most-discussed") { nodes { id } }
	}`)
	assert.True(t, shaped.Get("user.viewerFollowOptions.notify").Bool())
	for _, list := range []string{"tips.nodes", "forYou.edges.#.endorsedBy.0", "discussed.nodes"} {
		assert.Greater(t, len(shaped.Get(list).Array()), 5, list)
	}
	runTransfer(t, s.Storage, "check")
}

func TestARestoreFinishesAnErasure(t *testing.T) {
	t.Parallel()
	from, to := apptest.Start(t, "--no-workers"), apptest.Start(t, "--no-workers")
	leaver := from.User("leaver")
	from.User("stays").Comment(leaver.Blog("Soon gone"), "It stays")
	from.Service().Act("deleteAccount", leaver.ID)
	dir := filepath.Join(t.TempDir(), "export")
	runTransfer(t, from.Storage, "export", dir)
	runTransfer(t, to.Storage, "import", "all", dir)
	to.Work()
	events := to.Service().Must(`{ events(first: 100) { nodes { kind subject { externalId } } } }`)
	assert.Equal(t, []string{"leaver"}, apptest.Strings(events.Get(`events.nodes.#(kind=="USER_ERASED")#.subject.externalId`)))
	assert.Zero(t, to.Count(t, "deleted_users"))
	runTransfer(t, to.Storage, "check")
}
