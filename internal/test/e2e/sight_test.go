package e2e

import (
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/feedline/feedline/internal/test/apptest"
)

// sees reports whether a viewer can fetch a post by its id.
func sees(viewer *apptest.Client, id string) bool {
	return viewer.Must(`query($id: ID!) { node(id: $id) { id } }`, vars{"id": id}).Get("node").IsObject()
}

func TestDeletingNeverReveals(t *testing.T) {
	t.Parallel()
	s := apptest.Start(t, "--no-workers")
	talker, stranger := s.User("talker"), s.User("stranger")
	stranger.Act("follow", talker.ID)
	closers := map[string]func(author *apptest.Client, post string){
		"hidden":    func(_ *apptest.Client, post string) { s.Hide(post, true) },
		"suspended": func(author *apptest.Client, _ string) { s.Suspend(author.ID, true) },
		"private":   func(author *apptest.Client, _ string) { author.SetPrivate(true) },
		"blocking":  func(author *apptest.Client, _ string) { author.Act("block", stranger.ID) },
		"public":    func(*apptest.Client, string) {},
	}
	var open []string
	for how, restrict := range closers {
		for _, deletion := range []string{"deletePost", "deleteAccount"} {
			author := s.User(how + deletion)
			post := author.Blog("text")
			comment := talker.Comment(post, "text")
			if restrict(author, post); how == "public" {
				open = append(open, comment)
			}
			if deletion == "deletePost" {
				s.Service().Act(deletion, post)
				s.Suspend(author.ID, false) // Opening the account afterwards opens nothing that it has deleted.
				author.SetPrivate(false)
			} else {
				s.Service().Act(deletion, author.ID)
			}
			assert.Equal(t, how == "public", sees(stranger, comment), "%s, %s", how, deletion)
			assert.True(t, sees(talker, comment), "its author keeps it")
		}
	}
	requireOnlyOpen := func(server *apptest.Server) {
		viewer := stranger.On(server.Endpoint)
		assert.ElementsMatch(t, open, viewer.Feed(nil).IDs)
		assert.ElementsMatch(t, open, apptest.Strings(viewer.Must(`{ posts { nodes { id } } }`).Get("posts.nodes.#.id")))
	}
	requireOnlyOpen(s)

	restored, dir := apptest.Start(t), filepath.Join(t.TempDir(), "export") // taken while the accounts are still to be cleared
	runTransfer(t, s.Storage, "export", dir)
	runTransfer(t, restored.Storage, "import", "all", dir)
	requireOnlyOpen(restored)

	s.Work()
	requireOnlyOpen(s)
}

func TestABlockHidesTheBlockersPosts(t *testing.T) {
	t.Parallel()
	s := apptest.Start(t, "--no-workers")
	blocker, blocked, third := s.User("blocker"), s.User("blocked"), s.User("third")
	question := blocker.Question("text")
	under, own := third.Comment(question, "text"), blocked.Comment(question, "text")
	elsewhere, onTheirs := blocker.Comment(third.Blog("text"), "text"), blocker.Comment(blocked.Blog("text"), "text")
	blocked.Act("follow", question)
	s.Warm(blocked, nil)
	profile := func() string {
		return blocked.Must(`query($id: ID) { user(id: $id) { viewerCanSeePosts posts { nodes { id } } } }`, vars{"id": blocker.ID}).
			Get("user.[viewerCanSeePosts,posts.nodes.#]").Raw
	}

	blocker.Act("block", blocked.ID)
	for id, want := range map[string]bool{question: false, under: false, elsewhere: false, own: true, onTheirs: true} {
		assert.Equal(t, want, sees(blocked, id), id)
		assert.True(t, sees(third, id))
	}
	assert.Equal(t, `[false,0]`, profile())
	assert.Empty(t, blocked.Feed(nil).IDs)
	requireRefused(t, blocked.Do(apptest.ActQuery("like"), vars{"id": question}), "NOT_FOUND", "")
	blocked.Act("removeComment", onTheirs)

	blocker.Act("unblock", blocked.ID)
	assert.Equal(t, `[true,2]`, profile())
	assert.Equal(t, []string{under}, blocked.Feed(nil).IDs)
}

