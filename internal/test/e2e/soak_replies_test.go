//go:build soak

package e2e

import (
	"fmt"
	"io"
	"net/http"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/feedline/feedline/internal/test/apptest"
)

// watchMemory samples the resident memory of a process until the function that it returns, which
// gives the peak in MB.
func watchMemory(t *testing.T, p *apptest.Process) (peak func() float64) {
	var most float64
	stop := make(chan struct{})
	var sampling sync.WaitGroup
	sampling.Go(func() {
		for stopped := false; !stopped; {
			select {
			case <-stop:
				stopped = true
			case <-time.After(50 * time.Millisecond):
			}
			most = max(most, p.Metric("process_resident_memory_bytes")/1e6)
		}
	})
	peak = sync.OnceValue(func() float64 {
		close(stop)
		sampling.Wait()
		t.Logf("the server took %.0f MB at most", most)
		assert.Positive(t, most)
		return most
	})
	t.Cleanup(func() { peak() })
	return peak
}

func TestSoakLargeReplies(t *testing.T) {
	t.Parallel()
	const clients, page = 60, `{ posts(first: 100) { nodes { content } } }`
	start := func(t *testing.T, content string) (*apptest.Process, *apptest.Client, apptest.Vars) {
		server := apptest.NewStorage(t).Spawn(t, "serve")
		ada, input := server.User("ada"), apptest.Vars{"title": "t", "content": content}
		publishInputs(ada, 100, input)
		server.AwaitJobs(t)
		return server, ada, input
	}
	long := strings.Repeat("😀", 40_000) // 16 MB a page

	t.Run("that nobody reads", func(t *testing.T) {
		server, ada, _ := start(t, long)
		peak := watchMemory(t, server)
		var asking sync.WaitGroup
		for i := range clients {
			asking.Go(func() { askWithoutReading(t, ada, i, page) })
		}
		ada.Must(`{ posts { nodes { id } } }`)
		asking.Wait()
		assert.Len(t, ada.Must(page).Get("posts.nodes").Array(), 100)
		assert.Less(t, peak(), 768.0)
	})

	t.Run("that all differ", func(t *testing.T) {
		server := apptest.NewStorage(t).Spawn(t, "serve", "--request-timeout=2m", "--sql-timeout=2m")
		publishInputs(server.User("first"), 1, apptest.Vars{"title": "t", "content": long})
		var authors []*apptest.Client
		for i := range clients {
			authors = append(authors, server.User(fmt.Sprint("author ", i)))
		}
		server.Exec(t, `INSERT INTO posts (kind, author_id, title, content)
			SELECT p.kind, u.id, p.title, p.content FROM posts p, users u, generate_series(1, 100) WHERE u.id <> p.author_id`)
		peak := watchMemory(t, server)
		var reading sync.WaitGroup
		for _, author := range authors {
			reading.Go(func() {
				response := wireOpen(t, author, http.MethodPost, "/graphql", wireQuery(t, `{ viewer `+page+` }`))
				defer response.Body.Close()
				size, err := io.Copy(io.Discard, response.Body)
				assert.NoError(t, err)
				assert.Greater(t, size, int64(100*len(long)), "every client gets its whole page")
			})
		}
		reading.Wait()
		assert.Less(t, peak(), 1024.0)
	})

	t.Run("as events of subscriptions that stay open", func(t *testing.T) {
		server, ada, input := start(t, long)
		peak := watchMemory(t, server)
		var reading sync.WaitGroup
		for range clients {
			events := wireSSE(t, ada, `subscription { feedEntryAdded(includeOwn: true) { edge { node {`+aliasedFields(100, "content")+`} } } }`)
			reading.Go(func() { events.next() })
		}
		publishInputs(ada, 1, input)
		reading.Wait()
		assert.Less(t, peak(), 768.0)
	})

	t.Run("past the cap once escaped", func(t *testing.T) {
		server, ada, _ := start(t, "a"+strings.Repeat("\x01", 49_999))
		peak := watchMemory(t, server)
		assert.Equal(t, "TOO_COMPLEX", ada.Do(`{ posts(first: 100) { nodes {`+aliasedFields(13, "content")+`} } }`).Code())
		assert.Less(t, peak(), 512.0)
	})
}
