package e2e

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"

	"github.com/feedline/feedline/internal/test/apptest"
)

const eventsQuery = `query ($after: String, $kinds: [EventKind!], $first: Int = 100) { events(after: $after, kinds: $kinds, first: $first) {
	nextCursor pageInfo { hasNextPage endCursor } edges { cursor }
	nodes { id kind createdAt byService actor { ...named } subject { ...named } recipient { ...named }
		reaction notice { kind post { ...named } comment { ...named } group { ...named } unreadCount } } } }
	fragment named on EventObject { id type externalId }`

// poller follows the log as a backend would.
type poller struct {
	service *apptest.Client
	cursor  string
}

// poll returns the events since the last call.
func (p *poller) poll() (events []gjson.Result) {
	for {
		page := p.service.Must(eventsQuery, vars{"after": p.cursor}).Get("events")
		events, p.cursor = append(events, page.Get("nodes").Array()...), page.Get("nextCursor").String()
		if !page.Get("pageInfo.hasNextPage").Bool() {
			return events
		}
	}
}

// words polls, and writes each event as "KIND actor>subject", with external ids where there are any.
func (p *poller) words() (lines []string) {
	for _, e := range p.poll() {
		name := func(role string) string {
			return strings.TrimSuffix(e.Get(role+".type").String()+":"+e.Get(role+".externalId").String(), ":")
		}
		line := fmt.Sprintf("%s %s>%s", e.Get("kind"), name("actor"), name("subject"))
		if e.Get("recipient").IsObject() {
			line += " for " + name("recipient")
		}
		if e.Get("byService").Bool() {
			line += " by service"
		}
		lines = append(lines, line)
	}
	return lines
}

func TestEventsTellOfEachChangeAndNothingElse(t *testing.T) {
	t.Parallel()
	s := apptest.Start(t, "--no-workers")
	service := s.Service()
	p := &poller{service: service}
	twice := func(act func(), want ...string) {
		t.Helper()
		act()
		s.Work()
		require.Equal(t, want, p.words())
		act()
		s.Work()
		require.Empty(t, p.words())
	}
	require.Empty(t, p.words())

	var ada, bob *apptest.Client
	twice(func() { ada, bob = s.User("ada"), s.User("bob") }, "USER_CREATED User:ada>User:ada", "USER_CREATED User:bob>User:bob")
	twice(func() {
		s.Anonymous().Do(`mutation { signUp(input: {handle: "cy", password: "long enough"}) { token } }`)
	}, "USER_CREATED User>User")
	for _, step := range [][2]string{{"Dee", "USER_CREATED"}, {"Di", "USER_UPDATED"}} {
		twice(func() {
			service.Must(`mutation ($name: String) { upsertUser(externalId: "dee", input: {name: $name}) { __typename } }`, vars{"name": step[0]})
		}, step[1]+" >User:dee by service")
	}
	twice(func() { ada.Must(`mutation { updateProfile(input: {bio: "Hi"}) { __typename } }`) }, "USER_UPDATED User:ada>User:ada")

	blog := ada.Blog("text")
	require.Equal(t, []string{"POST_CREATED User:ada>Blog"}, p.words())
	s.Exec(t, `UPDATE posts SET import_key = 'id:review-1'`)
	twice(func() {
		ada.Must(`mutation ($id: ID!) { editPost(input: {id: $id, content: "new"}) { __typename } }`, vars{"id": blog})
	}, "POST_EDITED User:ada>Blog:review-1")
	twice(func() { bob.Act("like", blog) }, "LIKED User:bob>Blog:review-1", "NOTIFIED User:bob>Notification for User:ada")
	twice(func() { bob.Act("unlike", blog) }, "UNLIKED User:bob>Blog:review-1")
	twice(func() { bob.Act("follow", ada.ID) }, "FOLLOWED User:bob>User:ada", "NOTIFIED User:bob>Notification for User:ada")
	twice(func() { ada.Act("mute", bob.ID) })
	twice(func() { ada.Act("block", bob.ID) }, "BLOCKED User:ada>User:bob", "UNFOLLOWED User:bob>User:ada")
	twice(func() { requireRefused(t, bob.Do(apptest.ActQuery("like"), vars{"id": blog}), "NOT_FOUND", "") })
	twice(func() { service.Do(apptest.ActQuery("deletePost"), vars{"id": blog}) }, "POST_DELETED >Blog:review-1 by service")
	twice(func() { bob.Do(apptest.ActQuery("deleteAccount"), vars{"id": bob.ID}) }, "USER_DELETED User:bob>User:bob", "USER_ERASED >User:bob")
}

