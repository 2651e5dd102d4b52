package e2e

import (
	"fmt"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/feedline/feedline/internal/storage/postgres/db"
	"github.com/feedline/feedline/internal/test/apptest"
	"github.com/feedline/feedline/internal/test/testenv"
)

func TestDeployBehindPgBouncer(t *testing.T) {
	t.Parallel()
	for _, mode := range []string{"transaction", "session"} {
		t.Run(mode, func(t *testing.T) {
			t.Parallel()
			storage := apptest.EmptyStorage(t)
			storage.Exec(t, `ALTER DATABASE `+storage.Column(t, `SELECT current_database()::text`)[0]+` SET jit = on`)
			pooler := testenv.NewPgBouncer(t, storage.DatabaseURL, mode)
			// A wait for one of the pooler's sessions must fit into these, also on a busy machine.
			flags := []string{"--database-url", pooler.URL, "--sql-timeout=30s", "--request-timeout=30s"}
			server, scene := startFaultScene(t, storage, flags...)
			scene.requireLive(faultSubscribe(t, scene.reader))
			poolerRequireJITOff(t, server.App.Store.DB())

			// The first process fills its pools. The second then needs more sessions than the pooler has left.
			second := storage.Start(t, flags...)
			for _, at := range []*apptest.Server{server, second} {
				poolerFillPools(t, at)
				for _, reply := range inParallel(t, 60, func(i int) (apptest.Reply, error) {
					if i%2 == 0 {
						return scene.author.On(at.Endpoint).Try(apptest.BlogQuery, vars{"text": "pooled"})
					}
					return at.Anonymous().Try(`query($first: Int) { posts(first: $first) { nodes { id author { name } } } }`, vars{"first": i})
				}) {
					require.Empty(t, reply.Code(), reply.Raw)
				}
			}
			scene.requireWarmAndExact()
			runTransfer(t, storage, "check", "--database-url", pooler.URL)
			runTransfer(t, storage, "export", t.TempDir()+"/export", "--database-url", pooler.URL)

			status, output := storage.Run("import", "follows", importFile(t, "reader other\n"), "--database-url", pooler.URL)
			if mode == "session" {
				assert.Zero(t, status, output)
			} else {
				assert.Equal(t, 1, status)
				assert.Contains(t, output, "pooler in transaction mode")
			}

			assert.NotContains(t, pooler.Log(), "WARNING")
			assert.NotContains(t, server.Log()+second.Log(), "level=ERROR")
		})
	}
}

// poolerRequireJITOff asks for the setting in each way that a read can run, while another client has
// left it on in the pooler's sessions.
func poolerRequireJITOff(t *testing.T, database *db.DB) {
	ctx := t.Context()
	_, err := database.Pool().Exec(ctx, `SET jit = on`)
	require.NoError(t, err)

	type setting struct{ Jit string }
	const from = `FROM current_setting('jit') jit`
	text, err := db.QueryRow[string](ctx, database.Reads(), `SELECT jit `+from, nil)
	require.NoError(t, err)
	models, err := db.Models[setting](ctx, database.Reads(), from, nil)
	require.NoError(t, err)
	var built setting
	_, err = database.Scan(ctx, database.Select(&built).ModelTableExpr(`current_setting('jit') AS setting (jit)`))
	require.NoError(t, err)
	assert.Equal(t, []string{"off", "off", "off"}, []string{text, models[0].Jit, built.Jit})
}

// poolerFillPools keeps all of a server's connections for reads and for writes busy at the same time.
func poolerFillPools(t *testing.T, server *apptest.Server) {
	database := server.App.Store.DB()
	inParallel(t, 24, func(i int) (apptest.Reply, error) {
		return apptest.Reply{}, db.Exec(t.Context(), []db.Runner{database.Reads(), database.Writes()}[i%2], `SELECT pg_sleep(0.1)`, nil)
	})
}

// The recipe comes from the manual, and is run by an admin like those of managed services.
func TestDeployRecipeForASchemaOfItsOwn(t *testing.T) {
	t.Parallel()
	_, section, _ := strings.Cut(upgradeRead(t, "../../../docs/operations.md"), "# A schema of its own")
	_, recipe, _ := strings.Cut(section, "```sql")
	recipe, _, found := strings.Cut(recipe, "```")
	require.True(t, found)

	host := apptest.EmptyStorage(t)
	name := host.Column(t, `SELECT current_database()::text`)[0]
	admin, owner := name+"_admin", name+"_owner" // Roles belong to the whole server, which the tests share.
	urlOf := func(role string) string { return strings.Replace(host.DatabaseURL, "//feedline@", "//"+role+"@", 1) }
	host.Exec(t, fmt.Sprintf(`CREATE ROLE %[1]s LOGIN CREATEROLE; ALTER DATABASE %[2]s OWNER TO %[1]s`, admin, name))
	conn, err := pgx.Connect(t.Context(), urlOf(admin))
	require.NoError(t, err)
	defer conn.Close(t.Context())
	_, err = conn.Exec(t.Context(), strings.ReplaceAll(recipe, "feedline", owner))
	require.NoError(t, err)

	startFaultScene(t, apptest.StorageOn(t, urlOf(owner), host.Redis))
	assert.Equal(t, []string{owner}, host.Column(t, `SELECT DISTINCT schemaname::text FROM pg_tables WHERE tablename IN ('users', 'river_job')`))
}
