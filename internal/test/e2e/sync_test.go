package e2e

import (
	"maps"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/feedline/feedline/internal/test/apptest"
)

// review returns the variables of an upsertPost of ada's blog r1, with some changes.
func review(changes vars) vars {
	post := vars{"kind": "BLOG", "externalId": "r1", "authorExternalId": "ada", "content": "Good"}
	maps.Copy(post, changes)
	return vars{"post": post}
}

// requireSync checks a sync's reply, and returns the id of its node.
func requireSync(t *testing.T, reply apptest.Reply, changed, hasNode bool) string {
	t.Helper()
	require.Empty(t, reply.Code(), reply.Raw)
	id := reply.Get("data.it.node.id").String()
	require.Equal(t, []bool{changed, hasNode}, []bool{reply.Get("data.it.changed").Bool(), id != ""}, reply.Raw)
	return id
}

func TestUpsertPostIsSafeToRepeatAndToReorder(t *testing.T) {
	t.Parallel()
	s := apptest.Start(t, "--no-workers")
	service := s.Service()
	upsert := func(changes vars) apptest.Reply { return service.Do(apptest.UpsertPostQuery, review(changes)) }
	stored := func() string {
		return s.Anonymous().Must(`{ lookup(references: [{blog: "r1"}]) { ... on Blog {
			externalId content createdAt editedAt imageUrls topics { externalId } } } }`).Get("lookup.0").Raw
	}
	first := vars{
		"createdAt": "1970-01-01T00:00:00Z", "editedAt": "2020-01-01T00:00:00Z", "asOf": "2020-01-01T00:00:00Z",
		"topicExternalIds": []string{"shop", "city"}, "imageUrls": []string{"https://example.com/a.png"},
	}
	id := requireSync(t, upsert(first), true, true)
	assert.JSONEq(t, `{"externalId": "r1", "content": "Good", "createdAt": "1970-01-01T00:00:00.000Z", "editedAt": "2020-01-01T00:00:00.000Z",
		"imageUrls": ["https://example.com/a.png"], "topics": [{"externalId": "shop"}, {"externalId": "city"}]}`, stored())
	assert.Equal(t, id, requireSync(t, upsert(first), false, true))

	requireSync(t, upsert(vars{"content": "Better", "asOf": "2020-01-03T00:00:00Z"}), true, true)
	requireSync(t, upsert(vars{"content": "Late", "asOf": "2020-01-02T00:00:00Z", "topicExternalIds": []string{"never"}}), false, true)
	assert.JSONEq(t, `{"externalId": "r1", "content": "Better", "createdAt": "1970-01-01T00:00:00.000Z", "editedAt": null, "imageUrls": [], "topics": []}`, stored())

	requireRefused(t, upsert(vars{"authorExternalId": "bob"}), "CONFLICT", "authorExternalId")
	assert.Equal(t, []int{1, 2}, []int{s.Count(t, "users"), s.Count(t, "topics")}, "a call that changes nothing creates nothing")
	question := requireSync(t, upsert(vars{"kind": "QUESTION", "title": "Why?"}), true, true)
	assert.NotEqual(t, id, question)

	comment := func(subject vars) apptest.Reply { return upsert(vars{"kind": "COMMENT", "subject": subject}) }
	requireRefused(t, comment(vars{"blog": "r2"}), "NOT_FOUND", "")
	requireRefused(t, comment(vars{"id": "blog_99999"}), "NOT_FOUND", "")
	requireSync(t, comment(vars{"blog": "r1"}), true, true)
	requireRefused(t, comment(vars{"id": question}), "CONFLICT", "subject")

	soon := time.Now().Add(30 * time.Second)
	requireSync(t, upsert(vars{"externalId": "r3", "createdAt": soon}), true, true)
	assert.Zero(t, s.Count(t, `posts WHERE created_ms > now_ms()`))
	for field, changes := range map[string]vars{
		"createdAt": {"createdAt": soon.Add(time.Hour)}, "asOf": {"asOf": soon.Add(time.Hour)}, "externalId": {"externalId": " "},
		"authorExternalId": {"authorExternalId": ""}, "content": {"content": ""}, "title": {"kind": "QUESTION"},
		"subject": {"kind": "COMMENT", "subject": vars{"user": "ada"}}, "topicExternalIds": {"topicExternalIds": []string{"a\x00"}},
	} {
		requireRefused(t, upsert(changes), "BAD_USER_INPUT", field)
	}
	requireRefused(t, s.User("ada").Do(apptest.UpsertPostQuery, review(nil)), "FORBIDDEN", "")
	requireCheckPasses(t, s.Storage)
}

