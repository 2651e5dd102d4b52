package e2e

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/feedline/feedline/internal/test/apptest"
)

func TestABlockForbidsEditingAnEarlierComment(t *testing.T) {
	t.Parallel()
	s := apptest.Start(t, "--no-workers")
	owner, commenter := s.User("owner"), s.User("commenter")
	comment := commenter.Comment(owner.Blog("mine"), "kind words")
	owner.Act("block", commenter.ID)

	const edit = `mutation($id: ID!) { editPost(input: {id: $id, content: "other words"}) { post { content } } }`
	requireRefused(t, commenter.Do(edit, vars{"id": comment}), "FORBIDDEN", "")
	assert.Equal(t, "kind words", owner.Must(`query($id: ID!) { node(id: $id) { ... on Post { content } } }`, vars{"id": comment}).Get("node.content").String())
	commenter.Act("deletePost", comment)
}

func TestCommentsUnderASilencedUsersPostsStayOutOfTheFeed(t *testing.T) {
	t.Parallel()
	for _, act := range []string{"mute", "block"} {
		s := apptest.Start(t, "--no-workers")
		reader, friend := readerAndAuthor(s)
		other := s.User("other")
		question := other.Question("followed")
		reader.Act("follow", question)
		onBlog, onQuestion := friend.Comment(other.Blog("text"), "text"), friend.Comment(question, "text")
		reader.Act(act, other.ID)

		requireFeed := func(want ...string) {
			t.Helper()
			require.Equal(t, want, s.Oracle(t, reader.ID))
			require.Equal(t, want, reader.Feed(nil).IDs)
			s.Warm(reader, nil)
			require.Equal(t, want, reader.Feed(nil).IDs)
		}
		requireFeed(onQuestion)
		// With the account go its mutes and blocks, at the reply and with the same inbox.
		other.Must(deleteMyAccount)
		requireFeed(onQuestion, onBlog)
		s.Work()
		requireFeed(onQuestion, onBlog)
	}
}

func TestAnIDOfTheWrongTypeIsNamed(t *testing.T) {
	t.Parallel()
	s := apptest.Start(t, "--no-workers")
	me, other := s.User("me"), s.User("other")
	blog := other.Blog("text")
	comment := other.Comment(blog, "text")
	for want, reply := range map[string]apptest.Reply{
		"the id of a comment, but that of a blog or question is needed": me.Do(apptest.CommentQuery, vars{"on": comment, "text": "text"}),
		"the id of a blog, but that of a user":                          me.Do(apptest.ActQuery("follow"), vars{"id": blog}),
		"the id of a user, but that of a post is needed":                me.Do(apptest.ActQuery("like"), vars{"id": other.ID}),
		"the id of a comment, but that of a user is needed":             me.Do(apptest.ActQuery("mute"), vars{"id": comment}),
		"the id of a blog, but that of a user is needed":                s.Service().Do(apptest.ActQuery("deleteAccount"), vars{"id": blog}),
	} {
		requireRefused(t, reply, "NOT_FOUND", "")
		assert.Contains(t, reply.Get("errors.0.message").String(), want)
	}
}
