package e2e

import (
	"context"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/feedline/feedline/internal/test/apptest"
)

const liveEntries = `subscription($kinds: [PostKind!], $includeOwn: Boolean, $after: String) {
	feedEntryAdded(kinds: $kinds, includeOwn: $includeOwn, after: $after) { edge { cursor node { id likeCount author { followerCount } } } } }`

func nextEntry(events *apptest.Events) string {
	return events.Next().Get("data.feedEntryAdded.edge.node.id").String()
}

func TestLiveEntriesFollowTheViewersCircleAcrossProcesses(t *testing.T) {
	t.Parallel()
	s := apptest.Start(t, "--no-workers")
	other := s.Start(t, "--no-workers")
	s.AwaitListeners(t, 2)
	reader, author := readerAndAuthor(s)
	stranger := s.User("stranger")
	question := stranger.Question("why?")
	s.Work()
	events := reader.On(other.Endpoint).Subscribe(liveEntries, nil)

	// Events come in the order of their posts, so one that must not come would be the next.
	expect := func(id string) {
		t.Helper()
		s.Work()
		require.Equal(t, id, nextEntry(events))
	}
	stranger.Blog("not followed")
	reader.Blog("own")
	expect(author.Blog("followed"))

	reader.Act("follow", question)
	expect(stranger.Comment(question, "through the question"))
	expect(author.Comment(question, "both ways, once"))

	reader.Act("mute", author.ID)
	author.Blog("muted")
	expect(stranger.Comment(question, "not muted"))

	reader.Act("unmute", author.ID)
	stranger.Act("block", reader.ID)
	stranger.Comment(question, "blocked")
	expect(author.Blog("unmuted"))
}

func TestAPostIsAnnouncedWithoutAWorker(t *testing.T) {
	t.Parallel()
	s := apptest.Start(t, "--no-workers")
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	defer cancel()
	announcements := s.Redis.Client.PSubscribe(ctx, "feedline:*:writes")
	defer announcements.Close()
	_, err := announcements.Receive(ctx) // Redis confirms the subscription.
	require.NoError(t, err)
	author := s.User("author")
	first, err := announcements.ReceiveMessage(ctx)
	require.NoError(t, err)

	other := s.Start(t, "--no-workers")
	apptest.Eventually(t, "both servers listen", func() bool { return s.Redis.Client.PubSubNumSub(ctx, first.Channel).Val()[first.Channel] == 2 })
	author.On(other.Endpoint).Blog("news")
	for sender := first.Payload; sender == first.Payload; { // A message has the id of the process that wrote.
		message, err := announcements.ReceiveMessage(ctx)
		require.NoError(t, err)
		sender = message.Payload
	}
}

func TestLiveEntriesTakeTheFeedsOptions(t *testing.T) {
	t.Parallel()
	s := apptest.Start(t, "--no-workers")
	s.AwaitListeners(t, 1)
	reader, author := readerAndAuthor(s)
	events := reader.Subscribe(liveEntries, vars{"kinds": []string{"QUESTION"}, "includeOwn": true})
	author.Blog("another kind")
	own := reader.Question("own")
	s.Work()
	event := events.Next().Get("data.feedEntryAdded.edge")
	require.Equal(t, own, event.Get("node.id").String())
	require.Equal(t, reader.Feed(vars{"includeOwn": true}).Cursors[0], event.Get("cursor").String())

	author.Act("follow", reader.ID)
	reader.Question("again")
	s.Work()
	require.EqualValues(t, 1, events.Next().Get("data.feedEntryAdded.edge.node.author.followerCount").Int(), "each event has fresh loaders")

	requireRefused(t, reader.Subscribe(liveEntries, vars{"after": "nonsense"}).Next(), "BAD_USER_INPUT", "after")
	requireRefused(t, s.Anonymous().Subscribe(liveEntries, nil).Next(), "UNAUTHENTICATED", "")
}

func TestLiveEntriesResumeAfterACursor(t *testing.T) {
	t.Parallel()
	s := apptest.Start(t, "--no-workers")
	s.AwaitListeners(t, 1)
	reader, author := readerAndAuthor(s)
	author.Blog("seen")
	cursor := reader.Feed(nil).Cursors[0]
	missed := []string{author.Blog("missed"), author.Blog("missed too")}

	events := reader.Subscribe(liveEntries, vars{"after": cursor})
	fresh := author.Blog("live")
	s.Work() // This announces the seen and the missed ones as well.
	require.Equal(t, append(missed, fresh), []string{nextEntry(events), nextEntry(events), nextEntry(events)})
}

func TestLiveNotifications(t *testing.T) {
	t.Parallel()
	s := apptest.Start(t)
	other := s.Start(t, "--no-workers")
	s.AwaitListeners(t, 2)
	owner := s.User("owner")
	events := owner.On(other.Endpoint).Subscribe(`subscription { notificationReceived { edge { node { id actorCount } } viewer { unreadNotificationCount } } }`, nil)

	s.User("a").Act("follow", owner.ID)
	first := events.Next().Get("data.notificationReceived")
	require.Equal(t, `[1,1]`, first.Get(`[edge.node.actorCount,viewer.unreadNotificationCount]`).Raw)
	s.User("b").Act("follow", owner.ID)
	require.Equal(t, `[`+first.Get("edge.node.id").Raw+`,2,1]`,
		events.Next().Get(`data.notificationReceived.[edge.node.id,edge.node.actorCount,viewer.unreadNotificationCount]`).Raw)
}
