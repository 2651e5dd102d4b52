package e2e

import (
	"crypto/sha256"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/feedline/feedline/internal/test/apptest"
)

func TestHTTPRequests(t *testing.T) {
	t.Parallel()
	s := apptest.Start(t)
	ada := s.User("ada")
	get := func(t *testing.T, params url.Values) wireReply {
		return wireSend(t, ada, http.MethodGet, "/graphql?"+params.Encode(), "")
	}

	t.Run("status follows the media type", func(t *testing.T) {
		for body, code := range map[string]string{
			`{"query": "{"}`:        "GRAPHQL_PARSE_FAILED",
			`{"query": "{ nope }"}`: "GRAPHQL_VALIDATION_FAILED",
			`{"query": "{ __typename }", "operationName": "Other"}`:       "GRAPHQL_VALIDATION_FAILED",
			`{"query": "query($id: ID!) { node(id: $id) { id } }"}`:       "BAD_USER_INPUT",
			`{"query": "subscription { feedEntryAdded { __typename } }"}`: "BAD_USER_INPUT",
		} {
			for media, status := range map[string]int{"application/json": http.StatusOK, graphqlResponse: http.StatusBadRequest} {
				reply := wirePost(t, ada, body, "Accept", media)
				assert.Equal(t, status, reply.status, body)
				assert.Equal(t, media+"; charset=utf-8", reply.header.Get("Content-Type"))
				assert.Equal(t, code, reply.Code(), body)
				assert.False(t, reply.Get("data").Exists(), body)
			}
		}
		reply := wirePost(t, s.Anonymous(), wireQuery(t, `{ feed { offset } posts { __typename } }`), "Accept", graphqlResponse)
		assert.Equal(t, http.StatusOK, reply.status)
		assert.JSONEq(t, `{"feed": null, "posts": {"__typename": "PostConnection"}}`, reply.Get("data").Raw)
		assert.JSONEq(t, `["feed"]`, reply.Get("errors.0.path").Raw)
		assert.Equal(t, "UNAUTHENTICATED", reply.Code())
	})

	t.Run("malformed requests", func(t *testing.T) {
		const name = `{"query": "mutation($n: String) { updateProfile(input: {name: $n}) { user { name } } }", "variables": {"n": "%s"}}`
		for _, body := range []string{
			``, `null`, `{`, `{}`, `[]`, `[1]`, `{"query": 1}`, `{"query": "{ __typename }"} trailing`,
			`{"query": "{ __typename }"} {}`, `{"query": "{ __typename }"}}`,
			`{"query": "{ __typename }", "variables": []}`, `{"query": "{ __typename }", "extensions": "x"}`,
			fmt.Sprintf(name, "caf\xe9"), fmt.Sprintf(name, `cut \ud83d`), fmt.Sprintf(name, `\ude00\ud83d`),
		} {
			reply := wirePost(t, ada, body)
			assert.Equal(t, http.StatusBadRequest, reply.status, body)
			assert.Equal(t, "BAD_USER_INPUT", reply.Code(), body)
		}
		assert.Equal(t, "😀 \\ud83d \uFFFD", wirePost(t, ada, fmt.Sprintf(name, `\ud83d\ude00 \\ud83d \ufffd`)).Get("data.updateProfile.user.name").String())

		body := wireQuery(t, `{ __typename }`)
		assert.Equal(t, http.StatusUnsupportedMediaType, wirePost(t, ada, body, "Content-Type", "text/plain").status)
		assert.Equal(t, http.StatusUnsupportedMediaType, wirePost(t, ada, body, "Content-Type", "application/json; charset=latin1").status)
		assert.Equal(t, http.StatusOK, wirePost(t, ada, body, "Content-Type", "Application/JSON; charset=UTF-8").status)
		assert.Equal(t, http.StatusNotAcceptable, wirePost(t, ada, body, "Accept", "text/xml").status)
		assert.Equal(t, http.StatusMethodNotAllowed, wireSend(t, ada, http.MethodPut, "/graphql", body).status)
	})

	t.Run("repeated variables store the JSON value that was checked", func(t *testing.T) {
		const publish = `mutation($m: JSON = [1]) { publishBlog(input: {content: \"text\", metadata: $m}) { blog { metadata } } }`
		for _, again := range []string{"variables", "Variables"} {
			reply := wirePost(t, ada, `{"query": "`+publish+`", "variables": {"m": {"b": 1, "a": 2}}, "`+again+`": {}}`)
			assert.Equal(t, `{"b":1,"a":2}`, reply.Get("data.publishBlog.blog.metadata").Raw, reply.Raw)
		}
	})

	t.Run("GET runs queries only", func(t *testing.T) {
		reply := get(t, url.Values{"query": {`query($id: ID!) { node(id: $id) { id } }`}, "variables": {wireJSON(t, apptest.Vars{"id": ada.ID})}})
		assert.Equal(t, ada.ID, reply.Get("data.node.id").String())
		assert.Equal(t, "no-store", reply.header.Get("Cache-Control"))

		both := `query Read { viewer { bio } } mutation Write { updateProfile(input: {bio: "changed"}) { __typename } }`
		reply = get(t, url.Values{"query": {both}, "operationName": {"Write"}})
		assert.Equal(t, http.StatusMethodNotAllowed, reply.status)
		assert.Contains(t, reply.header.Get("Allow"), "POST")
		assert.JSONEq(t, `{"data": {"viewer": {"bio": null}}}`, get(t, url.Values{"query": {both}, "operationName": {"Read"}}).Raw)
	})

	t.Run("persisted queries", func(t *testing.T) {
		const query = `query Persisted { viewer { id } }`
		extensions := fmt.Sprintf(`{"persistedQuery": {"version": 1, "sha256Hash": "%x"}}`, sha256.Sum256([]byte(query)))
		byHash := url.Values{"extensions": {extensions}}

		assert.Equal(t, "BAD_USER_INPUT", get(t, url.Values{"extensions": {extensions}, "query": {`{ __typename }`}}).Code())
		reply := get(t, byHash)
		assert.Equal(t, "PERSISTED_QUERY_NOT_FOUND", reply.Code())
		assert.Equal(t, "PersistedQueryNotFound", reply.Get("errors.0.message").String())

		assert.Empty(t, wirePost(t, s.Anonymous(), fmt.Sprintf(`{"query": %q, "extensions": %s}`, query, extensions)).Code())
		assert.Equal(t, ada.ID, get(t, byHash).Get("data.viewer.id").String(), "the query is kept, and not its reply")
		assert.Empty(t, get(t, url.Values{"extensions": {strings.Replace(extensions, `"version": 1`, `"version": 1.0`, 1)}}).Code())
	})

	t.Run("a batch runs in order", func(t *testing.T) {
		reply := wirePost(t, s.User("batcher"), `[
			{"query": "mutation { updateProfile(input: {bio: \"first\"}) { __typename } }"},
			{"query": "{ nope }"},
			{"query": "{ viewer { bio } }"}]`)
		assert.Equal(t, http.StatusOK, reply.status)
		require.Len(t, reply.Array(), 3)
		assert.Equal(t, "GRAPHQL_VALIDATION_FAILED", reply.Get("1.errors.0.extensions.code").String())
		assert.Equal(t, "first", reply.Get("2.data.viewer.bio").String())
	})

	t.Run("a refused value names its argument", func(t *testing.T) {
		for field, reply := range map[string]apptest.Reply{
			"minTime":  ada.Do(`{ feed(cursor: {minTime: "soon"}) { offset } }`),
			"upTo":     ada.Do(`mutation($t: DateTime) { markNotificationsRead(upTo: $t) { __typename } }`, apptest.Vars{"t": "today"}),
			"metadata": ada.Do(`mutation { askQuestion(input: {title: "t", metadata: 7}) { __typename } }`),
			"kinds":    ada.Do(apptest.FeedQuery, apptest.Vars{"kinds": []string{"blog"}}),
			"first":    ada.Do(`{ feed(first: 1000000) { nodes { id } } }`),
		} {
			assert.Equal(t, "BAD_USER_INPUT", reply.Code(), reply.Raw)
			assert.Equal(t, field, reply.Field(), reply.Raw)
			assert.LessOrEqual(t, len(reply.Get("errors.0.path").Array()), 1, "a path leads into the reply, not into arguments")
		}
	})

	t.Run("numbers in variables keep their digits", func(t *testing.T) {
		const metadata = `{"big":123456789012345678901234567890,"exact":0.10,"far":1e999}`
		reply := wirePost(t, ada, `{"query": "mutation($m: JSON) { askQuestion(input: {title: \"t\", metadata: $m}) { question { metadata } } }",
			"variables": {"m": `+metadata+`}}`)
		assert.Equal(t, metadata, reply.Get("data.askQuestion.question.metadata").Raw)
	})

	t.Run("deferred fields come in the one reply", func(t *testing.T) {
		assert.True(t, ada.Must(`{ viewer { ... @defer { followers { totalCount } } } }`).Get("viewer.followers.totalCount").Exists())
	})
}

func TestRepliesOfAnySizeArriveWholeOnOneConnection(t *testing.T) {
	t.Parallel()
	client := apptest.Start(t, "--no-workers").User("ada")
	for size := 1000; size < 40_000; size += size / 30 {
		text := strings.Repeat("a", size)
		blog := client.Must(`mutation($text: String!) { publishBlog(input: {content: $text}) { blog { content again: content } } }`, vars{"text": text})
		require.Equal(t, `{"content":"`+text+`","again":"`+text+`"}`, blog.Get("publishBlog.blog").Raw)
	}
}
