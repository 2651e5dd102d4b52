package e2e

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/feedline/feedline/internal/test/apptest"
)

func publishInputs(c *apptest.Client, n int, input apptest.Vars) {
	for range n {
		c.Must(`mutation($input: PublishBlogInput!) { publishBlog(input: $input) { __typename } }`, apptest.Vars{"input": input})
	}
}

// askWithoutReading sends a query over one of the three transports, and never reads the reply's body.
func askWithoutReading(t *testing.T, c *apptest.Client, transport int, query string) {
	if transport%3 == 2 {
		wireConnect(t, c).subscribe("1", query)
		return
	}
	accept := []string{"application/json", "text/event-stream"}[transport%3]
	response := wireOpen(t, c, http.MethodPost, "/graphql", wireQuery(t, query), "Accept", accept)
	t.Cleanup(func() { response.Body.Close() })
}

func TestLimitsOnTextCountEveryKindAfterEscaping(t *testing.T) {
	t.Parallel()
	ada := apptest.Start(t, "--no-workers").User("ada")
	const metadata = `{"z":"%s","a":0.10}`
	long := strings.Repeat("x", 8_000)
	url := "https://example.com/" + long
	ada.Must(`mutation($u: String) { updateProfile(input: {avatarUrl: $u}) { __typename } }`, apptest.Vars{"u": url})
	content := "a" + strings.Repeat("\x01", 2_000)
	for range 100 {
		ada.Must(fmt.Sprintf(`mutation($c: String!, $u: String!) { publishBlog(input: {title: "t", content: $c, imageUrls: [$u], metadata: {z: %q, a: 0.10}}) { __typename } }`, long),
			apptest.Vars{"c": content, "u": url})
	}

	for name, fields := range map[string]string{
		"String":          aliasedFields(60, "content"),
		"computed String": aliasedFields(60, "excerpt(length: 50000)"),
		"list":            aliasedFields(100, "imageUrls"),
		"JSON":            aliasedFields(100, "metadata"),
		"nullable String": "author {" + aliasedFields(100, "avatarUrl") + "}",
	} {
		reply := ada.Do(`{ posts(first: 100) { nodes { ... on Blog {` + fields + `} } } }`)
		assert.Contains(t, reply.Get("errors.0.message").String(), "MiB of text", name)
		assert.Equal(t, "TOO_COMPLEX", reply.Code(), name)
	}

	posts := ada.Must(`{ posts(first: 100) { nodes { ... on Blog { content imageUrls metadata author { bio avatarUrl } } } } }`).Get("posts.nodes").Array()
	require.Len(t, posts, 100)
	assert.Equal(t, content, posts[0].Get("content").String())
	assert.Equal(t, fmt.Sprintf(metadata, long), posts[0].Get("metadata").Raw)
	for _, post := range posts {
		require.Equal(t, posts[0].Raw, post.Raw, "text is the same in a large reply")
	}
}

func TestLimitsOnRepliesInFlight(t *testing.T) {
	t.Parallel()
	s := apptest.Start(t, "--request-timeout=1m")
	ada := s.User("ada")
	input := apptest.Vars{"title": "t", "content": strings.Repeat("😀", 50_000)}
	publishInputs(ada, 3, input)
	query := `{ posts { nodes {` + aliasedFields(80, "content") + `} } }` // 48 MB, so two fit
	held := func() float64 { return s.Metric("feedline_reply_bytes") }

	for transport, name := range []string{"HTTP", "an event stream", "a websocket"} {
		t.Run("clients that do not read lose their room on "+name, func(t *testing.T) {
			askWithoutReading(t, ada, transport, query)
			askWithoutReading(t, ada, transport, query)
			apptest.Eventually(t, "both hold their room", func() bool { return held() > 96e6 })
			assert.Len(t, ada.Must(query).Get("posts.nodes").Array(), 3)
			apptest.Eventually(t, "one was dropped", func() bool { return held() < 96e6 })
		})
		apptest.Eventually(t, "every share is released", func() bool { return held() == 0 })
	}

	t.Run("large events arrive whole", func(t *testing.T) {
		s.AwaitJobs(t)
		events, socket := wireSSE(t, ada, ownPostsSubscription), wireConnect(t, ada)
		socket.conn.SetReadLimit(-1)
		socket.subscribe("1", ownPostsSubscription)
		awaitOpenSubscriptions(t, s, 2)
		for _, content := range []any{input["content"], input["content"], "short"} {
			publishInputs(ada, 1, apptest.Vars{"title": "t", "content": content})
			_, event := events.next()
			assert.Equal(t, content, event.Get("data.feedEntryAdded.edge.node.content").String())
			assert.Equal(t, event.Raw, socket.expect("next").Get("payload").Raw)
		}
		apptest.Eventually(t, "an open subscription holds no share", func() bool { return held() == 0 })
	})
}
