package e2e

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/feedline/feedline/internal/test/apptest"
)

func TestAMutedKindMakesNoNotificationAndNoEvent(t *testing.T) {
	t.Parallel()
	s := apptest.Start(t, "--no-workers")
	owner, fan := s.User("owner"), namedUser(s, "Fan")
	blog := owner.Blog("text")
	mute := func(kind string, on bool) []string {
		return apptest.Strings(owner.Must(`mutation($kind: NotificationKind!, $on: Boolean!) {
			setNotificationKindMuted(kind: $kind, on: $on) { user { mutedNotificationKinds } } }`, vars{"kind": kind, "on": on},
		).Get("setNotificationKindMuted.user.mutedNotificationKinds"))
	}
	assert.Equal(t, []string{"LIKE"}, mute("LIKE", true))
	assert.Equal(t, []string{"LIKE"}, mute("LIKE", true))
	assert.Equal(t, []string{"FOLLOW_REQUEST", "LIKE"}, mute("FOLLOW_REQUEST", true))
	const kindsQuery = `query($id: ID!) { user(id: $id) { mutedNotificationKinds } }`
	assert.Equal(t, "null", fan.Must(kindsQuery, vars{"id": owner.ID}).Get("user.mutedNotificationKinds").Raw)
	assert.Equal(t, "[]", s.Service().Must(kindsQuery, vars{"id": fan.ID}).Get("user.mutedNotificationKinds").Raw)

	fan.Act("like", blog)
	fan.Comment(blog, "text")
	s.Work()
	owner.SetPrivate(true)
	fan.Act("follow", owner.ID)
	s.Work()
	assert.Equal(t, []string{"Fan commented on your blog."}, unreadMessages(t, owner))
	assert.Len(t, eventsOf(s, "kind", "NOTIFIED"), 1)
	assert.Equal(t, fan.ID, owner.Must(`{ followRequests { nodes { id } } }`).Get("followRequests.nodes.0.id").String())

	assert.Equal(t, []string{"FOLLOW_REQUEST"}, mute("LIKE", false))
	assert.Equal(t, []string{"true"}, syncAll(s, userChange("owner", vars{"mutedNotificationKinds": []string{"REPLY", "MENTION", "REPLY"}})))
	assert.Equal(t, []string{"MENTION", "REPLY"}, mute("LIKE", false))
}

func TestAMutedThreadMakesNoNotificationOfAnythingUnderIt(t *testing.T) {
	t.Parallel()
	s := apptest.Start(t, "--no-workers")
	owner, fan := s.User("owner"), namedUser(s, "Fan")
	muted, other := owner.Question("muted"), owner.Blog("other")
	comment := owner.Comment(muted, "text")
	assert.True(t, owner.Switch("setThreadMuted", muted, true))
	assert.True(t, owner.Must(`query($id: ID!) { question(id: $id) { viewerHasMutedThread } }`, vars{"id": muted}).Get("question.viewerHasMutedThread").Bool())
	requireRefused(t, owner.Do(apptest.SwitchQuery("setThreadMuted"), vars{"id": comment, "on": true}), "NOT_FOUND", "")

	for _, act := range []string{"like", "repost", "follow"} {
		fan.Act(act, muted)
	}
	fan.Act("like", comment)
	fan.Comment(muted, "text")
	fan.Reply(muted, comment)
	fan.Reply(muted, fan.Comment(muted, "text"), owner.ID)
	fan.Act("like", other)
	s.Work()
	assert.Equal(t, []string{"Fan liked your blog."}, unreadMessages(t, owner))
	assert.Len(t, eventsOf(s, "kind", "NOTIFIED"), 1)

	assert.Equal(t, []string{"true"}, syncAll(s, relationChange("MUTE", "owner", vars{"id": muted}, false)))
	fan.Comment(muted, "text")
	s.Work()
	assert.Contains(t, unreadMessages(t, owner), "Fan commented on your question.")
}

func TestWideningAnAudienceDoesNotBringBackAMutedMention(t *testing.T) {
	t.Parallel()
	s := apptest.Start(t, "--no-workers")
	reader, author := readerAndAuthor(s)
	const mute = `mutation($on: Boolean!) { setNotificationKindMuted(kind: MENTION, on: $on) { user { id } } }`
	reader.Must(mute, vars{"on": true})
	post := author.Publish(vars{"audience": "FOLLOWERS", "mentionIds": []string{reader.ID}})
	s.Work()
	reader.Must(mute, vars{"on": false})
	author.Edit(post, vars{"audience": "EVERYONE"})
	s.Work()
	assert.Empty(t, unreadMessages(t, reader), "the reader could see the post all along")
}
