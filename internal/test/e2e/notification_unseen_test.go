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
