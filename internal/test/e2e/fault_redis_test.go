package e2e

import (
	"context"
	"log/slog"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/feedline/feedline/internal/cli"
	"github.com/feedline/feedline/internal/storage/postgres"
	"github.com/feedline/feedline/internal/test/apptest"
	"github.com/feedline/feedline/internal/test/testenv"
)

func faultRedisDo(t *testing.T, redis *testenv.Redis, args ...any) {
	t.Helper()
	require.NoError(t, redis.Client.Do(t.Context(), args...).Err())
}

// faultRedisStat gives the number that follows a label in INFO, or zero.
func faultRedisStat(t *testing.T, redis *testenv.Redis, label string) (n int) {
	t.Helper()
	info, err := redis.Client.Info(t.Context(), "everything").Result()
	require.NoError(t, err)
	if match := regexp.MustCompile(`\n` + label + `(\d+)`).FindStringSubmatch(info); match != nil {
		n, _ = strconv.Atoi(match[1])
	}
	return n
}

// The faults strike one server in turn, so each also meets what the others have left.
func TestFaultsOfRedis(t *testing.T) {
	t.Parallel()
	for _, mode := range []string{"push", "pull"} {
		t.Run(mode, func(t *testing.T) {
			t.Parallel()
			server, scene := startFaultScene(t, apptest.NewStorage(t), "--fanout", mode)
			redis, events := server.Redis, faultSubscribe(t, scene.reader)
			goOn := func() {
				t.Helper()
				scene.write()
				scene.requireExact()
				server.AwaitJobs(t)
				scene.requireExact()
			}

			t.Log("down")
			redis.Stop()
			goOn()
			redis.Start()
			scene.requireRecovery()
			scene.requireLive(events)

			t.Log("flushed")
			faultRedisDo(t, redis, "FLUSHALL")
			goOn()
			scene.requireRecovery()

			t.Log("full, with nothing that it may evict")
			faultRedisDo(t, redis, "CONFIG", "SET", "maxmemory", "1")
			goOn()
			require.NotZero(t, faultRedisStat(t, redis, "errorstat_OOM:count="))
			faultRedisDo(t, redis, "CONFIG", "SET", "maxmemory", "0")
			faultExpireMarks(t, redis)
			scene.requireRecovery()

			t.Log("evicting")
			faultRedisDo(t, redis, "CONFIG", "SET", "maxmemory-policy", "allkeys-random")
			faultRedisDo(t, redis, "CONFIG", "SET", "maxmemory", "1")
			goOn()
			require.NotZero(t, faultRedisStat(t, redis, "evicted_keys:"))
			faultRedisDo(t, redis, "CONFIG", "SET", "maxmemory", "0")
			faultExpireMarks(t, redis)
			scene.requireRecovery()

			t.Log("back from an old snapshot")
			faultRedisDo(t, redis, "SAVE")
			goOn()
			redis.Stop()
			redis.Start()
			require.NotZero(t, redis.Client.DBSize(t.Context()).Val())
			scene.requireRecovery()
			scene.requireLive(events)
		})
	}
}

// faultExpireMarks spares a test the wait until the marks of unfinished rebuilds expire.
func faultExpireMarks(t *testing.T, redis *testenv.Redis) {
	t.Helper()
	for _, key := range faultMarkedKeys(t, redis) {
		require.NotEqual(t, int64(-1), redis.Client.Do(t.Context(), "PTTL", key).Val(), "a mark must expire")
		faultRedisDo(t, redis, "DEL", key)
	}
}

// faultMarkedKeys gives the windows that are being built.
func faultMarkedKeys(t *testing.T, redis *testenv.Redis) (keys []string) {
	for _, key := range redis.Client.Keys(t.Context(), "feedline:*").Val() {
		if head := redis.Client.ZRange(t.Context(), key, -1, -1).Val(); len(head) == 1 && strings.Contains(head[0], ":") {
			keys = append(keys, key)
		}
	}
	return keys
}

