package e2e

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/feedline/feedline/internal/test/apptest"
)

// endings are the two ways in which a post in a group comes to count as deleted while its row is still there.
func endings(t *testing.T, s *apptest.Server) map[string]func(group, post string) {
	return map[string]func(group, post string){
		"expired":       func(_, post string) { expirePosts(t, s, post) },
		"group deleted": func(group, _ string) { s.Service().Act("deleteGroup", group) },
	}
}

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

func TestAnEndedPostTakesItsNotificationsAtOnce(t *testing.T) {
	t.Parallel()
	s := apptest.Start(t, "--no-workers")
	for how, end := range endings(t, s) {
		author, fan := s.User("author "+how), s.User("fan "+how)
		group := author.Group("club", false)
		post := author.Publish(vars{"groupId": group})
		fan.Act("like", post)
		fan.Comment(post, "text")
		s.Work()
		require.Len(t, unreadMessages(t, author), 2)
		end(group, post)
		assert.Empty(t, unreadMessages(t, author), how)
	}
}

func TestAnEndedPostFreesItsIdempotencyKeyAtOnce(t *testing.T) {
	t.Parallel()
	s := apptest.Start(t, "--no-workers")
	author := s.User("author")
	for how, end := range endings(t, s) {
		group := author.Group("club", false)
		post := author.Publish(vars{"groupId": group, "idempotencyKey": how})
		end(group, post)
		reply := author.Do(apptest.PublishQuery, vars{"input": vars{"content": "text", "idempotencyKey": how}})
		assert.NotContains(t, []string{"", post}, reply.Get("data.it.post.id").String(), "%s: %s", how, reply.Raw)
	}
}

func TestGoingPublicDoesNotRevealTheCommentsOnAnEndedPost(t *testing.T) {
	t.Parallel()
	s := apptest.Start(t, "--no-workers")
	author := s.User("author")
	for how, end := range endings(t, s) {
		commenter := s.User("commenter " + how)
		commenter.Act("follow", author.ID)
		author.SetPrivate(true)
		group := author.Group("club", false)
		post := author.Publish(vars{"groupId": group})
		comment := commenter.Comment(post, "for the author's followers")
		end(group, post)
		author.SetPrivate(false)
		assert.False(t, s.Anonymous().Sees(comment), "%s, before the job", how)
		removeExpiredPosts(t, s)
		s.Work()
		assert.False(t, s.Anonymous().Sees(comment), "%s, after the job", how)
	}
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
