package e2e

import (
	"strconv"
	"strings"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/feedline/feedline/internal/test/apptest"
	"github.com/feedline/feedline/internal/test/testenv"
)

func TestFaultAddressPointsAtAStandby(t *testing.T) {
	t.Parallel()
	primary := testenv.NewPostgres(t)
	storage, address := apptest.StorageOn(t, primary.URL, testenv.NewRedis(t)), primary.Proxy()
	runTransfer(t, storage, "migrate")
	standby := primary.Standby()
	server, scene := startFaultScene(t, storage, "--database-url", address.URL)

	address.PointAt(standby)
	address.Cut()
	for range 15 {
		assert.Equal(t, "UNAVAILABLE", scene.author.Do(apptest.BlogQuery, apptest.Vars{"text": "refused"}).Code())
		assert.Equal(t, "UNAVAILABLE", scene.reader.Do(apptest.FeedQuery).Code(), "a standby's feed would be stale")
	}
	operateRequireHealth(t, server.Endpoint, "/readyz", 503, `"postgres":"down"`)

	address.PointAt(primary)
	operateRequireHealth(t, server.Endpoint, "/readyz", 200, `"status":"ok"`)
	for range 15 {
		scene.author.Blog("taken")
	}
	scene.requireRecovery()

	status, output := storage.Run("migrate", "--database-url", standby.URL)
	assert.Equal(t, 1, status)
	assert.Contains(t, output, "read only")
	runTransfer(t, storage, "export", t.TempDir()+"/export", "--database-url", standby.URL+"&target_session_attrs=any")
}

// Behind a pooler, a connection can come to lead to a standby without ever closing.
func TestFaultOpenConnectionsTurnReadOnly(t *testing.T) {
	t.Parallel()
	server := apptest.Start(t, "--no-workers")
	author, pool := server.User("author"), server.App.Store.DB().Pool()
	for _, conn := range pool.AcquireAllIdle(t.Context()) {
		_, err := conn.Exec(t.Context(), `SET default_transaction_read_only = on`)
		conn.Release()
		require.NoError(t, err)
	}
	for range 5 {
		author.Blog("on a new connection")
	}
	assert.Equal(t, 5, server.Count(t, "posts"))
	assert.Equal(t, 1.0, server.Metric("feedline_handled_errors_total", "write a batch"))
}

// When one of PostgreSQL's processes dies, the others recover from the log under the same start time.
func TestFaultCrashRecoveryLosesCommits(t *testing.T) {
	t.Parallel()
	storage := apptest.StorageOn(t, testenv.NewPostgres(t).URL, testenv.NewRedis(t))
	server, scene := startFaultScene(t, storage, "--database-url", storage.DatabaseURL+"&synchronous_commit=off")
	const started, generation = `SELECT pg_postmaster_start_time()::text`, `SELECT generation FROM generation`
	startedBefore, generationBefore := storage.Column(t, started), storage.Column(t, generation)
	fan := server.User("lost fan")
	storage.Exec(t, `CHECKPOINT`)

	walWriter, err := strconv.Atoi(strings.Join(storage.Column(t, `SELECT pid::text FROM pg_stat_activity WHERE backend_type = 'walwriter'`), ""))
	require.NoError(t, err)
	require.NoError(t, syscall.Kill(walWriter, syscall.SIGSTOP))
	func() {
		defer func() { require.NoError(t, syscall.Kill(walWriter, syscall.SIGKILL)) }()
		fan.Act("follow", scene.author.ID)
		require.Contains(t, faultFollowers(scene.reader, scene.author.ID), fan.ID)
	}()

	apptest.Eventually(t, "there is a new generation", func() bool {
		var now string
		return storage.DB.QueryRow(t.Context(), generation).Scan(&now) == nil && now != generationBefore[0]
	})
	storage.DB.Reset()
	require.Equal(t, startedBefore, storage.Column(t, started))
	operateRequireHealth(t, server.Endpoint, "/readyz", 200, `"status":"ok"`)
	scene.requireExact()
	scene.requireRecovery()
}
