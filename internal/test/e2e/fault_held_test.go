package e2e

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/feedline/feedline/internal/test/apptest"
)

// With these, a request that waited for a time-out would outlast the client's patience.
var faultNoTimeouts = []string{"--sql-timeout=1h", "--request-timeout=1h"}

func TestFaultHeldRows(t *testing.T) {
	t.Parallel()
	faultHeldRows(t, 12)
}

// faultHeldRows has some clients write to rows that an open transaction holds.
func faultHeldRows(t *testing.T, clients int) {
	s := apptest.Start(t, faultNoTimeouts...)
	star, stranger, reader := s.User("star"), s.User("stranger"), s.User("reader")
	reader.Act("follow", stranger.ID)
	post := star.Blog("held")
	var fans []*apptest.Client
	for i := range clients {
		fans = append(fans, s.User(fmt.Sprint("fan ", i)))
	}

	for _, held := range []struct {
		rows, query string
		vars        apptest.Vars
		written     string
	}{
		{`users WHERE external_id = 'star'`, apptest.ActQuery("follow"), apptest.Vars{"id": star.ID}, `follows WHERE follower_id > $1`},
		{`posts WHERE title = 'held'`, apptest.ActQuery("like"), apptest.Vars{"id": post}, `likes WHERE user_id > $1`},
		{`users WHERE external_id LIKE 'fan %'`, apptest.BlogQuery, apptest.Vars{"text": "mine"}, `posts WHERE author_id > $1`},
	} {
		s.AwaitJobs(t)
		waits := func() float64 { return s.Metric("feedline_handled_errors_total", "wait for a lock") }
		before := waits()
		release := faultHold(t, s.Storage, `SELECT FROM `+held.rows+` FOR UPDATE`)
		var replies []<-chan apptest.Reply
		for _, fan := range fans {
			replies = append(replies, faultSend(fan, held.query, held.vars))
		}
		stranger.Blog("while they arrive")
		apptest.Eventually(t, "every write waits", func() bool { return waits() >= before+float64(clients) })
		for range 5 {
			assert.LessOrEqual(t, s.Count(t, faultBlockedSessions), 4, "connections that wait for %s", held.rows)
			published := stranger.Blog("meanwhile")
			s.AwaitJobs(t)
			require.Equal(t, published, reader.Feed(nil).IDs[0])
		}

		release()
		for _, reply := range replies {
			got := <-reply
			require.True(t, got.Get("data").IsObject() && got.Code() == "", got.Raw)
		}
		assert.Equal(t, clients, s.Count(t, held.written, apptest.Number(reader.ID)))
	}
	s.AwaitJobs(t)
	operateRequireCheck(t, s.Storage)
}

func TestFaultHeldRowDoesNotOccupyTheWorkers(t *testing.T) {
	t.Parallel()
	s := apptest.Start(t, faultNoTimeouts...)
	star, stranger := s.User("star"), s.User("stranger")
	post := star.Blog("liked")
	release := faultHold(t, s.Storage, `SELECT FROM users WHERE id = $1 FOR UPDATE`, apptest.Number(star.ID))
	const likes = 60 // more than there are workers; the job of each needs the star's row
	for i := range likes {
		s.User(fmt.Sprint("fan ", i)).Act("like", post)
	}

	stranger.Blog("meanwhile")
	apptest.Eventually(t, "the stranger's post is delivered", func() bool { return s.Count(t, "undelivered") == 0 })
	assert.Zero(t, s.Count(t, `river_job WHERE errors::text LIKE '%deadline%'`), "no job had to time out first")
	release()
	s.AwaitJobs(t)
	assert.Equal(t, likes, s.Count(t, "notification_acts"))
}

func TestFaultHeldRowOutlastsTheTimeout(t *testing.T) {
	t.Parallel()
	s := apptest.Start(t, "--sql-timeout=3s")
	author := s.User("author")
	faultHold(t, s.Storage, `SELECT FROM users FOR UPDATE`)
	reply := author.Do(apptest.BlogQuery, apptest.Vars{"text": "refused"})
	assert.Equal(t, "UNAVAILABLE", reply.Code())
	assert.Contains(t, reply.Raw, "another transaction holds")
	assert.Zero(t, s.Count(t, "posts"))
}

func TestFaultBothPoolsFull(t *testing.T) {
	t.Parallel()
	storage := apptest.NewStorage(t)
	storage.DatabaseURL += "&pool_max_conns=2"
	s := storage.Start(t, append(faultNoTimeouts, "--no-workers")...)
	for range 2 {
		conn, err := s.App.Store.DB().Pool().Acquire(t.Context())
		require.NoError(t, err)
		defer conn.Release()
	}
	defer faultHold(t, storage, `LOCK TABLE posts`)()
	for range 4 {
		faultSend(s.Anonymous(), `{ posts { nodes { id } } }`, nil)
	}
	faultAwaitBlocked(t, storage, 2)

	operateRequireHealth(t, s.Endpoint, "/readyz", 200, `{"status":"ok","postgres":"up","redis":"up"}`)
	require.NoError(t, s.App.Store.SyncChanges(t.Context()))
	require.NoError(t, s.App.Redis.Verify(t.Context()))
}
