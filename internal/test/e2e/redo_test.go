package e2e

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/feedline/feedline/internal/test/apptest"
)

func TestOnlyAnAcceptedRequestLetsTheNextOneNotify(t *testing.T) {
	t.Parallel()
	s := apptest.Start(t, "--no-workers")
	owner, asker := namedUser(s, "Owner"), namedUser(s, "Asker")
	owner.SetPrivate(true)
	requireTold := func(user *apptest.Client, want ...string) {
		t.Helper()
		jobs := s.TakeJobs()
		for i := range jobs {
			s.RunJobs(jobs[len(jobs)-1-i], jobs[len(jobs)-1-i])
		}
		require.ElementsMatch(t, want, unreadMessages(t, user))
		user.Must(markAllRead)
	}
	for range 3 {
		asker.Act("follow", owner.ID)
		requireTold(owner, "Asker asked to follow you.")
		owner.Act("acceptFollowRequest", asker.ID)
		requireTold(asker, "Owner accepted your request to follow.")
		asker.Act("unfollow", owner.ID)
	}
	asker.Act("follow", owner.ID)
	requireTold(owner, "Asker asked to follow you.")
	owner.Act("rejectFollowRequest", asker.ID)
	asker.Act("follow", owner.ID)
	requireTold(owner)
	requireCheckPasses(t, s.Storage)
}

func TestAMentionThatAnEditRemovesLeavesTheUnreadNotification(t *testing.T) {
	t.Parallel()
	s := apptest.Start(t, "--no-workers")
	owner, writer, removed, kept, early := s.User("owner"), namedUser(s, "W"), s.User("removed"), s.User("kept"), s.User("early")
	mentions := []string{owner.ID, removed.ID, kept.ID, early.ID}
	comment := writer.Must(apptest.ReplyQuery, vars{"on": owner.Blog("text"), "mentions": mentions}).Get("it.post.id").String()
	s.Work()
	const mentioned = "W mentioned you in a comment."
	require.Equal(t, []string{mentioned}, unreadMessages(t, owner))
	early.Must(markAllRead)

	writer.Must(`mutation($id: ID!, $ids: [ID!]) { editPost(input: {id: $id, mentionIds: $ids}) { __typename } }`, vars{"id": comment, "ids": []string{kept.ID}})
	s.Work()
	require.Empty(t, messages(removed))
	require.Equal(t, []string{mentioned}, unreadMessages(t, kept))
	require.Equal(t, []string{mentioned}, messages(early), "what has been read stays")
	require.Equal(t, []string{"W commented on your blog."}, messages(owner))
	requireCheckPasses(t, s.Storage)
}

func TestARepostRedoneWithinADayReturnsToItsPlace(t *testing.T) {
	t.Parallel()
	s := apptest.Start(t, "--no-workers")
	reader, friend := readerAndAuthor(s)
	s.SetClock(t, 1000)
	blog := s.User("stranger").Blog("text")
	friend.Act("repost", blog)
	s.SetClock(t, 2000)
	friend.Blog("newer")
	s.Work()
	s.Warm(reader, withReposts)
	places := func() string {
		return reader.Must(`query($id: ID) { user(id: $id) { posts(includeReposts: true) { edges { cursor } } } }`, vars{"id": friend.ID}).Raw
	}
	before := reader.Feed(withReposts)
	placesBefore := places()
	events := reader.Subscribe(`subscription { feedEntryAdded(includeReposts: true) { edge { node { id } } } }`, nil)
	s.AwaitListeners(t, 1)

	friend.Act("unrepost", blog)
	require.Len(t, reader.Feed(withReposts).IDs, 1)
	require.NotEqual(t, placesBefore, places())
	s.SetClock(t, 2000+modelDay-1)
	friend.Act("repost", blog)
	require.Equal(t, before.IDs, reader.Feed(withReposts).IDs)
	s.Work()
	require.Equal(t, before.IDs, reader.Feed(withReposts).IDs)
	require.Equal(t, before.MinTime, reader.Feed(withReposts).MinTime)
	require.Equal(t, placesBefore, places())
	last := friend.Blog("last")
	s.Work()
	require.Equal(t, last, events.Next().Get("data.feedEntryAdded.edge.node.id").String(), "the repost made no event")

	friend.Act("unrepost", blog)
	s.SetClock(t, 2000+2*modelDay-1)
	friend.Act("repost", blog)
	require.Equal(t, blog+" by "+friend.ID, reader.Feed(withReposts).IDs[0], "after a day it is new")

	friend.Act("unrepost", blog)
	require.Equal(t, 1, s.Count(t, "undone_reposts"))
	s.SetClock(t, 2000+3*modelDay)
	s.Start(t)
	apptest.Eventually(t, "the undone repost is forgotten", func() bool { return s.Count(t, "undone_reposts") == 0 })
}
