package e2e

import (
	"fmt"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"

	"github.com/feedline/feedline/internal/test/apptest"
)

// whoSees returns those of some viewers who can find an id.
func whoSees(id string, viewers map[string]*apptest.Client) (names []string) {
	for name, viewer := range viewers {
		if viewer.Sees(id) {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	return names
}

// postField returns a field of a blog, a question or a comment, as text.
func postField(c *apptest.Client, post, field string) string {
	on := "Commentable"
	if slices.Contains([]string{"viewerCanRepost", "viewerCanDelete", "editedAt"}, field) {
		on = "Post"
	} else if field == "viewerCanFollow" {
		on = "Followable"
	}
	return c.Must(`query($id: ID!) { node(id: $id) { ... on `+on+` { `+field+` } } }`, vars{"id": post}).Get("node." + field).String()
}

func TestAnAudienceDecidesWhoSeesAPostAndItsComments(t *testing.T) {
	fromEverySource(t, func(t *testing.T, s *apptest.Server, reader, author *apptest.Client, settle func()) {
		viewers := map[string]*apptest.Client{"author": author, "follower": reader, "stranger": s.User("stranger"), "nobody": s.Anonymous()}
		blog := author.Publish(vars{"audience": "AUTHOR"})
		comment, later := author.Comment(blog, "text"), author.Blog("later")
		for _, step := range []struct {
			audience string
			seenBy   []string
			feed     []string
		}{
			{"AUTHOR", []string{"author"}, []string{later}},
			{"FOLLOWERS", []string{"author", "follower"}, []string{later, comment, blog}},
			{"EVERYONE", []string{"author", "follower", "nobody", "stranger"}, []string{later, comment, blog}},
			{"AUTHOR", []string{"author"}, []string{later}},
		} {
			settle()
			author.Edit(blog, vars{"audience": step.audience})
			assert.Equal(t, step.seenBy, whoSees(blog, viewers))
			assert.Equal(t, step.seenBy, whoSees(comment, viewers))
			assert.Equal(t, step.feed, reader.Scroll("after", 2), step.audience)
			assert.Equal(t, []string{later, comment, blog}, author.Scroll("after", 2, vars{"includeOwn": true}))
			assert.Equal(t, step.audience, postField(author, blog, "audience"))
		}
		assert.Empty(t, postField(author, blog, "editedAt"))
		requireCheckPasses(t, s.Storage)
	})
}

func TestNarrowingAnAudienceHoldsOnOtherProcessesAndOpenStreams(t *testing.T) {
	t.Parallel()
	s := apptest.Start(t)
	other := s.Start(t)
	reader, author := readerAndAuthor(s)
	reader = reader.On(other.Endpoint)
	question := author.Question("text")
	require.True(t, reader.Sees(question))
	events := reader.Subscribe(`subscription($after: String) { feedEntryAdded(after: $after) { edge { node { id } } } }`, vars{"after": reader.Feed(nil).StartCursor})

	author.Edit(question, vars{"audience": "AUTHOR"})
	author.Comment(question, "for nobody")
	author.Publish(vars{"audience": "AUTHOR"})
	open := author.Publish(vars{"audience": "FOLLOWERS"})
	assert.Equal(t, open, events.Next().Get("data.feedEntryAdded.edge.node.id").String())
	assert.False(t, reader.Sees(question))
}

func TestAMentionWaitsForAnAudienceThatHasTheMentioned(t *testing.T) {
	t.Parallel()
	s := apptest.Start(t, "--no-workers")
	author, follower, stranger := namedUser(s, "A"), s.User("follower"), s.User("stranger")
	follower.Act("follow", author.ID)
	blog := author.Publish(vars{"audience": "AUTHOR", "mentionIds": []string{follower.ID, stranger.ID}})
	for _, step := range []struct {
		audience string
		told     int
	}{{"AUTHOR", 0}, {"FOLLOWERS", 1}, {"EVERYONE", 2}, {"AUTHOR", 2}, {"EVERYONE", 2}} {
		author.Edit(blog, vars{"audience": step.audience})
		s.Work()
		assert.Len(t, slices.DeleteFunc(eventsOf(s, "recipient.id", "NOTIFIED"), func(id string) bool { return id == author.ID }), step.told, step.audience)
	}
	assert.Equal(t, []string{"A mentioned you in a blog."}, unreadMessages(t, stranger))
}

// Each flag is compared with what its mutation then does.
func TestViewerCanFieldsAgreeWithTheirMutations(t *testing.T) {
	t.Parallel()
	s := apptest.Start(t, "--no-workers")
	closed := s.Start(t, "--no-workers", "--service-only", "posts,comments")
	noFollows := s.Start(t, "--no-workers", "--service-only", "follows")
	author, admin, follower, banned := s.User("author"), s.User("admin"), s.User("follower"), s.User("banned")
	blocker, blocked := s.User("blocker"), s.User("blocked")
	group := admin.Group("club", false, author, banned)
	admin.Manage("ban", group, banned.ID)
	follower.Act("follow", author.ID)
	blocker.Act("block", author.ID)
	author.Act("block", blocked.ID)
	viewers := []*apptest.Client{follower, banned, blocker, blocked, s.Anonymous(), author.On(closed.Endpoint), admin, author, s.Service()}

	outcomes := map[string]bool{}
	agree := func(viewer *apptest.Client, post, field, mutation string, variables vars) {
		if viewer.Sees(post) {
			can := postField(viewer, post, field)
			reply := viewer.Do(mutation, variables)
			require.Equal(t, can == "true", reply.Code() == "", "%s of %s for %q: %s", field, post, viewer.ID, reply.Raw)
			outcomes[field+" "+can] = true
		}
	}
	for _, fields := range []vars{
		{}, {"whoCanComment": "FOLLOWERS"}, {"whoCanComment": "NOBODY"}, {"audience": "FOLLOWERS"}, {"groupId": group}, {"groupId": group, "audience": "FOLLOWERS"},
	} {
		blog := author.Publish(fields)
		for _, viewer := range viewers {
			agree(viewer, blog, "viewerCanComment", apptest.ReplyQuery, vars{"on": blog})
			agree(viewer, blog, "viewerCanRepost", apptest.ActQuery("repost"), vars{"id": blog})
		}
		for _, viewer := range viewers {
			if comment := follower.Do(apptest.ReplyQuery, vars{"on": blog}).Get("data.it.post.id").String(); comment != "" {
				agree(viewer, comment, "viewerCanDelete", apptest.ActQuery("deletePost"), vars{"id": comment})
			}
			another := author.Publish(fields)
			agree(viewer, another, "viewerCanDelete", apptest.ActQuery("deletePost"), vars{"id": another})
		}
	}
	for _, source := range []string{author.ID, author.Question("text"), s.Topic("topic"), group} {
		for _, viewer := range append(viewers, follower.On(noFollows.Endpoint)) {
			agree(viewer, source, "viewerCanFollow", apptest.ActQuery("follow"), vars{"id": source})
		}
	}
	assert.Len(t, outcomes, 8, "each flag was both true and false")
}

func TestWhoCanCommentBindsOthersButNotAService(t *testing.T) {
	t.Parallel()
	s := apptest.Start(t, "--no-workers")
	follower, author := readerAndAuthor(s)
	stranger := s.User("stranger")
	blog := author.Blog("text")
	earlier := stranger.Comment(blog, "text")

	author.Edit(blog, vars{"whoCanComment": "FOLLOWERS"})
	requireRefused(t, stranger.Do(apptest.ReplyQuery, vars{"on": blog, "to": earlier}), "FORBIDDEN", "")
	follower.Reply(blog, earlier)
	author.Edit(blog, vars{"whoCanComment": "NOBODY"})
	requireRefused(t, follower.Do(apptest.ReplyQuery, vars{"on": blog}), "FORBIDDEN", "")
	author.Comment(blog, "text")
	assert.Equal(t, []string{"true"}, syncAll(s, blogChange("c", "stranger", vars{"kind": "COMMENT", "subject": vars{"id": blog}})))
	assert.Equal(t, "4", postField(stranger, blog, "commentCount"))
}

func TestBadAccessNamesItsFieldAndStoresNothing(t *testing.T) {
	t.Parallel()
	s := apptest.Start(t, "--no-workers")
	author := s.User("author")
	blog := author.Blog("text")
	comment := author.Comment(blog, "text")
	publish := func(fields vars) apptest.Reply {
		return author.Do(apptest.PublishQuery, vars{"input": merged(vars{"content": "text"}, []vars{fields})})
	}
	requireRefused(t, publish(vars{"expiresAt": day(1)}), "BAD_USER_INPUT", "expiresAt")
	for _, group := range []string{"group_999999", author.ID, "nonsense"} {
		requireRefused(t, publish(vars{"groupId": group}), "NOT_FOUND", "groupId")
	}
	requireRefused(t, author.Do(apptest.EditQuery, vars{"input": vars{"id": blog, "content": "new", "expiresAt": day(1)}}), "BAD_USER_INPUT", "expiresAt")
	for field, value := range map[string]string{"audience": "AUTHOR", "whoCanComment": "NOBODY", "expiresAt": "2999-01-01T00:00:00Z"} {
		requireRefused(t, author.Do(apptest.EditQuery, vars{"input": vars{"id": comment, field: value}}), "BAD_USER_INPUT", field)
		assert.Equal(t, []string{"BAD_USER_INPUT " + field}, syncAll(s, blogChange("c", "author", vars{"kind": "COMMENT", "subject": vars{"id": blog}, field: value})))
	}
	assert.Equal(t, 2, s.Count(t, "posts"))
	assert.Equal(t, 2, s.Count(t, "posts WHERE content = 'text' AND audience IS NULL AND expires_ms IS NULL"))
}

func TestNoSyncedChangeOpensAPostByOmissionOrByComingLate(t *testing.T) {
	t.Parallel()
	s := apptest.Start(t, "--no-workers")
	author := s.User("author")
	history := []vars{
		{"asOf": day(1), "audience": "EVERYONE", "content": "first"}, {"asOf": day(2), "audience": "FOLLOWERS", "content": "second"}, {"asOf": day(3), "content": "third"},
	}
	state := func(id string) gjson.Result {
		return author.Must(`query($id: String) { lookup(references: [{blog: $id}]) { ... on Blog { id audience content } } }`, vars{"id": id}).Get("lookup.0")
	}
	for _, order := range [][]int{{0, 1, 2}, {0, 2, 1}, {1, 0, 2}, {1, 2, 0}, {2, 0, 1}, {2, 1, 0}} {
		id := fmt.Sprint(order)
		for _, i := range order {
			syncAll(s, blogChange(id, "author", history[i]))
		}
		assert.Equal(t, `["FOLLOWERS","third"]`, state(id).Get("[audience,content]").Raw, id)
	}

	const id = "[0 1 2]"
	author.Edit(state(id).Get("id").String(), vars{"audience": "AUTHOR"})
	syncAll(s, blogChange(id, "author", vars{"asOf": day(4), "audience": "EVERYONE"}))
	assert.Equal(t, "AUTHOR", state(id).Get("audience").String(), "the author's own choice is newer")
}

func TestAnExpiredPostIsInNoAnswerWithOrWithoutWorkers(t *testing.T) {
	t.Parallel()
	s := apptest.Start(t, "--no-workers")
	reader, author := readerAndAuthor(s)
	commenter := s.User("commenter")
	commenter.Act("follow", author.ID)
	viewers := map[string]*apptest.Client{"author": author, "commenter": commenter, "reader": reader, "service": s.Service()}
	const far = "2999-01-01T00:00:00.000Z"
	stays := author.Blog("stays")
	open, limited := author.Publish(vars{"expiresAt": far}), author.Publish(vars{"expiresAt": far, "audience": "FOLLOWERS"})
	onOpen, onLimited := commenter.Comment(open, "text"), commenter.Comment(limited, "text")
	author.Switch("setPinned", open, true)
	reader.Switch("setBookmark", open, true)
	author.Act("repost", open)
	assert.Equal(t, far, postField(reader, open, "expiresAt"))
	s.Work()

	s.Exec(t, `UPDATE posts SET expires_ms = now_ms() + 500 WHERE expires_ms IS NOT NULL`)
	const everything = `query($id: ID!) {
		feed(includeReposts: true) { nodes { id } } rankedFeed { nodes { id } } all: rankedFeed(scope: EVERYONE) { nodes { id } } posts(kinds: [BLOG]) { nodes { id } }
		viewer { bookmarks { nodes { id } } } user(id: $id) { pinnedPosts { id } posts(includeReposts: true) { nodes { id } } } }`
	apptest.Eventually(t, "the posts have expired", func() bool {
		reader.Must(everything, vars{"id": author.ID}) // This keeps the caches full.
		return !reader.Sees(open) && !reader.Sees(limited)
	})
	requireGone := func() {
		only := fmt.Sprintf(`{"nodes": [{"id": %q}]}`, stays)
		assert.JSONEq(t, fmt.Sprintf(`{"feed": %[1]s, "rankedFeed": %[1]s, "all": %[1]s, "posts": %[1]s, "viewer": {"bookmarks": {"nodes": []}},
			"user": {"pinnedPosts": [], "posts": %[1]s}}`, only), reader.Must(everything, vars{"id": author.ID}).Raw)
		assert.Empty(t, whoSees(open, viewers))
		assert.Equal(t, []string{"author", "commenter", "reader", "service"}, whoSees(onOpen, viewers))
		assert.Equal(t, []string{"commenter", "service"}, whoSees(onLimited, viewers))
		requireRefused(t, author.Do(apptest.EditQuery, vars{"input": vars{"id": open, "expiresAt": nil}}), "NOT_FOUND", "")
		requireCheckPasses(t, s.Storage)
	}
	requireGone()

	s.Start(t)
	apptest.Eventually(t, "a worker has deleted them", func() bool { return len(eventsOf(s, "kind", "POST_DELETED")) == 2 })
	assert.Zero(t, s.Count(t, "posts WHERE expires_ms IS NOT NULL"))
	requireGone()
}

func TestPinsAreLimitedToFiveAndBelongToTheAuthorOrTheGroup(t *testing.T) {
	t.Parallel()
	s := apptest.Start(t, "--no-workers")
	author, admin := s.User("author"), s.User("admin")
	group := admin.Group("club", false, author)
	pinned := func(viewer *apptest.Client, owner string) []string {
		return apptest.Strings(viewer.Must(`query($id: ID!) { node(id: $id) { ... on User { pinnedPosts { id } } ... on Group { pinnedPosts { id } } } }`,
			vars{"id": owner}).Get("node.pinnedPosts.#.id"))
	}
	for _, c := range []struct {
		owner         string
		fields        vars
		pinner, other *apptest.Client
	}{{author.ID, vars{}, author, admin}, {group, vars{"groupId": group}, admin, author}} {
		var posts []string
		for i := range 6 {
			posts = append(posts, author.Publish(c.fields))
			if s.SetClock(t, int64(1000+i)); i < 5 {
				assert.True(t, c.pinner.Switch("setPinned", posts[i], true))
			}
		}
		sixth := vars{"id": posts[5], "on": true}
		requireRefused(t, c.pinner.Do(apptest.SwitchQuery("setPinned"), sixth), "BAD_USER_INPUT", "postId")
		requireRefused(t, c.other.Do(apptest.SwitchQuery("setPinned"), sixth), "FORBIDDEN", "")
		requireRefused(t, c.other.Do(apptest.SwitchQuery("setPinned"), vars{"id": posts[0], "on": false}), "FORBIDDEN", "")
		assert.Equal(t, []string{"BAD_USER_INPUT postId", "true", "false", "true"}, syncAll(s,
			vars{"pin": vars{"post": vars{"id": posts[5]}, "on": true}}, vars{"pin": vars{"post": vars{"id": posts[0]}, "on": false, "asOf": apptest.DateTime(900)}},
			vars{"pin": vars{"post": vars{"id": posts[0]}, "on": true, "asOf": apptest.DateTime(800)}}, vars{"pin": vars{"post": vars{"id": posts[5]}, "on": true}}))
		assert.Equal(t, newestFirst(posts[1:]), pinned(s.Anonymous(), c.owner))
		assert.Equal(t, "true", postField(author, posts[1], "isPinned"))

		author.Edit(posts[1], vars{"audience": "AUTHOR"})
		assert.Equal(t, newestFirst(posts[2:]), pinned(admin, c.owner))
		if c.owner == group {
			assert.True(t, admin.Switch("setPinned", posts[0], true), "a pin that the admin cannot see gives way")
			assert.Equal(t, "false", postField(author, posts[1], "isPinned"))
		}
	}
}

func TestListsSkipFloodsOfPostsThatAreNotForTheViewer(t *testing.T) {
	t.Parallel()
	s := apptest.Start(t, "--no-workers")
	reader, author := readerAndAuthor(s)
	stranger := s.User("stranger")
	group, open := author.Group("club", true), author.Blog("open")
	s.Exec(t, `
		INSERT INTO posts (kind, author_id, content, audience, group_id, in_private_group)
		SELECT 'blog', $1, '', (ARRAY['author', 'followers', NULL])[i % 3 + 1], CASE WHEN i % 3 = 2 THEN $2::bigint END, i % 3 = 2 FROM generate_series(1, 12000) i`,
		apptest.Number(author.ID), apptest.Number(group))
	s.Vacuum(t, "posts", "topic_posts")
	for _, query := range []string{
		`query($id: ID!) { it: user(id: $id) { posts { nodes { id } } } }`, `query($id: ID!) { it: user(id: $id) { posts(kinds: [BLOG]) { nodes { id } } } }`,
	} {
		assert.Less(t, s.Buffers(t, func() {
			require.Equal(t, []string{open}, apptest.Strings(stranger.Must(query, vars{"id": author.ID}).Get("it.posts.nodes.#.id")))
		}), 1_000)
	}
	assert.Less(t, s.Buffers(t, func() {
		require.Equal(t, []string{open}, apptest.Strings(stranger.Must(`{ posts { nodes { id } } }`).Get("posts.nodes.#.id")))
	}), 8_000, "reading them all takes over 40,000")

	s.Exec(t, `UPDATE posts SET audience = 'author' WHERE id IN (SELECT id FROM posts WHERE audience = 'followers')`)
	s.Vacuum(t, "posts")
	assert.Less(t, s.Buffers(t, func() { require.Equal(t, []string{open}, reader.Feed(nil).IDs) }), 1_500)
}
