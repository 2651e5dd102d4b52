package e2e

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/feedline/feedline/internal/test/apptest"
)

func notificationKinds(c *apptest.Client) []string {
	return apptest.Strings(c.Must(`{ notifications { nodes { kind } } }`).Get("notifications.nodes.#.kind"))
}

func TestThreads(t *testing.T) {
	t.Parallel()
	s := apptest.Start(t, "--no-workers")
	owner, ada, bob := s.User("owner"), s.User("ada"), s.User("bob")
	blog := owner.Blog("text")
	first, second := ada.Comment(blog, "text"), bob.Comment(blog, "text")
	reply, other := bob.Reply(blog, first), owner.Reply(blog, first)
	deep := ada.Reply(blog, reply)
	scroll := func(arguments string) (ids []string) {
		for after := ""; ; {
			page := owner.Must(`query($id: ID!, $after: String) { blog(id: $id) { comments(first: 2, after: $after, `+arguments+`) {
				nodes { id } pageInfo { hasNextPage endCursor } } } }`, vars{"id": blog, "after": after}).Get("blog.comments")
			if ids, after = append(ids, apptest.Strings(page.Get("nodes.#.id"))...), page.Get("pageInfo.endCursor").String(); !page.Get("pageInfo.hasNextPage").Bool() {
				return ids
			}
		}
	}
	assert.Equal(t, []string{first, second, reply, other, deep}, scroll("oldestFirst: true"))
	assert.Equal(t, []string{second, first}, scroll("topLevelOnly: true"))
	assert.JSONEq(t, `{"replyCount": 2, "subject": {"commentCount": 5}, "replies": {"nodes": [{"id": "`+reply+`", "replyTo": {"id": "`+first+`"}}]}}`,
		owner.Must(`query($id: ID!) { node(id: $id) { ... on Comment { replyCount subject { commentCount } replies(first: 1) { nodes { id replyTo { id } } } } } }`,
			vars{"id": first}).Get("node").Raw)

	requireRefused(t, bob.Do(apptest.ReplyQuery, vars{"on": owner.Blog("another"), "to": first}), "BAD_USER_INPUT", "replyToId")
	requireRefused(t, bob.Do(apptest.ReplyQuery, vars{"on": blog, "to": blog}), "NOT_FOUND", "")
	ada.Act("block", bob.ID)
	requireRefused(t, bob.Do(apptest.ReplyQuery, vars{"on": blog, "to": first}), "NOT_FOUND", "")
	requireRefused(t, ada.Do(apptest.ReplyQuery, vars{"on": blog, "to": reply}), "FORBIDDEN", "")
	requireRefused(t, bob.Do(apptest.ReplyQuery, vars{"on": blog, "mentions": []string{ada.ID}}), "FORBIDDEN", "")
	requireRefused(t, bob.Do(`mutation($id: ID!) { editPost(input: {id: $id, content: "new"}) { changed } }`, vars{"id": reply}), "FORBIDDEN", "")

	bob.Act("deletePost", reply)
	assert.Equal(t, []string{first, second, deep}, scroll("topLevelOnly: true, oldestFirst: true"), "a reply outlives what it answers")
	requireCheckPasses(t, s.Storage)
	owner.Must(deleteMyAccount)
	s.Work()
	requireCheckPasses(t, s.Storage)
}

func TestAThreadAThousandDeep(t *testing.T) {
	t.Parallel()
	s := apptest.Start(t, "--no-workers")
	owner, talker := s.User("owner"), s.User("talker")
	blog := owner.Blog("text")
	root := owner.Comment(blog, "text")
	start := apptest.Number(root)
	s.Exec(t, `INSERT INTO posts (kind, author_id, subject_id, reply_to_id, reply_count, content)
		SELECT 'comment', $1, $2, $3 + n - 1, (n < 1000)::int, 'text' FROM generate_series(1, 1000) n`, apptest.Number(talker.ID), apptest.Number(blog), start)
	s.Exec(t, `UPDATE posts SET reply_count = 1 WHERE id = $1`, start)
	require.Equal(t, 1000, s.Count(t, `posts reply JOIN posts parent ON parent.id = reply.reply_to_id WHERE reply.id = parent.id + 1`))
	status, output := s.Run("check", "--repair") // for the comment counts
	require.Zero(t, status, output)

	parent, read := "", 0
	for after := ""; read < 1001; {
		page := talker.Must(`query($id: ID!, $after: String) { blog(id: $id) { comments(first: 100, after: $after, oldestFirst: true) {
			nodes { id replyTo { id } } pageInfo { endCursor } } } }`, vars{"id": blog, "after": after}).Get("blog.comments")
		require.NotEmpty(t, page.Get("nodes").Array())
		for _, node := range page.Get("nodes").Array() {
			require.Equal(t, parent, node.Get("replyTo.id").String())
			parent, read = node.Get("id").String(), read+1
		}
		after = page.Get("pageInfo.endCursor").String()
	}
	last := owner.Reply(blog, parent)
	talker.Must(deleteMyAccount)
	s.Work()
	assert.Equal(t, []string{last, root}, apptest.Strings(owner.Must(`query($id: ID!) { blog(id: $id) { comments(topLevelOnly: true) { nodes { id } } } }`,
		vars{"id": blog}).Get("blog.comments.nodes.#.id")))
	requireCheckPasses(t, s.Storage)
}

