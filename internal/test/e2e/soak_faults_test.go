//go:build soak

package e2e

import (
	"context"
	"fmt"
	"math/rand/v2"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/feedline/feedline/internal/test/apptest"
	"github.com/feedline/feedline/internal/test/testenv"
)

const (
	soakClients = 6
	soakRounds  = 3 // of every fault
	soakFaultOn = 1500 * time.Millisecond
)

// soakWorld is two servers, and what their clients have in common.
type soakWorld struct {
	t       *testing.T
	storage *apptest.Storage
	servers []*apptest.Process
	authors []string
	// questions are where the clients comment, like and follow across each other.
	questions []string

	mayBeStaleUntil atomic.Int64 // Unix nanoseconds

	writes, reads, retries, staleReads atomic.Int64
}

type soakFault struct {
	name       string
	begin, end func()
}

func (w *soakWorld) faults(postgres, standby, lagging *testenv.Postgres, address *testenv.Proxy) []soakFault {
	redis := w.storage.Redis
	command := func(args ...any) func() { return func() { faultRedisDo(w.t, redis, args...) } }
	memory := func(policy string) func() {
		return func() {
			limit := faultRedisStat(w.t, redis, "used_memory:") - 8<<10
			command("CONFIG", "SET", "maxmemory-policy", policy, "maxmemory", limit)()
		}
	}
	unlimited := command("CONFIG", "SET", "maxmemory", 0)
	// Only a Redis that comes back with old windows is allowed the promise's delay.
	restart := func() {
		w.mayBeStaleUntil.Store(time.Now().Add(time.Hour).UnixNano())
		redis.Start()
		w.mayBeStaleUntil.Store(time.Now().Add(faultRecovery).UnixNano())
	}
	var release func()
	hold := func() {
		release = faultHold(w.t, w.storage, `SELECT FROM users WHERE external_id LIKE 'client %' ORDER BY id LIMIT 3 FOR UPDATE`)
	}
	return []soakFault{
		{"Redis down", redis.Stop, restart},
		{"Redis hanging", redis.Pause, redis.Resume},
		{"Redis flushed", command("FLUSHALL"), command("FLUSHALL")},
		{"scripts flushed", command("SCRIPT", "FLUSH"), command("SCRIPT", "FLUSH")},
		{"Redis evicting", memory("allkeys-random"), unlimited},
		{"Redis full", memory("noeviction"), unlimited},
		{"Redis back from an old snapshot", command("SAVE"), func() { redis.Stop(); restart() }},
		{"PostgreSQL down", postgres.Stop, func() { postgres.Start(); w.storage.DB.Reset() }},
		{"PostgreSQL's address points at a standby", func() { address.PointAt(standby); address.Cut() }, func() { address.PointAt(postgres) }},
		{"replay paused", func() { lagging.Exec(`SELECT pg_wal_replay_pause()`) }, func() { lagging.Exec(`SELECT pg_wal_replay_resume()`) }},
		{"standby killed", lagging.Kill, lagging.Start},
		{"users held", hold, func() { release() }},
		{"first server killed", w.servers[0].Kill, w.servers[0].Restart},
		{"second server killed", w.servers[1].Kill, w.servers[1].Restart},
	}
}

