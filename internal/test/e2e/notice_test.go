package e2e

import (
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/feedline/feedline/internal/test/apptest"
)

const noticeFields = `notice { kind unreadCount post { id type externalId } comment { id type externalId } group { id type externalId } }`

// notices returns each NOTIFIED event as its kind, actor, post, comment, group and unread count.
func notices(s *apptest.Server) (all []string) {
	for _, event := range s.Service().Must(`{ events(kinds: [NOTIFIED], first: 100) { nodes { actor { externalId } ` + noticeFields + ` } } }`).Get("events.nodes").Array() {
		parts := apptest.Strings(event.Get(`[notice.kind,actor.externalId,notice.post.externalId,notice.comment.id,notice.group.id,notice.unreadCount]`))
		all = append(all, strings.Join(slices.DeleteFunc(parts, func(part string) bool { return part == "" }), " "))
	}
	return all
}

func TestANoticeSaysWhatHappenedWhenItHappened(t *testing.T) {
	t.Parallel()
	s := apptest.Start(t, "--no-workers")
	owner, a, b := s.User("owner"), s.User("a"), s.User("b")
	syncAll(s, blogChange("review", "owner"))
	blog := s.Anonymous().Must(`{ lookup(references: [{blog: "review"}]) { id } }`).Get("lookup.0.id").String()
	group := owner.Group("club", true)
	var want []string
	step := func(notice string) {
		s.Work()
		want = append(want, notice)
	}
	first := a.Comment(blog, "first")
	step("COMMENT a review " + first + " 1")
	second := b.Comment(blog, "second")
	step("COMMENT b review " + second + " 1")
	syncAll(s, relationChange("LIKE", "a", vars{"blog": "review"}, true))
	step("LIKE a review 2")
	reply := owner.Reply(blog, first)
	step("REPLY owner review " + reply + " 1")
	b.Act("follow", group)
	step("FOLLOW_REQUEST b " + group + " 3")
	owner.Must(`mutation { markNotificationsRead { viewer { id } } }`)
	b.Act("follow", owner.ID)
	step("FOLLOW b 1")

	b.Act("deletePost", second)
	assert.Equal(t, want, notices(s))
}

const notificationStream = `subscription { notificationReceived { edge { node { kind isRead } } viewer { unreadNotificationCount } } }`

func TestARedoneActSendsNoSecondEventWithinADay(t *testing.T) {
	t.Parallel()
	s := apptest.Start(t, "--no-workers")
	owner, fan := s.User("owner"), namedUser(s, "Fan")
	blog := owner.Blog("text")
	toggle := func(act, undo, id string) {
		for _, mutation := range []string{act, undo, act, undo, act} {
			fan.Act(mutation, id)
			s.Work()
		}
	}
	toggle("like", "unlike", blog)
	toggle("repost", "unrepost", blog)
	toggle("follow", "unfollow", owner.ID)
	assert.Equal(t, []string{"LIKE Fan 1", "REPOST Fan 2", "FOLLOW Fan 3"}, notices(s))
	assert.Len(t, unreadMessages(t, owner), 3, "the notifications are there all the same")

	s.AwaitListeners(t, 1)
	stream := owner.Subscribe(notificationStream, nil)
	toggle("like", "unlike", blog)
	fan.Comment(blog, "text")
	s.Work()
	assert.Equal(t, "COMMENT", stream.Next().Get("data.notificationReceived.edge.node.kind").String())

	fan.Act("unlike", blog)
	s.Work()
	s.Exec(t, `UPDATE undone_activities SET undone_ms = undone_ms - 24 * 3600 * 1000`)
	fan.Act("like", blog)
	s.Work()
	assert.Len(t, notices(s), 5)
	more, err := s.App.Store.ForgetUndoneActivities(t.Context())
	require.NoError(t, err)
	assert.False(t, more)
	assert.Zero(t, s.Count(t, "undone_activities"))
}

func TestMarkingReadReachesTheUsersOtherTabs(t *testing.T) {
	t.Parallel()
	s := apptest.Start(t, "--no-workers")
	other := s.Start(t, "--no-workers")
	owner := s.User("owner")
	s.AwaitListeners(t, 2)
	stream := owner.On(other.Endpoint).Subscribe(notificationStream, nil)
	s.User("fan").Act("follow", owner.ID)
	s.Work()
	state := func() string {
		return stream.Next().Get("data.notificationReceived.[edge.node.isRead,viewer.unreadNotificationCount]").Raw
	}
	assert.Equal(t, "[false,1]", state())
	owner.Must(`mutation { markNotificationsRead { viewer { id } } }`)
	assert.Equal(t, "[true,0]", state())
}

func TestBlocksAndTheEndOfAnErasureHaveEvents(t *testing.T) {
	t.Parallel()
	s := apptest.Start(t, "--no-workers")
	a, b := s.User("a"), s.User("b")
	for _, act := range []string{"block", "block", "unblock", "unblock"} {
		a.Act(act, b.ID)
	}
	assert.Equal(t, []string{`["BLOCKED","` + a.ID + `","b"]`, `["UNBLOCKED","` + a.ID + `","b"]`}, eventsOf(s, "[kind,actor.id,subject.externalId]", "BLOCKED", "UNBLOCKED"))

	b.Blog("text")
	s.Service().Act("deleteAccount", b.ID)
	assert.Empty(t, eventsOf(s, "kind", "USER_ERASED"))
	jobs := s.TakeJobs()
	s.RunJobs(slices.Concat(jobs, jobs)...) // A job may run twice.
	assert.Equal(t, []string{`["USER_DELETED","b"]`, `["USER_ERASED","b"]`}, eventsOf(s, "[kind,subject.externalId]", "USER_DELETED", "USER_ERASED"))
	assert.Zero(t, s.Count(t, "posts"))
}

func TestQuietHistoryNotifiesNobodyEvenIfItUndoesAndRedoes(t *testing.T) {
	t.Parallel()
	s := apptest.Start(t, "--no-workers")
	owner, _ := s.User("owner"), s.User("fan")
	syncAll(s, blogChange("review", "owner"))
	for kind, target := range map[string]vars{"LIKE": {"blog": "review"}, "REPOST": {"blog": "review"}, "FOLLOW": {"user": "owner"}} {
		for _, on := range []bool{true, false, true} {
			require.Equal(t, []string{"true"}, syncAll(s, relationChange(kind, "fan", target, on, vars{"quiet": true})))
		}
	}
	s.Work()
	assert.Empty(t, notices(s))
	assert.Empty(t, unreadMessages(t, owner))
}

func TestNoNoticeNamesAnActorWhoWasBlockedWhileTheJobRan(t *testing.T) {
	t.Parallel()
	s := apptest.Start(t, "--no-workers")
	owner, pest := s.User("owner"), s.User("pest")
	pest.Comment(owner.Blog("text"), "rude")
	s.Exec(t, `
		CREATE FUNCTION block_meanwhile() RETURNS trigger LANGUAGE plpgsql AS $$BEGIN
			INSERT INTO blocks (user_id, target_id) SELECT recipient_id, NEW.actor_id FROM notifications WHERE id = NEW.notification_id;
			RETURN NULL;
		END $$;
		CREATE TRIGGER block_meanwhile AFTER INSERT ON notification_acts FOR EACH ROW EXECUTE FUNCTION block_meanwhile()`)
	s.Work()
	require.Equal(t, 1, s.Count(t, "blocks"))
	assert.Empty(t, notices(s))
}
