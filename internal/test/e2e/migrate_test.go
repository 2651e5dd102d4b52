package e2e

import (
	"fmt"
	"io/fs"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/feedline/feedline/internal/test/apptest"
	"github.com/feedline/feedline/migrations"
)

func migrateRequireComplete(t *testing.T, storage *apptest.Storage) {
	t.Helper()
	names, err := fs.Glob(migrations.Files, "*.sql")
	require.NoError(t, err)
	require.Equal(t, names, storage.Column(t, `SELECT name FROM feedline_migrations ORDER BY name`))
}

func TestMigrateTwoServersAtOnce(t *testing.T) {
	t.Parallel()
	storage := apptest.EmptyStorage(t)
	release := faultHold(t, storage, `CREATE TABLE feedline_migrations ()`)
	first, second := storage.NewProcess(t, "serve"), storage.NewProcess(t, "serve")
	first.Launch()
	second.Launch()
	faultAwaitBlocked(t, storage, 2)
	release()

	first.AwaitReady()
	second.AwaitReady()
	migrateRequireComplete(t, storage)
	assert.Equal(t, first.User("ada").ID, second.User("ada").ID)
}

func TestMigrateAfterKill(t *testing.T) {
	t.Parallel()
	storage := apptest.EmptyStorage(t)
	server := storage.NewProcess(t, "serve")
	// A table of the same name in an open transaction stops a migration at that statement: first one
	// of the job queue's, then one of Feedline's.
	for _, table := range []string{"river_queue", "undelivered"} {
		release := faultHold(t, storage, `CREATE TABLE `+table+` ()`)
		server.Launch()
		apptest.Eventually(t, "the migration has reached "+table, func() bool {
			return storage.Count(t, `pg_stat_activity WHERE datname = current_database() AND wait_event = 'transactionid'`) > 0
		})
		server.Kill()
		release()
		require.Zero(t, storage.Count(t, `pg_tables WHERE tablename = 'users'`))
	}

	server.Restart()
	migrateRequireComplete(t, storage)
	newFaultScene(t, storage, server.Endpoint, server).requireWarmAndExact()
}

func TestMigrateRefusesANewerDatabase(t *testing.T) {
	t.Parallel()
	storage := apptest.EmptyStorage(t)
	status, output := storage.Run("migrate")
	require.Zero(t, status, output)
	assert.Contains(t, output, "Applied 0001_initial.sql")
	_, output = storage.Run("migrate")
	assert.Equal(t, "The database is up to date.\n", output)

	storage.Exec(t, `INSERT INTO feedline_migrations (name) VALUES ('9999_later.sql')`)
	status, output = storage.Run("serve", "--addr=127.0.0.1:0")
	assert.Equal(t, 1, status)
	assert.Equal(t, "feedline: the database is from a newer Feedline (it has migration \"9999_later.sql\"); upgrade this program\n", output)
}

func TestMigrateAsAnotherRoleThanTheServers(t *testing.T) {
	t.Parallel()
	for _, grantedAt := range []string{"now", "initial"} {
		t.Run(grantedAt, func(t *testing.T) {
			t.Parallel()
			storage := apptest.EmptyStorage(t)
			migrate := func() {
				status, output := storage.Run("migrate")
				require.Zero(t, status, output)
			}
			if grantedAt == "now" {
				migrate()
			} else {
				upgradeRestore(t, storage, upgradeRead(t, filepath.Join(upgradeReleases, grantedAt, "database.sql")))
			}
			role := storage.Column(t, `SELECT current_database() || '_server'`)[0]
			storage.Exec(t, fmt.Sprintf(`
				CREATE ROLE %[1]s LOGIN;
				REVOKE CREATE ON SCHEMA public FROM PUBLIC;
				GRANT SELECT, INSERT, UPDATE, DELETE ON ALL TABLES IN SCHEMA public TO %[1]s;
				GRANT USAGE ON ALL SEQUENCES IN SCHEMA public TO %[1]s`, role))
			migrate()

			startFaultScene(t, storage, "--database-url", strings.Replace(storage.DatabaseURL, "//feedline@", "//"+role+"@", 1))
		})
	}
}