func TestParallelSyncMakesOneOfEach(t *testing.T) {
	t.Parallel()
	s := apptest.Start(t, "--no-workers")
	service, changed := s.Service(), 0
	for _, reply := range inParallel(t, 24, func(i int) (apptest.Reply, error) {
		pair := []string{"ada", "bob", "ada"}[i%2:]
		if i%3 == 0 {
			return service.Try(apptest.SetFollowQuery, vars{"user": pair[0], "target": vars{"user": pair[1]}})
		}
		return service.Try(apptest.UpsertPostQuery, review(vars{"externalId": pair[0], "authorExternalId": pair[0], "topicExternalIds": pair[:2]}))
	}) {
		require.Empty(t, reply.Code(), reply.Raw)
		if reply.Get("data.it.changed").Bool() {
			changed++
		}
	}
	assert.Equal(t, []int{4, 2, 2, 2, 2}, []int{changed, s.Count(t, "users"), s.Count(t, "topics"), s.Count(t, "posts"), s.Count(t, "follows")})
	assert.NotContains(t, s.Log(), "deadlock")
}

func TestDeletedStaysDeleted(t *testing.T) {
	t.Parallel()
	s := apptest.Start(t, "--no-workers")
	service := s.Service()
	remove := func(target vars) apptest.Reply { return service.Do(apptest.RemoveQuery, vars{"target": target}) }
	upsert := func(changes vars) apptest.Reply { return service.Do(apptest.UpsertPostQuery, review(changes)) }

	// The removal overtakes the creation.
	for _, target := range []vars{{"blog": "early"}, {"user": "early"}, {"topic": "early"}} {
		requireSync(t, remove(target), true, false)
		requireSync(t, remove(target), false, false)
	}
	requireSync(t, upsert(vars{"externalId": "early"}), false, false)
	requireSync(t, upsert(vars{"externalId": "passed over", "authorExternalId": "early"}), false, false)
	requireSync(t, service.Do(apptest.SetLikeQuery, vars{"user": "bob", "target": vars{"blog": "passed over"}}), false, false)
	requireSync(t, upsert(vars{"kind": "COMMENT", "subject": vars{"blog": "early"}}), false, false)
	requireSync(t, service.Do(apptest.SetFollowQuery, vars{"user": "bob", "target": vars{"topic": "early"}}), false, false)
	requireSync(t, service.Do(apptest.SetLikeQuery, vars{"user": "bob", "target": vars{"blog": "early"}}), false, false)
	assert.Zero(t, s.Count(t, "users")+s.Count(t, "topics")+s.Count(t, "posts"))

	blog := requireSync(t, upsert(vars{"topicExternalIds": []string{"early", "shop"}}), true, true)
	assert.Equal(t, 1, s.Count(t, "topics"))
	requireSync(t, remove(vars{"topic": "shop"}), true, false)
	requireSync(t, upsert(vars{"topicExternalIds": []string{"early", "shop"}}), false, true)

	s.User("ada").Act("deletePost", blog)
	requireSync(t, upsert(nil), false, false)
	requireSync(t, remove(vars{"id": blog}), false, false)

	requireSync(t, upsert(vars{"externalId": "r2"}), true, true)
	requireSync(t, remove(vars{"user": "ada"}), true, false)
	service.Must(`mutation { upsertUser(externalId: "ada", input: {}, restore: true) { user { id } } }`)
	requireSync(t, upsert(vars{"externalId": "r2"}), false, false)
	s.Work()
	requireSync(t, upsert(vars{"externalId": "r2"}), false, false)
	requireSync(t, upsert(vars{"externalId": "r3"}), true, true)

	shop := service.Must(`mutation { upsertTopic(externalId: "shop", input: {}, restore: true) { topic { id } } }`).Get("upsertTopic.topic.id").String()
	assert.Equal(t, shop, requireSync(t, service.Do(apptest.SetFollowQuery, vars{"user": "ada", "target": vars{"topic": "shop"}}), true, true))
	requireCheckPasses(t, s.Storage)
}

func TestQuietSyncTellsNobody(t *testing.T) {
	t.Parallel()
	s := apptest.Start(t)
	service, ada, bob := s.Service(), s.User("ada"), s.User("bob")
	events := bob.Subscribe(`subscription { feedEntryAdded { edge { node { id } } } }`, nil)
	s.AwaitListeners(t, 1)
	activities := func(quiet bool, user, blog string) string {
		requireSync(t, service.Do(apptest.SetFollowQuery, vars{"user": user, "target": vars{"user": "ada"}, "quiet": quiet}), true, true)
		id := requireSync(t, service.Do(apptest.UpsertPostQuery, review(vars{"externalId": blog, "quiet": quiet})), true, true)
		like := vars{"user": user, "target": vars{"blog": blog}, "quiet": quiet, "at": "2020-01-01T00:00:00Z"}
		requireSync(t, service.Do(apptest.SetLikeQuery, like), true, true)
		requireSync(t, service.Do(apptest.SetLikeQuery, like), false, true)
		requireSync(t, service.Do(apptest.UpsertPostQuery, review(vars{
			"kind": "COMMENT", "externalId": blog, "authorExternalId": user, "subject": vars{"blog": blog}, "quiet": quiet,
		})), true, true)
		s.AwaitJobs(t)
		return id
	}
	unread := func() int64 {
		return ada.Must(`{ viewer { unreadNotificationCount } }`).Get("viewer.unreadNotificationCount").Int()
	}

	assert.Equal(t, []string{activities(true, "bob", "old")}, bob.Feed(nil).IDs)
	assert.Zero(t, unread())
	assert.Equal(t, activities(false, "cy", "new"), events.Next().Get("data.feedEntryAdded.edge.node.id").String())
	assert.EqualValues(t, 3, unread())
	assert.Equal(t, 2, s.Count(t, `likes WHERE created_ms = 1577836800000`))
}