func TestOneCommentNotifiesEachUserOnce(t *testing.T) {
	t.Parallel()
	s := apptest.Start(t, "--no-workers")
	owner, answered, named, talker := s.User("owner"), s.User("answered"), s.User("named"), s.User("talker")
	talker.Must(`mutation { updateProfile(input: {name: "Talker"}) { user { id } } }`)
	blog := owner.Blog("text")
	comment := answered.Comment(blog, "text")
	s.TakeJobs()

	reply := talker.Reply(blog, comment, owner.ID, answered.ID, named.ID, talker.ID)
	jobs := s.TakeJobs()
	slices.Reverse(jobs)
	s.RunJobs(append(jobs, jobs...)...)
	assert.Equal(t, []string{"Talker replied to your comment."}, messages(answered))
	assert.Equal(t, []string{"Talker mentioned you in a comment."}, messages(owner))
	assert.JSONEq(t, `[{"kind": "MENTION", "subject": {"id": "`+reply+`"}, "comment": {"id": "`+reply+`"}}]`,
		named.Must(`{ notifications { nodes { kind subject { id } comment { id } } } }`).Get("notifications.nodes").Raw)
	assert.Empty(t, messages(talker))

	talker.Act("deletePost", reply)
	talker.Reply(blog, comment)
	s.Work()
	assert.Equal(t, [][]string{{"COMMENT"}, {"REPLY"}, {}}, [][]string{notificationKinds(owner), notificationKinds(answered), notificationKinds(named)})
}

func TestMentions(t *testing.T) {
	t.Parallel()
	s := apptest.Start(t, "--no-workers")
	author, ada, bob := s.User("author"), s.User("ada"), s.User("bob")
	const publish = `mutation($users: [ID!]) { publishBlog(input: {content: "text", mentionIds: $users}) { blog { id } } }`
	blog := author.Must(publish, vars{"users": []string{ada.ID}}).Get("publishBlog.blog.id").String()
	s.Work()
	assert.JSONEq(t, `[{"subject": {"id": "`+blog+`"}, "comment": null}]`,
		ada.Must(`{ notifications { nodes { subject { id } comment { id } } } }`).Get("notifications.nodes").Raw)
	ada.Must(`mutation { markNotificationsRead { viewer { id } } }`)

	// Ada has read her mention, so it stays. Bob's goes when it is removed, and putting it back does not notify.
	bobs := [][]string{{"MENTION"}, {}, {}}
	for i, users := range [][]string{{bob.ID}, {}, {bob.ID, ada.ID}} {
		assert.Equal(t, users, apptest.Strings(author.Must(`mutation($id: ID!, $users: [ID!]) {
			editPost(input: {id: $id, mentionIds: $users}) { post { mentions { id } } } }`, vars{"id": blog, "users": users}).Get("editPost.post.mentions.#.id")))
		s.Work()
		assert.Equal(t, [][]string{{"MENTION"}, bobs[i]}, [][]string{notificationKinds(ada), notificationKinds(bob)})
	}
	requireRefused(t, author.Do(publish, vars{"users": slices.Repeat([]string{ada.ID}, 21)}), "BAD_USER_INPUT", "mentionIds")
	requireRefused(t, author.Do(publish, vars{"users": []string{"user_999"}}), "NOT_FOUND", "")

	// A mention widens nothing, not even through an event for a push message.
	notified := func() int {
		return s.Count(t, `(SELECT kind FROM unnumbered_events UNION ALL SELECT kind FROM events) e WHERE kind = 'NOTIFIED'`)
	}
	before := notified()
	author.SetPrivate(true)
	author.Must(publish, vars{"users": []string{ada.ID}})
	s.Work()
	assert.Empty(t, notificationKinds(ada))
	assert.Equal(t, before, notified())
}

func TestSyncOfRepliesAndMentions(t *testing.T) {
	t.Parallel()
	s := apptest.Start(t, "--no-workers")
	service := s.Service()
	requireSync(t, service.Do(apptest.UpsertPostQuery, review(nil)), true, true)
	comment := func(id, author string, replyTo any) apptest.Reply {
		return service.Do(apptest.UpsertPostQuery, review(vars{
			"kind": "COMMENT", "externalId": id, "authorExternalId": author, "subject": vars{"blog": "r1"}, "replyTo": replyTo, "mentionExternalIds": []string{"cy", "di"},
		}))
	}
	requireRefused(t, comment("c2", "ada", vars{"comment": "c1"}), "NOT_FOUND", "")
	requireSync(t, comment("c1", "bob", nil), true, true)
	requireSync(t, comment("c2", "ada", vars{"comment": "c1"}), true, true)
	s.Work()
	assert.Equal(t, []string{"REPLY"}, notificationKinds(s.User("bob")))
	assert.Equal(t, []string{"MENTION", "MENTION"}, notificationKinds(s.User("cy")))

	for _, target := range []vars{{"comment": "c1"}, {"user": "cy"}} {
		requireSync(t, service.Do(apptest.RemoveQuery, vars{"target": target}), true, false)
	}
	requireSync(t, comment("c2", "ada", vars{"comment": "c1"}), false, true)
	requireSync(t, comment("c3", "ada", vars{"comment": "c1"}), true, true)
	requireCheckPasses(t, s.Storage)
}
