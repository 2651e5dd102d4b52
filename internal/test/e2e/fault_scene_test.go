package e2e

import (
	"bufio"
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/feedline/feedline/internal/test/apptest"
)

// faultRecovery is how long after a fault of Redis an answer may still be wrong.
const faultRecovery = 5 * time.Second

// faultMeter is a server, in this process or another.
type faultMeter interface {
	Metric(name string, labels ...string) float64
}

// faultScene is a reader who follows an author and a question, for a fault to strike.
type faultScene struct {
	t                     *testing.T
	storage               *apptest.Storage
	meter                 faultMeter
	author, other, reader *apptest.Client
	question              string
	rounds                int
}

func newFaultScene(t *testing.T, storage *apptest.Storage, at apptest.Endpoint, meter faultMeter) *faultScene {
	s := &faultScene{t: t, storage: storage, meter: meter, author: at.User("author"), other: at.User("other"), reader: at.User("reader")}
	s.question = s.other.Question("What breaks?")
	s.reader.Act("follow", s.author.ID)
	s.reader.Act("follow", s.question)
	s.write()
	return s
}

// startFaultScene runs a server on storage, with a scene that is read from Redis.
func startFaultScene(t *testing.T, storage *apptest.Storage, flags ...string) (*apptest.Server, *faultScene) {
	server := storage.Start(t, flags...)
	scene := newFaultScene(t, storage, server.Endpoint, server)
	scene.requireWarmAndExact()
	return server, scene
}

// write changes the reader's feed and the author's followers. It leaves the reader's follows alone,
// because changing those would discard the very inbox that a fault may have spoiled.
func (s *faultScene) write() {
	s.t.Helper()
	s.rounds++
	s.author.Blog("a blog")
	s.other.Comment(s.question, "an answer")
	s.author.User(fmt.Sprint("fan ", s.rounds)).Act("follow", s.author.ID)
}

func (s *faultScene) read() (feed, followers []string) {
	s.t.Helper()
	return s.reader.Scroll("cursor", 100), faultFollowers(s.reader, s.author.ID)
}

func (s *faultScene) truth() (feed, followers []string) {
	s.t.Helper()
	return s.storage.Oracle(s.t, s.reader.ID), s.storage.Column(s.t, faultFollowersSQL, apptest.Number(s.author.ID))
}

func (s *faultScene) requireExact() {
	s.t.Helper()
	wantFeed, wantFollowers := s.truth()
	feed, followers := s.read()
	require.Equal(s.t, wantFeed, feed, "the feed")
	require.Equal(s.t, wantFollowers, followers, "the followers")
}

// requireRecovery is called at a fault's end. It reads until Redis answers alone again, and allows
// wrong answers only for faultRecovery.
func (s *faultScene) requireRecovery() {
	s.t.Helper()
	wantFeed, wantFollowers := s.truth()
	due := time.Now().Add(faultRecovery)
	apptest.Eventually(s.t, "Redis gives exact answers", func() bool {
		late, fallbacks := time.Now().After(due), s.meter.Metric("feedline_sql_fallbacks_total")
		feed, followers := s.read()
		if late {
			require.Equal(s.t, wantFeed, feed, "the feed")
			require.Equal(s.t, wantFollowers, followers, "the followers")
		}
		return slices.Equal(wantFeed, feed) && slices.Equal(wantFollowers, followers) && s.meter.Metric("feedline_sql_fallbacks_total") == fallbacks
	})
	s.write()
	s.requireExact()
	s.requireWarmAndExact()
}

// requireWarmAndExact lets the jobs end, and reads until Redis answers alone.
func (s *faultScene) requireWarmAndExact() {
	s.t.Helper()
	s.storage.AwaitJobs(s.t)
	s.requireExactUntilWarm()
}

func (s *faultScene) requireExactUntilWarm() {
	s.t.Helper()
	apptest.Eventually(s.t, "Redis answers alone", func() bool {
		fallbacks := s.meter.Metric("feedline_sql_fallbacks_total")
		s.requireExact()
		return s.meter.Metric("feedline_sql_fallbacks_total") == fallbacks
	})
}

const faultFollowersSQL = `SELECT 'user_' || follower_id FROM follows WHERE target_id = $1 ORDER BY created_ms DESC, follower_id DESC`

func faultFollowers(c *apptest.Client, user string) []string {
	return apptest.Strings(c.Must(`query($id: ID!) { user(id: $id) { followers(first: 100) { nodes { id } } } }`,
		apptest.Vars{"id": user}).Get("user.followers.nodes.#.id"))
}

// faultHold runs a statement that takes a lock, and keeps its transaction open until release.
func faultHold(t *testing.T, storage *apptest.Storage, statement string, args ...any) (release func()) {
	t.Helper()
	tx, err := storage.DB.Begin(t.Context())
	require.NoError(t, err)
	release = sync.OnceFunc(func() { _ = tx.Rollback(context.Background()) })
	t.Cleanup(release)
	_, err = tx.Exec(t.Context(), statement, args...)
	require.NoError(t, err)
	return release
}

const faultBlockedSessions = `pg_stat_activity WHERE datname = current_database() AND wait_event_type = 'Lock'`

// faultAwaitBlocked waits until n of the database's sessions wait for a lock.
func faultAwaitBlocked(t *testing.T, storage *apptest.Storage, n int) {
	t.Helper()
	apptest.Eventually(t, "the lock holds Feedline up", func() bool {
		return storage.Count(t, faultBlockedSessions) >= n
	})
}

// faultSend sends a request in the background. Its reply is empty if none came.
func faultSend(c *apptest.Client, query string, vars apptest.Vars) <-chan apptest.Reply {
	done := make(chan apptest.Reply, 1)
	go func() {
		reply, _ := c.Try(query, vars)
		done <- reply
	}()
	return done
}

// faultSubscribe opens feedEntryAdded as server-sent events, and gives the stream's lines.
func faultSubscribe(t *testing.T, c *apptest.Client) <-chan string {
	t.Helper()
	body, err := json.Marshal(apptest.Vars{"query": `subscription { feedEntryAdded { edge { node { id } } } }`})
	require.NoError(t, err)
	req, err := http.NewRequestWithContext(t.Context(), http.MethodPost, c.URL+"/graphql", strings.NewReader(string(body)))
	require.NoError(t, err)
	req.Header = http.Header{"Content-Type": {"application/json"}, "Accept": {"text/event-stream"}, "Authorization": {"Bearer " + c.Token}}
	resp, err := c.HTTP.Transport.RoundTrip(req)
	require.NoError(t, err)
	lines := make(chan string, 10_000)
	go func() {
		defer close(lines)
		defer resp.Body.Close()
		for scanner := bufio.NewScanner(resp.Body); scanner.Scan(); {
			lines <- scanner.Text()
		}
	}()
	require.Equal(t, ":", <-lines, "the subscription has started")
	return lines
}

// requireLive publishes until a stream tells of a new post. Events are best effort, so the first
// ones after a fault may be lost.
func (s *faultScene) requireLive(lines <-chan string) {
	s.t.Helper()
	var published []string
	for range 40 {
		published = append(published, `"`+s.author.Blog("live")+`"`)
		for timeout := time.After(500 * time.Millisecond); timeout != nil; {
			select {
			case line, open := <-lines:
				require.True(s.t, open, "the subscription has ended")
				if slices.ContainsFunc(published, func(id string) bool { return strings.Contains(line, id) }) {
					return
				}
			case <-timeout:
				timeout = nil
			}
		}
	}
	s.t.Fatal("no live event came")
}
