package e2e

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/feedline/feedline/internal/test/apptest"
)

// The model test checks what filters let pass. These check the rest.

const filteredPosts = `query($filter: PostFilter) { posts(filter: $filter) { nodes { id labels } } }`

func postsThatPass(c *apptest.Client, filter vars) []string {
	return apptest.Strings(c.Must(filteredPosts, vars{"filter": filter}).Get("posts.nodes.#.id"))
}

func TestLabelsAndFiltersAreExactAndRefuseBadInput(t *testing.T) {
	t.Parallel()
	s := apptest.Start(t, "--no-workers")
	author := s.User("author")
	awkward := []string{`{"a", b}`, "NULL", " run ", "日本", `back\slash`}
	post := author.Publish(vars{"labels": append(slices.Clone(awkward), "NULL")})
	assert.Equal(t, awkward, apptest.Strings(author.Must(filteredPosts).Get("posts.nodes.0.labels")))
	for _, label := range awkward {
		assert.Equal(t, []string{post}, postsThatPass(author, vars{"labels": []string{"other", label}}), label)
	}
	for _, filter := range []vars{
		{"labels": []string{"run", "null"}}, {"labels": []string{}}, {"from": []vars{}}, {"from": []vars{{"topic": "unknown"}, {"id": "rubbish"}, {"id": "user_999"}}},
		{"since": day(2), "until": day(1)},
	} {
		assert.Empty(t, postsThatPass(author, filter), filter)
		assert.Empty(t, author.Feed(vars{"includeOwn": true, "filter": filter}).IDs, filter)
	}
	assert.Equal(t, []string{post}, postsThatPass(author, vars{"withoutLabels": []string{}}))
	assert.JSONEq(t, `{"none": {"nodes": []}, "all": {"nodes": [{"id": "`+post+`"}]}}`,
		author.Must(`{ viewer { none: posts(filter: {labels: []}) { nodes { id } } all: posts(filter: {}) { nodes { id } } } }`).Get("viewer").Raw)

	author.Edit(post, vars{"content": "the labels stay"})
	assert.Len(t, postsThatPass(author, vars{"labels": awkward}), 1)
	author.Edit(post, vars{"labels": nil})
	assert.Equal(t, "[]", author.Must(filteredPosts).Get("posts.nodes.0.labels").Raw)

	for _, labels := range [][]string{{""}, {" "}, {strings.Repeat("é", 51)}, {"a\x00"}, strings.Split("abcdefghijklmnopqrstu", "")} {
		requireRefused(t, author.Do(apptest.PublishQuery, vars{"input": vars{"content": "text", "labels": labels}}), "BAD_USER_INPUT", "labels")
		requireRefused(t, author.Do(filteredPosts, vars{"filter": vars{"withoutLabels": labels}}), "BAD_USER_INPUT", "withoutLabels")
	}
	for _, from := range [][]vars{{{"id": post}}, {{}}, slices.Repeat([]vars{{"topic": "a"}}, 501)} {
		requireRefused(t, author.Do(filteredPosts, vars{"filter": vars{"from": from}}), "BAD_USER_INPUT", "from")
	}
	byExternalID := vars{"filter": vars{"from": []vars{{"user": "author"}}}}
	assert.Equal(t, author.Do(`{ lookup(references: [{user: "author"}]) { id } }`).Code(), author.Do(filteredPosts, byExternalID).Code())
	assert.Len(t, s.Service().Must(filteredPosts, byExternalID).Get("posts.nodes").Array(), 1)
	requireCheckPasses(t, s.Storage)
}

func TestAFilteredSubscriptionSendsWhatPassesEvenFromANewSource(t *testing.T) {
	t.Parallel()
	s := apptest.Start(t)
	reader, author := readerAndAuthor(s)
	s.Topic("old")
	publish := func(id, topic, label string) {
		syncAll(s, blogChange(id, "author", vars{"topicExternalIds": []string{topic}, "labels": []string{label}}))
	}
	cursor := reader.Feed(nil).StartCursor
	publish("missed and another label", "old", "ride")
	publish("missed", "old", "run")
	events := reader.Subscribe(`subscription($after: String) {
		feedEntryAdded(after: $after, filter: {labels: ["run"], from: [{topic: "old"}, {topic: "new"}]}) { edge { node { externalId } } } }`, vars{"after": cursor})
	next := func() string { return events.Next().Get("data.feedEntryAdded.edge.node.externalId").String() }
	require.Equal(t, "missed", next())

	author.Publish(vars{"labels": []string{"run"}})
	publish("another label", "old", "ride")
	publish("live", "new", "run")
	require.Equal(t, "live", next())
}