func TestFaultRedisHangs(t *testing.T) {
	t.Parallel()
	server, scene := startFaultScene(t, apptest.NewStorage(t))
	redis := server.Redis
	// A request that waits for a time-out costs a connection, which the next has to replace.
	attempts := func() int { return faultRedisStat(t, redis, "total_connections_received:") }
	for name, fault := range map[string]struct{ begin, end func() }{
		"wholly": {redis.Pause, redis.Resume},
		// As a master does while it hands over: INFO is answered, but no script.
		"for writes": {
			func() { faultRedisDo(t, redis, "CLIENT", "PAUSE", "600000", "WRITE") },
			func() { faultRedisDo(t, redis, "CLIENT", "UNPAUSE") },
		},
	} {
		const requests = 60
		before := attempts()
		fault.begin()
		scene.write()
		for range requests / 2 {
			scene.requireExact()
		}
		server.AwaitJobs(t)
		fault.end()
		assert.Less(t, attempts()-before, requests/3, "attempts at a Redis that hangs %s", name)
		faultExpireMarks(t, redis)
		scene.requireRecovery()
	}
}

func TestFaultScriptsFlushed(t *testing.T) {
	t.Parallel()
	server, scene := startFaultScene(t, apptest.NewStorage(t), "--fanout=push")
	pipelined := apptest.Vars{"includeOwn": true} // the inbox and the reader's own outbox
	server.Warm(scene.reader, pipelined)
	fallbacks := server.Metric("feedline_sql_fallbacks_total")

	faultRedisDo(t, server.Redis, "SCRIPT", "FLUSH")
	assert.Equal(t, server.Oracle(t, scene.reader.ID), scene.reader.Feed(pipelined).IDs)
	faultRedisDo(t, server.Redis, "SCRIPT", "FLUSH")
	scene.write()
	server.AwaitJobs(t)
	scene.requireExact()

	assert.Equal(t, fallbacks, server.Metric("feedline_sql_fallbacks_total"), "Redis went on answering")
	assert.Zero(t, server.Count(t, "pulled"), "the fan-outs went through")
}

func TestFaultStartWithoutRedis(t *testing.T) {
	t.Parallel()
	storage := apptest.NewStorage(t)
	storage.Redis.Stop()
	server := storage.Start(t)
	scene := newFaultScene(t, storage, server.Endpoint, server)
	events := faultSubscribe(t, scene.reader)
	scene.requireExact()

	storage.Redis.Start()
	scene.requireRecovery()
	scene.requireLive(events)
}

func TestFaultManyMissesCauseOneRebuild(t *testing.T) {
	t.Parallel()
	server, scene := startFaultScene(t, apptest.NewStorage(t))
	misses := func() float64 { return server.Metric("feedline_window_reads_total", "inbox", "miss") }
	missesBefore, rebuildsBefore := misses(), server.Metric("feedline_window_rebuilds_total", "inbox")
	faultRedisDo(t, server.Redis, "FLUSHALL")

	const readers = 6 // fewer than the pool has connections, since each keeps one until the release
	release := faultHold(t, server.Storage, `LOCK TABLE posts`)
	var replies []<-chan apptest.Reply
	for range readers {
		replies = append(replies, faultSend(scene.reader, apptest.FeedQuery, nil))
	}
	apptest.Eventually(t, "every reader has missed", func() bool { return misses() == missesBefore+readers })
	release()
	for _, reply := range replies {
		assert.Equal(t, server.Oracle(t, scene.reader.ID), apptest.Strings((<-reply).Get("data.feed.edges.#.node.id")))
	}
	scene.requireWarmAndExact()
	assert.Equal(t, rebuildsBefore+1, server.Metric("feedline_window_rebuilds_total", "inbox"))
}

// In a failover each process moves to the new master in its own time, and the old one may still
// take writes. What a late worker delivers there must not count as delivered.
func TestFaultWorkerStillOnTheOldMaster(t *testing.T) {
	t.Parallel()
	old := apptest.NewStorage(t)
	settings, _, err := cli.ParseServe(old.Flags())
	require.NoError(t, err)
	worker, err := cli.OpenApp(t.Context(), settings, postgres.Options{Log: slog.New(slog.DiscardHandler)})
	require.NoError(t, err)
	defer worker.Close()
	require.NoError(t, worker.Redis.Verify(t.Context())) // Its last look, since nothing here repeats it.

	server := apptest.StorageOn(t, old.DatabaseURL, testenv.NewRedis(t)).Start(t, "--no-workers")
	scene := newFaultScene(t, server.Storage, server.Endpoint, server)
	scene.requireExactUntilWarm()
	scene.write()

	ctx, stop := context.WithCancel(t.Context())
	ended := make(chan error, 1)
	go func() { ended <- worker.Store.Work(ctx, worker.Handlers()) }()
	server.AwaitJobs(t)
	stop()
	require.NoError(t, <-ended)

	server.Start(t) // workers on the new master
	scene.requireRecovery()
}
