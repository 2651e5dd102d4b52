package e2e

import (
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/feedline/feedline/internal/test/apptest"
)

func TestMigrateStopsTheProcessesThatLackTheMigration(t *testing.T) {
	t.Parallel()
	server, scene := startFaultScene(t, apptest.NewStorage(t))
	worker := server.Spawn(t, "worker")
	events := faultSubscribe(t, scene.reader)

	// The job stands for one that a newer process queues soon after the migration.
	server.Exec(t, `
		INSERT INTO feedline_migrations (name) VALUES ('9999_later.sql');
		INSERT INTO river_job (kind, queue, args, max_attempts, scheduled_at)
		VALUES ('clear_topic', 'quick', '{"topic": 1}', 5, clock_timestamp() + interval '1 s')`)
	for line := range events {
		assert.NotContains(t, line, "complete", "the client is to connect again")
	}
	for _, reply := range []apptest.Reply{
		scene.reader.Do(apptest.FeedQuery),
		scene.author.Do(apptest.BlogQuery, vars{"text": "refused"}),
		server.Anonymous().Do(`{ posts { nodes { id } } }`),
		server.Anonymous().Do(`mutation { signUp(input: {handle: "late", password: "a generated password"}) { token } }`),
	} {
		assert.Equal(t, "UNAVAILABLE", reply.Code(), reply.Raw)
	}
	operateRequireHealth(t, server.Endpoint, "/readyz", 503, `"status":"unavailable"`)
	operateRequireHealth(t, server.Endpoint, "/healthz", 200, `"status":"ok"`)
	assert.Equal(t, 1, worker.Wait())
	assert.Contains(t, worker.Log(), "9999_later.sql")
	assert.Contains(t, server.Log(), "9999_later.sql")

	apptest.Eventually(t, "the job is overdue", func() bool { return server.Count(t, `river_job WHERE scheduled_at > now() - interval '0.5 s'`) == 0 })
	server.Stop()
	assert.Equal(t, 1, server.Count(t, `river_job WHERE kind = 'clear_topic' AND state = 'available' AND attempt = 0`))
}

// The processes of d37bc95 do not look for newer migrations. These are the names and the ways of its
// statements, without which it cannot use its caches, load a user, use Redis or take a job.
func TestMigrateStopsTheProcessesOfD37bc95(t *testing.T) {
	t.Parallel()
	storage := apptest.EmptyStorage(t)
	upgradeRestore(t, storage, upgradeRead(t, filepath.Join(upgradeReleases, "d37bc95", "database.sql")))
	statements := []string{
		`SELECT FROM changes_since(pg_current_snapshot())`,
		`SELECT tokens_valid_from_ms FROM users`,
		`SELECT instance, fingerprint FROM generation`,
		`UPDATE river_job SET state = 'running', attempted_by = array_append(attempted_by, 'host_2026_01_02T03_04_05_000000')`,
	}
	try := func(statement string) error {
		tx, err := storage.DB.Begin(t.Context())
		require.NoError(t, err)
		defer func() { require.NoError(t, tx.Rollback(t.Context())) }()
		_, err = tx.Exec(t.Context(), statement)
		return err
	}
	for _, statement := range statements {
		require.NoError(t, try(statement), statement)
	}
	runTransfer(t, storage, "migrate")
	for _, statement := range statements {
		assert.Error(t, try(statement), statement)
	}
}
