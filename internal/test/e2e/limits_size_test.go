package e2e

import (
	"fmt"
	"io"
	"net/http"
	"strings"
	"testing"

	"github.com/99designs/gqlgen/graphql/introspection"
	"github.com/coder/websocket"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/feedline/feedline/internal/test/apptest"
)

const fullestScreen = `
	query($first: Int) { feed(first: $first) { minTime offset pageInfo { hasNextPage endCursor } edges { cursor node { ...Card } } nodes { ...Card } } }
	fragment Person on User { __typename id handle name avatarUrl followerCount viewerIsFollowing }
	fragment Basics on Post { __typename id content excerpt createdAt editedAt likeCount viewerHasLiked author { ...Person } }
	fragment Thread on Commentable { commentCount comments(first: 3) { pageInfo { hasNextPage } nodes { ...Basics } } }
	fragment Card on Post {
		...Basics
		... on Blog { title imageUrls ...Thread }
		... on Question { title followerCount viewerIsFollowing ...Thread }
		... on Comment { subject { id ... on Blog { title author { ...Person } } ... on Question { title author { ...Person } } } }
	}`

func nestedFollowers(levels int, first string) string {
	return "{ viewer {" + strings.Repeat("followers(first: "+first+") { nodes {", levels) + "id" + strings.Repeat("}}", levels) + "}}"
}

// aliasedFields repeats a field under n names.
func aliasedFields(n int, field string) string {
	var b strings.Builder
	for i := range n {
		fmt.Fprintf(&b, "a%d: %s ", i, field)
	}
	return b.String()
}

func TestLimitsOnSize(t *testing.T) {
	t.Parallel()
	s := apptest.Start(t, "--no-workers")
	ada := s.User("ada")

	t.Run("real screens pass", func(t *testing.T) {
		ada.Must(fullestScreen, apptest.Vars{"first": 100})
		ada.Must(nestedFollowers(2, "100"))
		ada.Must(nestedFollowers(5, "2"))
		assert.NotEmpty(t, s.Anonymous().Must(introspection.Query).Get("__schema.types").Array())
	})

	t.Run("on every transport", func(t *testing.T) {
		doubling := "{ ...F0 } fragment F40 on Query { __typename }"
		for i := range 40 {
			doubling += fmt.Sprintf(" fragment F%d on Query { ...F%[2]d ...F%[2]d }", i, i+1)
		}
		socket := wireConnect(t, ada)
		for name, query := range map[string]string{
			"cost":               nestedFollowers(5, "100"),
			"cost of a variable": "query($n: Int = 100)" + nestedFollowers(3, "$n"),
			"depth":              nestedFollowers(7, "1"),
			"aliases":            "{" + aliasedFields(101, "__typename") + "}",
			"doubling fragments": doubling,
			"subscription":       "subscription { notificationReceived " + nestedFollowers(3, "100") + "}",
		} {
			_, event := wireSSE(t, ada, query).next()
			assert.Equal(t, "TOO_COMPLEX", event.Code(), name)
			socket.subscribe("1", query)
			assert.Equal(t, "TOO_COMPLEX", socket.errorCode(), name)
			if name != "subscription" {
				assert.Equal(t, "TOO_COMPLEX", ada.Do(query).Code(), name)
			}
		}
	})

	t.Run("a cached query is priced again", func(t *testing.T) {
		query := "query($n: Int)" + nestedFollowers(3, "$n")
		ada.Must(query, apptest.Vars{"n": 1})
		assert.Equal(t, "TOO_COMPLEX", ada.Do(query, apptest.Vars{"n": 100}).Code())
	})

	t.Run("batches", func(t *testing.T) {
		batch := func(n int, query string) string {
			write := wireQuery(t, `mutation { updateProfile(input: {bio: "ran"}) { __typename } }`)
			return "[" + write + strings.Repeat(","+wireQuery(t, query), n-1) + "]"
		}
		reply := wirePost(t, ada, batch(11, `{ __typename }`))
		assert.Equal(t, http.StatusBadRequest, reply.status)
		assert.Equal(t, "TOO_COMPLEX", reply.Code())
		reply = wirePost(t, ada, batch(4, nestedFollowers(2, "100")))
		assert.Equal(t, []string{"TOO_COMPLEX", "TOO_COMPLEX", "TOO_COMPLEX", "TOO_COMPLEX"}, apptest.Strings(reply.Get("#.errors.0.extensions.code")))
		assert.Empty(t, ada.Must(`{ viewer { bio } }`).Get("viewer.bio").String(), "nothing of a refused batch runs")
		assert.Len(t, wirePost(t, ada, batch(10, `{ __typename }`)).Get("#.data").Array(), 10)
	})

	t.Run("body", func(t *testing.T) {
		body := wireQuery(t, `{ __typename }`)
		body += strings.Repeat(" ", 1<<20-len(body))
		assert.Equal(t, "Query", wirePost(t, ada, body).Get("data.__typename").String())
		reply := wirePost(t, ada, body+" ")
		assert.Equal(t, http.StatusRequestEntityTooLarge, reply.status)
		assert.Equal(t, "TOO_COMPLEX", reply.Code())

		chunked, err := ada.HTTP.Post(s.URL+"/graphql", "application/json", io.MultiReader(strings.NewReader(body+" ")))
		require.NoError(t, err)
		defer chunked.Body.Close()
		assert.Equal(t, http.StatusRequestEntityTooLarge, chunked.StatusCode)

		socket := wireConnect(t, ada)
		socket.write(`{"type": "subscribe", "id": "1", "payload": ` + body + `}`)
		assert.Equal(t, websocket.StatusMessageTooBig, socket.closeCode())
	})

	t.Run("text of a reply", func(t *testing.T) {
		for range 5 {
			ada.Must(`mutation($c: String!) { askQuestion(input: {title: "t", content: $c}) { __typename } }`, apptest.Vars{"c": strings.Repeat("😀", 50_000)})
		}
		ada.Must(`{ posts { nodes { content } } }`)
		assert.Equal(t, "TOO_COMPLEX", ada.Do(`{ posts { nodes {`+aliasedFields(100, "content")+`} } }`).Code())
	})
}

func TestLimitsOnSubscriptions(t *testing.T) {
	t.Parallel()
	s := apptest.Start(t, "--no-workers", "--max-subscriptions=2")
	ada := s.User("ada")
	wireSSE(t, ada, ownPostsSubscription)
	socket := wireConnect(t, ada)
	socket.subscribe("1", ownPostsSubscription)
	awaitOpenSubscriptions(t, s, 2)

	socket.subscribe("2", ownPostsSubscription)
	assert.Equal(t, "RATE_LIMITED", socket.errorCode())
	_, refusal := wireSSE(t, ada, ownPostsSubscription).next()
	assert.Equal(t, "RATE_LIMITED", refusal.Code())
	wireSSE(t, s.User("bob"), ownPostsSubscription)
	awaitOpenSubscriptions(t, s, 3)

	socket.write(`{"type": "complete", "id": "1"}`)
	awaitOpenSubscriptions(t, s, 2)
	socket.subscribe("2", ownPostsSubscription)
	awaitOpenSubscriptions(t, s, 3)

	wireConnect(t, ada)
	third, err := wireDial(t, s.Endpoint, websocket.DialOptions{HTTPHeader: http.Header{"Authorization": {"Bearer " + ada.Token}}})
	require.NoError(t, err)
	third.write(`{"type": "connection_init"}`)
	assert.Equal(t, websocket.StatusTryAgainLater, third.closeCode())
}