func TestABlockedUsersWordsComeByNoReplyAndNoRepost(t *testing.T) {
	t.Parallel()
	s := apptest.Start(t, "--no-workers")
	reader, friend := readerAndAuthor(s)
	other, subject := s.User("other"), s.User("third").Blog("text")
	reply, theirs := friend.Reply(subject, other.Comment(subject, "text")), other.Blog("text")
	friend.Act("repost", theirs)
	profile := func() []string {
		const query = `query($id: ID) { user(id: $id) { posts(kinds: [BLOG], includeReposts: true) { nodes { id } } } }`
		return apptest.Strings(reader.Must(query, vars{"id": friend.ID}).Get("user.posts.nodes.#.id"))
	}
	require.Equal(t, []string{reply}, reader.Feed(nil).IDs)
	s.AwaitWindow(t, "outbox", friend.ID, func() {
		s.Anonymous().Must(`query($id: ID) { user(id: $id) { posts { nodes { id } } } }`, vars{"id": friend.ID})
	})
	require.Equal(t, []string{theirs}, profile())

	reader.Act("block", other.ID)
	assert.Empty(t, reader.Feed(nil).IDs)
	s.Warm(reader, nil)
	assert.Empty(t, reader.Feed(nil).IDs)
	assert.Empty(t, profile())
}

func TestRepliesToAnUnseenCommentCountAsTopLevel(t *testing.T) {
	t.Parallel()
	s := apptest.Start(t, "--no-workers")
	owner, viewer, replier := s.User("owner"), s.User("viewer"), s.User("replier")
	subject := owner.Blog("text")
	var want []string
	for name, restrict := range map[string]func(author *apptest.Client, comment string){
		"hidden":    func(_ *apptest.Client, comment string) { s.Hide(comment, true) },
		"suspended": func(author *apptest.Client, _ string) { s.Suspend(author.ID, true) },
		"blocking":  func(author *apptest.Client, _ string) { author.Act("block", viewer.ID) },
		"deleted":   func(author *apptest.Client, _ string) { author.Must(deleteMyAccount) },
	} {
		author := s.User(name)
		parent := author.Comment(subject, "text")
		reply := replier.Reply(subject, parent)
		replier.Reply(subject, reply)
		restrict(author, parent)
		want = append(want, reply, replier.Comment(subject, "text"))
	}
	topLevel := func() (ids []string) {
		const query = `query($id: ID!, $after: String) { blog(id: $id) {
			comments(topLevelOnly: true, oldestFirst: true, first: 3, after: $after) { nodes { id } pageInfo { endCursor hasNextPage } } } }`
		for after, more := "", true; more; {
			page := viewer.Must(query, vars{"id": subject, "after": after}).Get("blog.comments")
			ids, after, more = append(ids, apptest.Strings(page.Get("nodes.#.id"))...), page.Get("pageInfo.endCursor").String(), page.Get("pageInfo.hasNextPage").Bool()
		}
		return ids
	}
	assert.Equal(t, want, topLevel())
	s.Exec(t, `INSERT INTO users (handle, is_suspended) SELECT n, true FROM generate_series(1, 50) n`)
	assert.Equal(t, want, topLevel(), "also when there are more suspended users than comments")
}

func TestTheStreamHasARepostOfAPostFromADeletedTopic(t *testing.T) {
	t.Parallel()
	s := apptest.Start(t, "--no-workers")
	s.AwaitListeners(t, 1)
	reader, friend := readerAndAuthor(s)
	topic := s.Topic("topic")
	reader.Act("follow", topic)
	post := publishAbout(s.User("stranger"), topic)
	s.Work()
	events := reader.Subscribe(`subscription { feedEntryAdded(includeReposts: true) { edge { node { id } } } }`, nil)
	loaded := friend.Blog("so that the stream has loaded the reader's follows")
	s.Work()
	require.Equal(t, loaded, nextEntry(events))

	s.Service().Must(apptest.RemoveQuery, vars{"target": vars{"topic": "topic"}})
	friend.Act("repost", post)
	friend.Blog("the end")
	s.Work()
	assert.Equal(t, post, nextEntry(events))
}

func TestDeletingRevealsNothingToABlockedUserWhoWasAwayMeanwhile(t *testing.T) {
	t.Parallel()
	s := apptest.Start(t, "--no-workers")
	author, pest := s.User("author"), s.User("pest")
	comment := s.User("talker").Comment(author.Blog("text"), "text")
	author.Act("block", pest.ID)
	pest.Must(deleteMyAccount)
	s.Work()
	author.Must(deleteMyAccount)

	s.Service().Must(restoreUser, vars{"id": "pest"})
	assert.False(t, sees(s.User("pest"), comment))
}
