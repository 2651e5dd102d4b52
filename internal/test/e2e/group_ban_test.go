package e2e

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/feedline/feedline/internal/test/apptest"
)

func TestABanHoldsOnAnOpenStream(t *testing.T) {
	t.Parallel()
	s := apptest.Start(t, "--no-workers")
	other := s.Start(t, "--no-workers")
	s.AwaitListeners(t, 2)
	member, admin := readerAndAuthor(s)
	group := admin.Group("club", true, member)
	events := member.On(other.Endpoint).Subscribe(`subscription { feedEntryAdded { edge { node { id } } } }`, nil)
	requireNext := func(post string) {
		s.Work()
		require.Equal(t, post, events.Next().Get("data.feedEntryAdded.edge.node.id").String())
	}
	earlier := admin.Publish(vars{"groupId": group})
	requireNext(earlier)

	admin.Manage("ban", group, member.ID)
	admin.Publish(vars{"groupId": group})
	admin.Comment(earlier, "text")
	requireNext(admin.Blog("public"))
}

func TestABannedUserCannotPublishInAGroupByWideningADraft(t *testing.T) {
	t.Parallel()
	s := apptest.Start(t, "--no-workers")
	admin, member, pest := s.User("admin"), s.User("member"), s.User("pest")
	group := admin.Group("club", true, member, pest)
	draft := pest.Publish(vars{"groupId": group, "audience": "AUTHOR"})
	admin.Manage("ban", group, pest.ID)
	reply := pest.Do(apptest.EditQuery, vars{"input": vars{"id": draft, "audience": "EVERYONE", "content": "written after the ban"}})
	assert.Equal(t, "FORBIDDEN", reply.Code())
	assert.Empty(t, member.Feed(nil).IDs)
}

func TestBlockingAnAdminDoesNotTakeAPostOutOfTheirGroupsList(t *testing.T) {
	t.Parallel()
	s := apptest.Start(t, "--no-workers")
	admin, pest := s.User("admin"), s.User("pest")
	group := admin.Group("club", false, pest)
	pest.Act("block", admin.ID)
	post := pest.Publish(vars{"groupId": group})
	require.True(t, admin.Sees(post))
	assert.Equal(t, []string{post}, groupList(admin, group, "posts"))
}

func TestAFormerAdminIsNotLeftWithRequestsToJoin(t *testing.T) {
	t.Parallel()
	s := apptest.Start(t, "--no-workers")
	admin, former, asker := s.User("admin"), s.User("former"), s.User("asker")
	group := admin.Group("club", true, former)
	admin.Manage("promote", group, former.ID)
	s.Work()
	former.Must(markAllRead)
	asker.Act("follow", group)
	s.Work()
	require.Len(t, unreadMessages(t, former), 1)
	admin.Manage("ban", group, former.ID)
	asker.Act("unfollow", group)
	s.Work()
	assert.Empty(t, unreadMessages(t, former), "the request has been withdrawn")
}
