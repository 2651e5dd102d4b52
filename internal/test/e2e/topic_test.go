package e2e

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/feedline/feedline/internal/test/apptest"
)

const (
	blogAbout = `mutation($topics: [ID!]) { it: publishBlog(input: {content: "text", topicIds: $topics}) { blog { id topics { id } } } }`
	setTopics = `mutation($id: ID!, $topics: [ID!]) { editPost(input: {id: $id, topicIds: $topics}) { changed } }`
)

func publishAbout(author *apptest.Client, topics ...string) string {
	return author.Must(blogAbout, vars{"topics": topics}).Get("it.blog.id").String()
}

func TestTopicsReachFeedsOnceInEveryMode(t *testing.T) {
	t.Parallel()
	for _, mode := range []string{"push", "pull", "hybrid"} {
		s := apptest.Start(t, "--fanout="+mode, "--pull-threshold=0")
		reader, friend := readerAndAuthor(s)
		stranger, cafe, pizza := s.User("stranger"), s.Topic("cafe"), s.Topic("pizza")
		reader.Act("follow", cafe)
		reader.Act("follow", pizza)
		s.Warm(reader, nil)
		events := reader.Subscribe(`subscription { feedEntryAdded { edge { node { id } } } }`, nil)
		s.AwaitListeners(t, 1)

		thrice := publishAbout(friend, cafe, pizza)
		assert.Equal(t, thrice, events.Next().Get("data.feedEntryAdded.edge.node.id").String())
		elsewhere, once := publishAbout(stranger), publishAbout(stranger, pizza)
		assert.Equal(t, once, events.Next().Get("data.feedEntryAdded.edge.node.id").String())
		requireFeed := func(want ...string) {
			t.Helper()
			require.Equal(t, want, reader.Feed(nil).IDs, mode)
			s.AwaitJobs(t)
			s.Warm(reader, nil)
			require.Equal(t, want, reader.Feed(nil).IDs, mode)
			require.Equal(t, want, s.Oracle(t, reader.ID))
		}
		requireFeed(once, thrice)

		stranger.Must(setTopics, vars{"id": elsewhere, "topics": []string{cafe}})
		stranger.Must(setTopics, vars{"id": once, "topics": nil})
		requireFeed(elsewhere, thrice)

		s.Service().Must(apptest.RemoveQuery, vars{"target": vars{"topic": "cafe"}})
		assert.EqualValues(t, 1, reader.Must(`{ viewer { followeeCount(kind: TOPIC) } }`).Get("viewer.followeeCount").Int())
		requireFeed(thrice)
		assert.Equal(t, []string{pizza}, apptest.Strings(reader.Must(`query($id: ID!) { blog(id: $id) { topics { id } } }`, vars{"id": thrice}).Get("blog.topics.#.id")))
		assert.Zero(t, s.Count(t, `topic_posts WHERE topic_id = $1`, apptest.Number(cafe)))
		requireCheckPasses(t, s.Storage)
	}
}

func TestALateJobDoesNotEndALaterDeliveryFromTheSameTopic(t *testing.T) {
	t.Parallel()
	s := apptest.Start(t, "--no-workers", "--fanout=pull")
	reader, author, cafe := s.User("reader"), s.User("author"), s.Topic("cafe")
	reader.Act("follow", cafe)
	blog := publishAbout(author, cafe)
	first := s.TakeJobs()
	author.Must(setTopics, vars{"id": blog, "topics": nil})
	s.Warm(reader, nil)
	author.Must(setTopics, vars{"id": blog, "topics": []string{cafe}})

	s.RunJobs(first...)
	assert.Equal(t, 1, s.Count(t, `undelivered`))
	assert.Equal(t, []string{blog}, reader.Feed(nil).IDs)
}

