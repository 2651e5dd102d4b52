package e2e

import (
	"fmt"
	"io"
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/feedline/feedline/internal/test/apptest"
)

// A lock on the search's table makes the field as slow as the test needs, and no time-out ends the wait.
func TestLimitsLeaveConnectionsForStrangers(t *testing.T) {
	t.Parallel()
	s := apptest.Start(t, append([]string{"--no-workers"}, faultNoTimeouts...)...)
	author, stranger := s.User("author"), s.User("stranger")
	stranger.Act("follow", author.ID)
	var searches string
	for i := range 20 {
		searches += fmt.Sprintf(`s%d: searchUsers(text: "name%d") { __typename } `, i, i)
	}

	release := faultHold(t, s.Storage, `LOCK TABLE search_entries`)
	searched := faultSend(s.Anonymous(), `{`+searches+`}`, nil)
	faultAwaitBlocked(t, s.Storage, 3)
	for range 3 {
		post := author.Blog("meanwhile")
		require.Equal(t, post, stranger.Feed(nil).IDs[0])
	}
	assert.Equal(t, 3, s.Count(t, faultBlockedSessions), "a third of the pool's ten connections")

	release()
	reply := <-searched
	assert.Empty(t, reply.Code())
	assert.Len(t, reply.Get("data").Map(), 20)
}

func TestLimitsOnLoadedPosts(t *testing.T) {
	t.Parallel()
	s := apptest.Start(t, "--no-workers", "--request-timeout=1m")
	ada := s.User("ada")
	long, url := strings.Repeat("😀", 50_000), "https://example.com/"+strings.Repeat("x", 8_000)
	publishInputs(ada, 15, apptest.Vars{"title": "t", "content": long})
	publishInputs(ada, 1, apptest.Vars{"title": "t", "content": "short", "imageUrls": []string{url}})
	publishInputs(ada, 1, apptest.Vars{"title": "t", "content": "short"})

	for name, server := range map[string]*apptest.Server{"with a cache": s, "without": s.Start(t, "--no-workers", "--cache-mb=0")} {
		posts := server.Anonymous().Must(`{ posts(first: 3) { nodes { ... on Blog { content imageUrls } } } }`).Get("posts.nodes")
		assert.Equal(t, []string{"short", "short", long}, apptest.Strings(posts.Get("#.content")), name)
		assert.Equal(t, url, posts.Get("1.imageUrls.0").String(), name)
	}

	// Each alias loads 3 MB. Sixty of them are more than the budget, which one request may overdraw.
	assert.Len(t, ada.Must(`{`+aliasedFields(60, `posts { nodes { id } }`)+`}`).Map(), 60)
	reply := ada.Do(`{` + aliasedFields(100, `posts { nodes { id } }`) + `}`)
	assert.Equal(t, "TOO_COMPLEX", reply.Code())
	assert.Contains(t, reply.Get("errors.0.message").String(), "MiB of posts")
	assert.Zero(t, s.Metric("feedline_loaded_post_bytes"))
}

func TestLimitsLetAServiceSendALargeBody(t *testing.T) {
	t.Parallel()
	s := apptest.Start(t, "--no-workers", "--request-timeout=1m")
	const posts, metadata = 12, `{"z":1,"a":0.10}`
	content := strings.Repeat("😀", 50_000)
	var declared, fields, variables []string
	for i := range posts {
		declared = append(declared, fmt.Sprintf(`$p%d: UpsertPostInput!`, i))
		fields = append(fields, fmt.Sprintf(`p%d: upsertPost(input: $p%d) { changed }`, i, i))
		variables = append(variables, fmt.Sprintf(`"p%d": {"kind": "BLOG", "externalId": "%d", "authorExternalId": "ada", "content": "%s", "metadata": %s}`, i, i, content, metadata))
	}
	body := fmt.Sprintf(`{"query": "mutation(%s) {%s}", "variables": {%s}}`, strings.Join(declared, " "), strings.Join(fields, " "), strings.Join(variables, ","))

	for _, length := range []int64{int64(len(body)), -1} { // With -1 the body is sent in chunks.
		request, err := http.NewRequestWithContext(t.Context(), http.MethodPost, s.URL+"/graphql", strings.NewReader(body))
		require.NoError(t, err)
		request.ContentLength = length
		request.Header = http.Header{"Content-Type": {"application/json"}, "Authorization": {"Bearer " + s.Service().Token}}
		response, err := s.HTTP.Do(request)
		require.NoError(t, err)
		reply, err := io.ReadAll(response.Body)
		require.NoError(t, err)
		require.NoError(t, response.Body.Close())
		assert.Equal(t, posts, strings.Count(string(reply), `"changed"`), "%s", reply)
	}
	assert.Equal(t, posts, s.Count(t, `posts WHERE content = $1 AND metadata::text = $2`, content, metadata))

	justTooLarge := wireQuery(t, `{ __typename }`) + strings.Repeat(" ", 1<<20)
	assert.Equal(t, "UNAUTHENTICATED", wirePost(t, s.WithToken("expired"), justTooLarge).Code(), "so that a backend renews its token")
}