func TestEventNodesComeInOneBatchAndAsTheyAreNow(t *testing.T) {
	t.Parallel()
	s := apptest.Start(t, "--no-workers", "--cache-mb=0")
	service, fan, muted := s.Service(), s.User("fan"), s.User("muted")
	var authors []*apptest.Client
	var blogs []string
	for i := range 10 {
		author := s.User(fmt.Sprint("author", i))
		authors, blogs = append(authors, author), append(blogs, author.Blog("text"))
		fan.Act("like", blogs[i])
		fan.Act("follow", author.ID)
		s.Work()
	}
	muted.Act("like", blogs[1])
	s.Work()
	authors[1].Act("mute", muted.ID)
	authors[0].Act("deletePost", blogs[0])

	read := func(first int) (nodes gjson.Result, statements int) {
		statements = len(s.Statements(func() {
			nodes = service.Must(`query ($first: Int) { events(first: $first, kinds: [POST_CREATED, NOTIFIED]) { nodes {
				actor { node { id } } subject { id node { id ... on Notification { actorCount subject { id } } } } } } }`, vars{"first": first}).Get("events.nodes")
		}))
		return nodes, statements
	}
	_, few := read(6)
	nodes, many := read(100)
	assert.Equal(t, few, many)
	assert.Equal(t, blogs[0], nodes.Get("0.subject.id").String())
	assert.Equal(t, "null", nodes.Get("0.subject.node").Raw)
	assert.Equal(t, "null", nodes.Get("1.subject.node").Raw, "the notification went with its post")
	assert.Equal(t, authors[0].ID, nodes.Get("2.subject.node.subject.id").String())
	assert.Equal(t, blogs[1], nodes.Get("3.subject.node.id").String())
	assert.Equal(t, fan.ID, nodes.Get("4.actor.node.id").String())
	assert.Equal(t, blogs[1], nodes.Get("4.subject.node.subject.id").String())
	assert.EqualValues(t, 1, nodes.Get("4.subject.node.actorCount").Int(), "as its recipient sees it")

	for viewer, sees := range map[*apptest.Client]bool{service: true, authors[1]: true, fan: false, s.Anonymous(): false} {
		found := viewer.Must(`query ($id: ID!) { node(id: $id) { id } }`, vars{"id": nodes.Get("4.subject.id").String()})
		assert.Equal(t, sees, found.Get("node").IsObject())
	}
}

func TestEventsRefuseBadRequests(t *testing.T) {
	t.Parallel()
	s := apptest.Start(t, "--no-workers")
	ada, service := s.User("ada"), s.Service()
	ada.Blog("text")
	requireRefused(t, s.Anonymous().Do(eventsQuery), "UNAUTHENTICATED", "")
	requireRefused(t, ada.Do(eventsQuery), "FORBIDDEN", "")
	requireRefused(t, service.Do(eventsQuery, vars{"first": 101}), "BAD_USER_INPUT", "first")
	assert.NotEmpty(t, service.Do(eventsQuery, vars{"kinds": []string{"liked"}}).Code())
	ofPosts := ada.Must(`{ posts { pageInfo { endCursor } } }`).Get("posts.pageInfo.endCursor").String()
	for _, cursor := range []string{"nonsense", "\x00", ofPosts} {
		requireRefused(t, service.Do(eventsQuery, vars{"after": cursor}), "BAD_USER_INPUT", "after")
	}
	assert.Empty(t, service.Must(eventsQuery, vars{"kinds": []string{}}).Get("events.nodes").Array())

	p := &poller{service: service, cursor: service.Must(eventsQuery, vars{"first": 0}).Get("events.nextCursor").String()}
	assert.Len(t, p.poll(), 2, "a page of none passes over none")
	p.cursor = service.Must(eventsQuery).Get("events.edges.0.cursor").String()
	assert.Equal(t, []string{"POST_CREATED User:ada>Blog"}, p.words())
}

