package e2e

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/feedline/feedline/internal/test/apptest"
)

// Each command is held up by a lock for longer than every time-out that this PostgreSQL has.
func TestDeployLongCommandsOutlastTheDatabasesTimeouts(t *testing.T) {
	t.Parallel()
	source := apptest.Start(t)
	source.User("author").Blog("text")
	export := t.TempDir() + "/export"
	runTransfer(t, source.Storage, "export", export)

	for name, c := range map[string]struct {
		lock string
		args []string
	}{
		"migrate":    {`CREATE TABLE undelivered ()`, []string{"migrate"}},
		"import":     {`LOCK TABLE follows`, []string{"import", "follows", importFile(t, "reader author\n")}},
		"import all": {`LOCK TABLE posts`, []string{"import", "all", export}},
		"export":     {`LOCK TABLE posts`, []string{"export", t.TempDir() + "/export"}},
		"check":      {`LOCK TABLE likes`, []string{"check"}},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			storage := apptest.EmptyStorage(t)
			if name != "migrate" {
				runTransfer(t, storage, "migrate")
			}
			url := storage.DatabaseURL
			for _, setting := range storage.Column(t, `SELECT name FROM pg_settings
				WHERE name IN ('statement_timeout', 'transaction_timeout', 'idle_in_transaction_session_timeout')`) {
				url += fmt.Sprintf("&%s=2s", setting)
			}
			release := faultHold(t, storage, c.lock)
			failure := make(chan string, 1)
			go func() {
				status, output := storage.Run(append(c.args, "--database-url", url)...)
				if status == 0 {
					output = ""
				}
				failure <- output
			}()
			// A migration lets go of its locks after a second, so there it is the guard against other migrations that ages.
			apptest.Eventually(t, "the command has outlasted the time-outs", func() bool {
				if len(failure) > 0 {
					t.Fatalf("the command has ended early: %s", <-failure)
				}
				return storage.Count(t, `pg_stat_activity WHERE datname = current_database() AND xact_start < now() - interval '2.5 s'`) >= 2
			})
			release()
			require.Empty(t, <-failure)
		})
	}
}
