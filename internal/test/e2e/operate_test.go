package e2e

import (
	"io"
	"net"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/feedline/feedline/internal/test/apptest"
)

// operateRequireHealth waits until a path answers with a status, and a body that has some text.
func operateRequireHealth(t *testing.T, at apptest.Endpoint, path string, status int, text string) {
	t.Helper()
	apptest.Eventually(t, path+" says "+text, func() bool {
		resp, err := at.HTTP.Get(at.URL + path)
		require.NoError(t, err)
		defer resp.Body.Close()
		body, err := io.ReadAll(resp.Body)
		require.NoError(t, err)
		return resp.StatusCode == status && strings.Contains(string(body), text)
	})
}

func operateRequireCheck(t *testing.T, storage *apptest.Storage) {
	t.Helper()
	status, output := storage.Run("check")
	require.Zero(t, status, output)
}

func TestOperateSeparateWorkers(t *testing.T) {
	t.Parallel()
	server, scene := spawnFaultScene(t, "--no-workers")
	unread := func() int64 {
		return scene.author.Must(`{ viewer { unreadNotificationCount } }`).Get("viewer.unreadNotificationCount").Int()
	}
	events := faultSubscribe(t, scene.reader)
	scene.requireExactUntilWarm()
	scene.write()
	scene.requireExact()
	assert.Zero(t, unread())
	assert.Equal(t, float64(server.Count(t, "posts")), server.Metric("feedline_undelivered_posts"))
	assert.Positive(t, server.Metric("feedline_fanout_lag_seconds"))

	workers := []*apptest.Process{server.Spawn(t, "worker"), server.Spawn(t, "worker", "--fanout=pull")}
	for _, worker := range workers {
		scene.write()
		scene.requireLive(events)
		scene.requireWarmAndExact()
		assert.Equal(t, 1.0, worker.Metric("feedline_redis_up"))
		worker.Terminate()
		assert.Zero(t, worker.Wait())
	}
	assert.EqualValues(t, 1, unread())
	assert.Zero(t, server.Metric("feedline_fanout_lag_seconds"))
	operateRequireCheck(t, server.Storage)
}

func TestOperateHealthAndMetrics(t *testing.T) {
	t.Parallel()
	server, scene := spawnFaultScene(t)
	scene.requireWarmAndExact()
	operateRequireHealth(t, server.Endpoint, "/readyz", 200, `{"status":"ok","postgres":"up","redis":"up"}`)
	operateRequireHealth(t, server.Endpoint, "/debug/pprof/heap", 404, "")
	for _, series := range [][]string{
		{"feedline_requests_total", "feed", "OK"},
		{"feedline_request_duration_seconds_count", "feed"},
		{"feedline_window_reads_total", "inbox", "hit"},
		{"feedline_window_rebuilds_total", "inbox"},
		{"feedline_sql_fallbacks_total", "inbox"},
		{"feedline_postgres_up"},
		{"feedline_redis_up"},
	} {
		assert.Positive(t, server.Metric(series[0], series[1:]...), series)
	}

	server.Redis.Stop()
	operateRequireHealth(t, server.Endpoint, "/readyz", 200, `{"status":"degraded","postgres":"up","redis":"down"}`)
	assert.Zero(t, server.Metric("feedline_redis_up"))
}

func TestOperateSIGTERMDrains(t *testing.T) {
	t.Parallel()
	server, scene := spawnFaultScene(t, "--sql-timeout=1m", "--request-timeout=1m")
	post := scene.author.Blog("to be liked")
	server.AwaitJobs(t)
	events := faultSubscribe(t, scene.reader)

	releaseJob := faultHold(t, server.Storage, `SELECT pg_advisory_xact_lock($1)`, apptest.Number(post))
	scene.reader.Act("like", post)
	releaseRequest := faultHold(t, server.Storage, `SELECT FROM users WHERE id = $1 FOR UPDATE`, apptest.Number(scene.other.ID))
	reply := faultSend(scene.other, apptest.BlogQuery, apptest.Vars{"text": "under way"})
	faultAwaitBlocked(t, server.Storage, 2)

	server.Terminate()
	for line := range events {
		assert.NotContains(t, line, "complete", "the client is to connect again")
	}
	apptest.Eventually(t, "new connections are refused", func() bool {
		conn, err := net.Dial("tcp", strings.TrimPrefix(server.URL, "http://"))
		return err != nil || conn.Close() != nil
	})
	releaseRequest()
	assert.NotEmpty(t, (<-reply).Get("data.it.post.id").String())
	require.True(t, server.Running(), "it waits for the job")
	releaseJob()

	assert.Zero(t, server.Wait())
	assert.Equal(t, 1, server.Count(t, `notifications WHERE subject_id = $1`, apptest.Number(post)))
	assert.Zero(t, server.Count(t, `river_job WHERE state = 'running'`))
}

// This is the URL that a pooler in transaction mode needs.
func TestOperateWithoutPreparedStatements(t *testing.T) {
	t.Parallel()
	storage := apptest.EmptyStorage(t)
	storage.DatabaseURL += "&default_query_exec_mode=exec"
	startFaultScene(t, storage)
	operateRequireCheck(t, storage)
}
