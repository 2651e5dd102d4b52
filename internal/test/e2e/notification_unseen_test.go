package e2e

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/feedline/feedline/internal/test/apptest"
)

// requireCheapNotifications checks a user's unread notifications, and that reading and counting them touches few pages.
func requireCheapNotifications(t *testing.T, s *apptest.Server, user *apptest.Client, want ...string) {
	t.Helper()
	for range 7 { // PostgreSQL may change its plan at the sixth call.
		assert.Less(t, s.Buffers(t, func() { require.ElementsMatch(t, want, unreadMessages(t, user)) }), 200)
	}
}

func TestRepliesUnderAPostThatIsOutOfSightAreNotRead(t *testing.T) {
	t.Parallel()
	s := apptest.Start(t, "--no-workers")
	owner, author := s.User("owner"), s.User("author")
	blog := owner.Blog("text")
	comment := author.Comment(blog, "text")
	addCrowd(t, s, 2_000)
	addCrowdReplies(t, s, comment, 2)
	s.Vacuum(t, "posts", "notification_acts")
	for _, restrict := range []func(bool){
		func(on bool) { s.Hide(blog, on) }, func(on bool) { s.Suspend(owner.ID, on) }, owner.SetPrivate,
		func(on bool) { owner.Act(map[bool]string{true: "block", false: "unblock"}[on], author.ID) },
	} {
		restrict(true)
		requireCheapNotifications(t, s, author)
		restrict(false)
		require.Equal(t, []string{"Crowd and 1999 others replied to your comment."}, unreadMessages(t, author))
	}
}

func TestTheCommentsOfAnActorWhoIsOutOfSightAreNotRead(t *testing.T) {
	t.Parallel()
	s := apptest.Start(t, "--no-workers")
	author, friend := s.User("author"), namedUser(s, "Friend")
	blog := author.Blog("text")
	comment := author.Comment(blog, "text")
	addCrowd(t, s, 1)
	addCrowdReplies(t, s, comment, 10_000)
	friend.Reply(blog, comment)
	s.Work()
	s.Vacuum(t, "posts", "notification_acts")
	pest := s.Column(t, `SELECT 'user_' || id FROM `+crowdSQL)[0]
	for _, restrict := range []func(bool){
		func(on bool) { s.Suspend(pest, on) }, func(on bool) { author.Act(map[bool]string{true: "mute", false: "unmute"}[on], pest) },
	} {
		restrict(true)
		requireCheapNotifications(t, s, author, "Friend replied to your comment.")
		restrict(false)
	}
	s.Service().Act("deleteAccount", pest)
	requireCheapNotifications(t, s, author, "Friend replied to your comment.")
}

func TestAFloodOfNotificationsFromAnActorWhoIsOutOfSightIsNotRead(t *testing.T) {
	t.Parallel()
	const flood = 15_000
	s := apptest.Start(t, "--no-workers")
	owner, pest, friend := s.User("owner"), namedUser(s, "Pest"), namedUser(s, "Friend")
	friend.Act("follow", owner.ID)
	s.Work()
	for range flood / 100 {
		s.Exec(t, `
			WITH made AS (
				INSERT INTO notifications (recipient_id, kind, subject_id, subject_kind)
				SELECT $1, 'like', nextval('ids'), 'blog' FROM generate_series(1, 100) RETURNING id)
			INSERT INTO notification_acts (notification_id, actor_id, acted_ms) SELECT id, $2, 1 FROM made`, apptest.Number(owner.ID), apptest.Number(pest.ID))
	}
	blog := owner.Blog("text")
	pest.Act("like", blog)
	s.Work()
	require.Positive(t, s.Count(t, `notifications WHERE subject_id = $1 AND lane <> 0`, apptest.Number(blog)))
	friend.Act("like", blog) // That notification must leave the lane.
	s.Work()
	s.Vacuum(t, "notifications", "notification_acts")
	require.EqualValues(t, flood+2, owner.Must(latestNotification).Get("viewer.unreadNotificationCount").Int())

	s.Suspend(pest.ID, true)
	requireCheapNotifications(t, s, owner, "Friend liked your blog.", "Friend followed you.")
	owner.Must(markAllRead)
	s.Suspend(pest.ID, false)
	require.EqualValues(t, flood, owner.Must(latestNotification).Get("viewer.unreadNotificationCount").Int())
	requireCheckPasses(t, s.Storage)
}