func TestUpsertTopic(t *testing.T) {
	t.Parallel()
	s := apptest.Start(t, "--no-workers")
	service, user := s.Service(), s.User("user")
	const upsert = `mutation($in: TopicInput!) { upsertTopic(externalId: "shop-1", input: $in) { topic { externalId name description imageUrl metadata } } }`
	requireTopic := func(in vars, want string) {
		t.Helper()
		require.JSONEq(t, want, service.Must(upsert, vars{"in": in}).Get("upsertTopic.topic").Raw)
	}
	requireTopic(vars{"description": `it's "good" \`, "metadata": vars{"stars": 5}},
		`{"externalId": "shop-1", "name": "shop-1", "description": "it's \"good\" \\", "imageUrl": null, "metadata": {"stars": 5}}`)
	requireTopic(vars{"name": "Café", "description": nil},
		`{"externalId": "shop-1", "name": "Café", "description": null, "imageUrl": null, "metadata": {"stars": 5}}`)
	requireRefused(t, service.Do(upsert, vars{"in": vars{"imageUrl": "javascript:alert(1)"}}), "BAD_USER_INPUT", "imageUrl")
	requireRefused(t, user.Do(upsert, vars{"in": vars{}}), "FORBIDDEN", "")
	assert.Equal(t, "Café", s.Anonymous().Must(`{ topic(externalId: "shop-1") { name } }`).Get("topic.name").String())
	requireRefused(t, user.Do(`{ topic { name } }`), "BAD_USER_INPUT", "id")

	var topics []string
	for i := range 11 {
		topics = append(topics, s.Topic(fmt.Sprint("tag-", i)))
	}
	requireRefused(t, user.Do(blogAbout, vars{"topics": topics}), "BAD_USER_INPUT", "topicIds")
	requireRefused(t, user.Do(blogAbout, vars{"topics": []string{"topic_999"}}), "NOT_FOUND", "")
	requireRefused(t, user.Do(blogAbout, vars{"topics": []string{user.ID}}), "NOT_FOUND", "")
	requireRefused(t, user.Do(setTopics, vars{"id": user.Comment(user.Blog("text"), "text"), "topics": topics[:1]}), "BAD_USER_INPUT", "topicIds")
	assert.Equal(t, []string{topics[2], topics[0]},
		apptest.Strings(user.Must(blogAbout, vars{"topics": []string{topics[2], topics[0], topics[2]}}).Get("it.blog.topics.#.id")))
}

func TestABlogNeedsNoTitle(t *testing.T) {
	t.Parallel()
	user := apptest.Start(t, "--no-workers").User("user")
	const publish = `mutation($in: PublishBlogInput!) { publishBlog(input: $in) { blog { id title hasTitle } } }`
	for want, in := range map[string]vars{
		"First line":              {"content": " \u200b\r\n\n  First line \nsecond"},
		strings.Repeat("👩‍🍳", 80): {"content": strings.Repeat("👩‍🍳", 81), "title": nil},
		"Untitled":                {"content": "", "imageUrls": []string{"https://example.com/a.png"}},
	} {
		blog := user.Must(publish, vars{"in": in}).Get("publishBlog.blog")
		assert.Equal(t, want, blog.Get("title").String())
		assert.False(t, blog.Get("hasTitle").Bool())
	}
	requireRefused(t, user.Do(publish, vars{"in": vars{"content": " "}}), "BAD_USER_INPUT", "content")
	requireRefused(t, user.Do(publish, vars{"in": vars{"content": "text", "title": ""}}), "BAD_USER_INPUT", "title")

	const edit = `mutation($in: EditPostInput!) { editPost(input: $in) { changed post { ... on Blog { title hasTitle } } } }`
	id := user.Must(publish, vars{"in": vars{"content": "text"}}).Get("publishBlog.blog.id").String()
	requireRefused(t, user.Do(edit, vars{"in": vars{"id": id, "content": ""}}), "BAD_USER_INPUT", "content")
	for _, changed := range []string{"true", "false"} {
		assert.JSONEq(t, `{"changed": `+changed+`, "post": {"title": "Named", "hasTitle": true}}`,
			user.Must(edit, vars{"in": vars{"id": id, "title": "Named"}}).Get("editPost").Raw)
	}
}
