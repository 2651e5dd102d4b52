package e2e

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/feedline/feedline/internal/test/apptest"
)

func namedUser(s *apptest.Server, name string) *apptest.Client {
	user := s.User(name)
	user.Must(accountUpdate, vars{"input": vars{"name": name}})
	return user
}

// unreadMessages also checks that the count agrees with the list.
func unreadMessages(t *testing.T, c *apptest.Client) []string {
	t.Helper()
	data := c.Must(`{ notifications(unreadOnly: true) { nodes { message } } viewer { unreadNotificationCount } }`)
	messages := apptest.Strings(data.Get("notifications.nodes.#.message"))
	require.Len(t, messages, int(data.Get("viewer.unreadNotificationCount").Int()))
	return messages
}

const markAllRead = `mutation { markNotificationsRead { viewer { unreadNotificationCount } } }`

func TestNotificationsAreGrouped(t *testing.T) {
	t.Parallel()
	s := apptest.Start(t, "--no-workers")
	owner, a, b, c := s.User("owner"), namedUser(s, "A"), namedUser(s, "B"), namedUser(s, "C")
	question := owner.Question("why?")
	var comment string
	for i, act := range []func(){
		func() { a.Act("follow", owner.ID) },
		func() { a.Act("follow", question) }, func() { b.Act("follow", question) }, func() { c.Act("follow", question) },
		func() { b.Act("like", question) },
		func() { a.Comment(question, "1") }, func() { b.Comment(question, "2") }, func() { comment = a.Comment(question, "3") },
		func() { owner.Act("like", question) }, func() { owner.Act("follow", question) }, func() { owner.Comment(question, "own") },
	} {
		s.SetClock(t, int64(1000+i))
		act()
		s.Work()
	}
	require.Equal(t, []string{
		"A and 1 other commented on your question.", "B liked your question.", "C and 2 others followed your question.", "A followed you.",
	}, unreadMessages(t, owner))

	nodes := owner.Must(`{ notifications { nodes { id kind isRead updatedAt actorCount actors(first: 2) { name } subject { id } comment { id } } } }`).Get("notifications.nodes")
	require.Equal(t, `["COMMENT",false,"1970-01-01T00:00:01.007Z",2,["A","B"],"`+question+`","`+comment+`"]`,
		nodes.Get(`0.[kind,isRead,updatedAt,actorCount,actors.#.name,subject.id,comment.id]`).Raw)
	require.Equal(t, `["FOLLOW",3,["C","B"],null]`, nodes.Get(`2.[kind,actorCount,actors.#.name,comment]`).Raw)
	require.Equal(t, owner.ID, nodes.Get("3.subject.id").String())

	const lookup = `query($id: ID!) { node(id: $id) { id } }`
	ids := apptest.Strings(nodes.Get("#.id"))
	require.Equal(t, ids[0], owner.Must(lookup, vars{"id": ids[0]}).Get("node.id").String())
	require.Equal(t, "null", a.Must(lookup, vars{"id": ids[0]}).Get("node").Raw)

	mark := func(c *apptest.Client, args vars) []string {
		return apptest.Strings(c.Must(`mutation($ids: [ID!], $upTo: DateTime) { markNotificationsRead(ids: $ids, upTo: $upTo) { notifications { id isRead } } }`, args).
			Get("markNotificationsRead.notifications.#(isRead==true)#.id"))
	}
	require.Empty(t, mark(a, vars{"ids": ids}), "they are not theirs")
	require.Empty(t, mark(owner, vars{"ids": []string{}}))
	require.Equal(t, ids[1:2], mark(owner, vars{"ids": ids[1:2]}))
	require.Equal(t, ids[2:], mark(owner, vars{"upTo": "1970-01-01T01:00:01.004+01:00"}))
	require.Equal(t, ids[:1], mark(owner, nil))

	c.Comment(question, "4")
	s.Work()
	require.Equal(t, []string{"C commented on your question."}, unreadMessages(t, owner))
	owner.Act("deletePost", question)
	require.Equal(t, ids[3:], apptest.Strings(owner.Must(`{ notifications { nodes { id } } }`).Get("notifications.nodes.#.id")))
}

func TestUndoingAnActTakesItsActorOut(t *testing.T) {
	t.Parallel()
	s := apptest.Start(t)
	owner, a, b := s.User("owner"), namedUser(s, "A"), namedUser(s, "B")
	blog := owner.Blog("text")
	a.Act("like", blog)
	b.Act("like", blog)
	comment := a.Comment(blog, "text")
	for range 10 {
		a.Act("follow", owner.ID)
		a.Act("unfollow", owner.ID)
	}
	s.AwaitJobs(t)
	require.Len(t, unreadMessages(t, owner), 2)
	b.Act("unlike", blog)
	a.Act("deletePost", comment)
	s.AwaitJobs(t)
	require.Equal(t, []string{"A liked your blog."}, unreadMessages(t, owner))
}

func TestNotificationJobsMayRunLateTwiceAndOutOfOrder(t *testing.T) {
	t.Parallel()
	s := apptest.Start(t, "--no-workers")
	owner, a, b := s.User("owner"), namedUser(s, "A"), namedUser(s, "B")
	blog := owner.Blog("text")
	a.Act("follow", owner.ID)
	a.Act("unfollow", owner.ID)
	b.Act("follow", owner.ID)
	b.Comment(blog, "text")
	jobs := s.TakeJobs()
	for i := range jobs {
		s.RunJobs(jobs[len(jobs)-1-i], jobs[len(jobs)-1-i])
	}
	require.ElementsMatch(t, []string{"B followed you.", "B commented on your blog."}, unreadMessages(t, owner))

	owner.Must(markAllRead)
	s.RunJobs(jobs...)
	require.Empty(t, unreadMessages(t, owner))
}

func TestAReadFollowStaysQuietForAWeek(t *testing.T) {
	t.Parallel()
	s := apptest.Start(t, "--no-workers")
	owner, a := s.User("owner"), namedUser(s, "A")
	followAgainAt := func(at time.Duration) []string {
		s.SetClock(t, at.Milliseconds())
		for _, act := range []string{"unfollow", "follow"} {
			a.Act(act, owner.ID)
			s.Work()
		}
		return unreadMessages(t, owner)
	}
	require.Len(t, followAgainAt(time.Hour), 1)
	owner.Must(markAllRead)
	require.Empty(t, followAgainAt(7*24*time.Hour))
	require.Len(t, followAgainAt(7*24*time.Hour+2*time.Hour), 1)
}

func TestMutedAndBlockedUsersDoNotNotify(t *testing.T) {
	t.Parallel()
	s := apptest.Start(t, "--no-workers")
	owner, a, b := s.User("owner"), namedUser(s, "A"), namedUser(s, "B")
	blog := owner.Blog("text")
	a.Act("like", blog)
	b.Act("like", blog)
	s.Work()
	owner.Act("mute", b.ID)
	b.Comment(blog, "unheard")
	s.Work()
	require.Equal(t, []string{"A liked your blog."}, unreadMessages(t, owner))
	a.Act("block", owner.ID)
	require.Empty(t, unreadMessages(t, owner))
	owner.Act("unmute", b.ID)
	require.Equal(t, []string{"B liked your blog."}, unreadMessages(t, owner))
}