func TestFilteredPagesOfSiblingsShareTheirStatements(t *testing.T) {
	t.Parallel()
	s := apptest.Start(t, "--no-workers")
	topic := s.Topic("topic")
	for i := range 6 {
		s.User(fmt.Sprint(i)).Publish(vars{"labels": []string{"run"}, "topicIds": []string{topic}})
	}
	statements := func(first int) int {
		read := func() {
			found := s.Anonymous().Must(`query($first: Int) { posts(first: $first) { nodes { author {
				posts(filter: {labels: ["run"], from: [{topic: "topic"}]}) { nodes { id } } } } } }`, vars{"first": first})
			require.Len(t, found.Get("posts.nodes.#.author.posts.nodes.0.id").Array(), first)
		}
		read()
		return len(s.Statements(read))
	}
	assert.Equal(t, statements(1), statements(6))
}

func TestARareLabelIsFoundWithoutReadingTheOtherPosts(t *testing.T) {
	t.Parallel()
	s := apptest.Start(t, "--no-workers")
	reader, author := readerAndAuthor(s)
	topic := s.Topic("topic")
	rare := author.Publish(vars{"labels": []string{"rare"}, "topicIds": []string{topic}, "imageUrls": []string{"https://example.com/a.png"}})
	s.Exec(t, `INSERT INTO posts (kind, author_id, content, topic_ids) SELECT 'blog', $1, 'text', ARRAY[$2::bigint] FROM generate_series(1, 2000)`,
		apptest.Number(author.ID), apptest.Number(topic))
	s.Vacuum(t, "posts", "topic_posts")
	s.Warm(reader, nil)
	for _, filter := range []vars{{"labels": []string{"rare", "unused"}}, {"hasImages": true}} {
		read := func() {
			found := reader.Must(`query($filter: PostFilter, $user: ID, $topic: ID) { feed(filter: $filter) { nodes { id } } posts(filter: $filter) { nodes { id } }
				user(id: $user) { posts(filter: $filter) { nodes { id } } } topic(id: $topic) { posts(filter: $filter) { nodes { id } } } }`,
				vars{"filter": filter, "user": author.ID, "topic": topic})
			require.Equal(t, 4, strings.Count(found.Raw, `[{"id":"`+rare+`"}]`), found.Raw)
		}
		read()
		assert.Less(t, s.Buffers(t, read), 1000, filter)
	}
}

func TestAFilteredPageGoesOnPastTheInboxAndFollowsChangesThere(t *testing.T) {
	t.Parallel()
	s := apptest.Start(t, "--window=10")
	other := s.Start(t)
	reader, _ := readerAndAuthor(s)
	s.User("stranger")
	post := func(n int, author, label string) vars {
		return blogChange(fmt.Sprint(n), author, vars{"labels": []string{label}, "createdAt": apptest.DateTime(int64(1_700_000_000_000 - n*1000))})
	}
	var changes []vars
	for n := range 30 {
		changes = append(changes, post(10*n, "author", []string{"run", "ride", "ride", "ride"}[n%4]))
	}
	syncAll(s, append(changes, post(125, "reader", "run"), post(135, "stranger", "run"))...)
	firstRuns := func(first int, own bool) []string {
		return apptest.Strings(reader.Must(`query($first: Int, $own: Boolean) { feed(first: $first, includeOwn: $own, filter: {labels: ["run"]}) { nodes { externalId } } }`,
			vars{"first": first, "own": own}).Get("feed.nodes.#.externalId"))
	}
	s.Warm(reader, vars{"first": 4, "includeOwn": true, "filter": vars{"labels": []string{"run"}}})
	require.Equal(t, []string{"0", "40", "80", "120", "160"}, firstRuns(5, false))
	require.Equal(t, []string{"0", "40", "80", "120", "125"}, firstRuns(5, true))
	require.Equal(t, []string{"0", "40", "80", "120", "160", "200", "240", "280"}, firstRuns(20, false))

	syncAll(other, post(115, "author", "run"))
	require.Equal(t, []string{"0", "40", "80", "115", "120"}, firstRuns(5, false))
	syncAll(other, post(110, "author", "run"), post(120, "author", "ride"))
	require.Equal(t, []string{"0", "40", "80", "110", "115", "160"}, firstRuns(6, false))
	syncAll(other, relationChange("FOLLOW", "reader", vars{"user": "stranger"}, true))
	require.Equal(t, []string{"0", "40", "80", "110", "115", "135"}, firstRuns(6, false))
}