func TestEventsOfARareKindAreFoundInBoundedSteps(t *testing.T) {
	t.Parallel()
	s := apptest.Start(t, "--no-workers")
	ada, service := s.User("ada"), s.Service()
	s.Exec(t, `INSERT INTO unnumbered_events (kind, by_service, subject) SELECT 'LIKED', false, 'blog_1' FROM generate_series(1, 22000)`)
	blog := ada.Blog("text")

	var found []string
	polls, request := 0, vars{"kinds": []string{"POST_CREATED"}}
	for more := true; more; polls++ {
		page := service.Must(eventsQuery, request).Get("events")
		require.NotEqual(t, request["after"], page.Get("nextCursor").String())
		found = append(found, apptest.Strings(page.Get("nodes.#.subject.id"))...)
		request["after"], more = page.Get("nextCursor").String(), page.Get("pageInfo.hasNextPage").Bool()
		require.NotEmpty(t, page.Get("pageInfo.endCursor").String())
	}
	assert.Equal(t, []string{blog}, found)
	assert.Greater(t, polls, 2)

	page := service.Must(eventsQuery, vars{"kinds": []string{"POST_CREATED"}}).Get("events")
	assert.Empty(t, page.Get("nodes").Array(), "a poll looks at only so many, also once all are numbered")
	assert.True(t, page.Get("pageInfo.hasNextPage").Bool())
}

func TestEventsExpire(t *testing.T) {
	t.Parallel()
	s := apptest.Start(t, "--events-for=1h")
	const start, minute = 1_700_000_000_000, 60_000
	s.SetClock(t, start)
	behind, upToDate := &poller{service: s.Service()}, &poller{service: s.Service()}
	behind.poll()
	s.User("old")
	upToDate.poll()
	s.SetClock(t, start+30*minute)
	s.User("new")

	s.SetClock(t, start+61*minute)
	apptest.Eventually(t, "the cursor expires", func() bool {
		return behind.service.Do(eventsQuery, vars{"after": behind.cursor}).Code() == "CURSOR_EXPIRED"
	})
	behind.cursor = ""
	for _, p := range []*poller{behind, upToDate} {
		assert.Equal(t, []string{"USER_CREATED User:new>User:new"}, p.words())
	}

	s.SetClock(t, start+120*minute)
	apptest.Eventually(t, "the log is empty", func() bool { return s.Count(t, "events") == 0 })
	s.User("later")
	assert.Equal(t, []string{"USER_CREATED User:later>User:later"}, upToDate.words(), "a cursor that has missed nothing stays good")
}

func TestEventCursorFromBeforeARestoreHasExpired(t *testing.T) {
	t.Parallel()
	s := apptest.Start(t, "--no-workers")
	p := &poller{service: s.Service()}
	s.User("backed-up")
	p.poll()
	atBackup := p.cursor
	s.User("lost")
	lost := p.poll()

	s.Exec(t, `DELETE FROM events WHERE number > 1`)
	for _, name := range []string{"takes-its-number", "goes-past-it", "last"} {
		requireRefused(t, p.service.Do(eventsQuery, vars{"after": p.cursor}), "CURSOR_EXPIRED", "after")
		s.User(name)
	}
	p.cursor = atBackup
	since := p.poll()
	require.Len(t, since, 3)
	assert.NotEqual(t, lost[0].Get("id").String(), since[0].Get("id").String())
}

func TestEventsCanBeTurnedOff(t *testing.T) {
	t.Parallel()
	s := apptest.Start(t, "--no-workers", "--events-for=0")
	s.User("ada").Blog("text")
	assert.Empty(t, (&poller{service: s.Service()}).poll())
}

func TestEventsOfASyncAreTheServices(t *testing.T) {
	t.Parallel()
	s := apptest.Start(t, "--no-workers")
	p := &poller{service: s.Service()}
	for range 2 {
		p.service.Must(`mutation {
			upsertPost(input: {externalId: "review", kind: BLOG, authorExternalId: "ada", content: "Good", topicExternalIds: ["shop"]}) { changed }
			setFollow(userExternalId: "bob", target: {topic: "shop"}, on: true) { changed }
			setLike(userExternalId: "bob", post: {blog: "review"}, on: true) { changed } }`)
		s.Work()
	}
	assert.Equal(t, []string{
		"USER_CREATED >User:ada by service",
		"POST_CREATED User:ada>Blog:review by service",
		"USER_CREATED >User:bob by service",
		"FOLLOWED User:bob>Topic:shop by service",
		"LIKED User:bob>Blog:review by service",
		"NOTIFIED User:bob>Notification for User:ada by service",
	}, p.words())
	followed := p.service.Must(`{ events(kinds: [FOLLOWED]) { nodes { subject { node { __typename } } } } }`)
	assert.Equal(t, "Topic", followed.Get("events.nodes.0.subject.node.__typename").String())
}