func TestSoakUnderFaults(t *testing.T) {
	postgres := testenv.NewPostgres(t)
	storage := apptest.StorageOn(t, postgres.URL, testenv.NewRedis(t))
	runTransfer(t, storage, "migrate")
	standby, address := postgres.Standby(), postgres.Proxy()
	// This one applies each commit 5 ms late.
	lagging := postgres.StreamingStandby(postgres.Proxy())
	lagging.Exec(`ALTER SYSTEM SET recovery_min_apply_delay = 5`)
	lagging.Exec(`SELECT pg_reload_conf()`)
	storage.DatabaseURL = address.URL
	w := &soakWorld{t: t, storage: storage, servers: []*apptest.Process{
		storage.Spawn(t, "serve", "--fanout=push", "--window=15", "--log-level=warn", "--standby-urls", lagging.URL),
		storage.Spawn(t, "serve", "--fanout=hybrid", "--pull-threshold=2", "--window=12", "--log-level=warn", "--standby-urls", lagging.URL),
	}}
	var clients []*soakClient
	for i := range soakClients {
		clients = append(clients, w.newClient(fmt.Sprint("client ", i)))
	}

	ctx, cancel := context.WithCancel(t.Context())
	var running sync.WaitGroup
	stop := func() { cancel(); running.Wait() }
	defer stop()
	for _, client := range clients {
		running.Go(func() { client.run(ctx) })
	}
	faults := w.faults(postgres, standby, lagging, address)
	for range soakRounds {
		for _, i := range rand.Perm(len(faults)) {
			t.Log(time.Now().Format(time.TimeOnly), faults[i].name)
			faults[i].begin()
			time.Sleep(soakFaultOn)
			faults[i].end()
			enough, calm := w.writes.Load()+50, time.Now().Add(soakFaultOn)
			apptest.Eventually(t, "the clients have gone on", func() bool { return t.Failed() || w.writes.Load() > enough && time.Now().After(calm) })
			require.False(t, t.Failed())
		}
	}
	stop()

	time.Sleep(time.Until(time.Unix(0, w.mayBeStaleUntil.Load())) + soakLag)
	w.requireOracle(clients)
	storage.AwaitJobs(t)
	w.requireOracle(clients)
	assert.Zero(t, storage.Count(t, "undelivered"))
	status, checked := storage.Run("check")
	assert.Zero(t, status, checked)
	for _, server := range w.servers {
		assert.Positive(t, server.Metric("feedline_window_reads_total", "inbox", "hit"))
		assert.Positive(t, server.Metric(readsMetric, "standby 1"))
		server.Terminate()
		assert.Zero(t, server.Wait())
	}
	t.Logf("%d faults, %d acknowledged writes, %d checked reads (%d stale within the allowed delay), %d requests repeated. %s",
		soakRounds*len(faults), w.writes.Load(), w.reads.Load(), w.staleReads.Load(), w.retries.Load(), checked)
}

// requireOracle compares every feed, list and count, on both servers, with plain SQL.
func (w *soakWorld) requireOracle(clients []*soakClient) {
	t := w.t
	for _, server := range w.servers {
		for _, client := range clients {
			for _, user := range []*apptest.Client{client.author.On(server.Endpoint), client.fan.On(server.Endpoint)} {
				feed := w.storage.Oracle(t, user.ID)
				require.Equal(t, feed, user.Scroll("cursor", 100))
				require.Equal(t, feed, user.Scroll("after", 100))
				const followees = `SELECT target_kind || '_' || target_id FROM follows WHERE follower_id = $1 AND target_kind = '%s'
					ORDER BY created_ms DESC, target_id DESC`
				w.requireList(user, user.ID, `User { list: followers(first: 100)`, faultFollowersSQL)
				w.requireList(user, user.ID, `User { list: followees(first: 100)`, fmt.Sprintf(followees, "user"))
				w.requireList(user, user.ID, `User { list: followees(first: 100, kind: QUESTION)`, fmt.Sprintf(followees, "question"))
			}
		}
		for _, question := range w.questions {
			w.requireList(server.Anonymous(), question, `Question { list: followers(first: 100)`, faultFollowersSQL)
			counts := server.Anonymous().Must(`query($id: ID!) { question(id: $id) { likeCount commentCount } }`, apptest.Vars{"id": question})
			require.EqualValues(t, w.storage.Count(t, `likes WHERE post_id = $1`, apptest.Number(question)), counts.Get("question.likeCount").Int())
			require.EqualValues(t, w.storage.Count(t, `posts WHERE subject_id = $1`, apptest.Number(question)), counts.Get("question.commentCount").Int())
		}
	}
}

func (w *soakWorld) requireList(c *apptest.Client, owner, field, oracle string) {
	list := c.Must(`query($id: ID!) { node(id: $id) { ... on `+field+` { totalCount nodes { id } } } } }`, apptest.Vars{"id": owner}).Get("node.list")
	want := w.storage.Column(w.t, oracle, apptest.Number(owner))
	require.Equal(w.t, want, apptest.Strings(list.Get("nodes.#.id")), field)
	require.EqualValues(w.t, len(want), list.Get("totalCount").Int(), field)
}