func TestLookupAndPublicExternalIDs(t *testing.T) {
	t.Parallel()
	s := apptest.Start(t, "--no-workers")
	ada, bob, shop := s.User("ada"), s.User("bob"), s.Topic("shop")
	blog := requireSync(t, s.Service().Do(apptest.UpsertPostQuery, review(nil)), true, true)
	const lookup = `query($refs: [Reference!]!) { lookup(references: $refs) { id ... on User { externalId } } }`

	assert.JSONEq(t, `[{"id": "`+shop+`"}, null, {"id": "`+blog+`"}, {"id": "`+ada.ID+`", "externalId": null}, null, null]`, bob.Must(lookup, vars{"refs": []vars{
		{"topic": "shop"}, {"question": "r1"}, {"blog": "r1"}, {"id": ada.ID}, {"id": "rubbish"}, {"id": "notification_1"},
	}}).Get("lookup").Raw)
	requireRefused(t, bob.Do(lookup, vars{"refs": []vars{{"blog": "r1", "topic": "shop"}}}), "BAD_USER_INPUT", "references")
	requireRefused(t, bob.Do(lookup, vars{"refs": slices.Repeat([]vars{{"blog": "r1"}}, 101)}), "BAD_USER_INPUT", "references")
	byExternalID := vars{"refs": []vars{{"user": "ada"}}}
	requireRefused(t, bob.Do(lookup, byExternalID), "FORBIDDEN", "")

	public := s.Start(t, "--no-workers", "--public-external-ids=on").Anonymous()
	assert.Equal(t, "ada", public.Must(lookup, byExternalID).Get("lookup.0.externalId").String())
	assert.Equal(t, ada.ID, public.Must(`{ user(externalId: "ada") { id } }`).Get("user.id").String())
}

func TestServiceOnlyWrites(t *testing.T) {
	t.Parallel()
	open := apptest.Start(t, "--no-workers")
	ada, bob := open.User("ada"), open.User("bob")
	blog := ada.Blog("text")
	comment := ada.Comment(blog, "text")
	writes := map[string][]string{
		"profiles": {`updateProfile(input: {bio: "text"})`},
		"posts":    {`publishBlog(input: {content: "text"})`, `askQuestion(input: {title: "text"})`, `editPost(input: {id: "` + blog + `"})`},
		"comments": {`addComment(input: {subjectId: "` + blog + `", content: "text"})`, `editPost(input: {id: "` + comment + `"})`},
		"follows":  {`follow(targetId: "` + bob.ID + `")`, `unfollow(targetId: "` + bob.ID + `")`},
		"likes":    {`like(postId: "` + blog + `")`, `unlike(postId: "` + blog + `")`},
		"":         {`mute(userId: "` + bob.ID + `")`},
	}
	for _, setting := range []string{"profiles, follows", "posts,likes", "comments"} {
		s := open.Start(t, "--no-workers", "--service-only="+setting)
		for class, fields := range writes {
			for _, field := range fields {
				want := map[bool]string{true: "FORBIDDEN"}[class != "" && strings.Contains(setting, class)]
				assert.Equal(t, want, ada.On(s.Endpoint).Do(`mutation { `+field+` { __typename } }`).Code(), "%s with %s", field, setting)
			}
		}
	}
	s := open.Start(t, "--no-workers", "--service-only=profiles,posts,comments,follows,likes")
	requireRefused(t, ada.On(s.Endpoint).Do(apptest.ActQuery("deletePost"), vars{"id": blog}), "FORBIDDEN", "")
	requireRefused(t, ada.On(s.Endpoint).Do(deleteMyAccount), "FORBIDDEN", "")
	s.Service().Act("deletePost", blog)

	status, output := open.Run("serve", "--service-only=posts,votes")
	assert.Equal(t, 2, status)
	assert.Regexp(t, `^feedline: .*FEEDLINE_SERVICE_ONLY has "votes", which is not one of .*\n$`, output)
}
