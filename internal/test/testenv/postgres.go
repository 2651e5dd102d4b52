package testenv

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/jackc/pgx/v5/pgconn"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/feedline/feedline/internal/cli/localstack/daemon"
)

// Database returns the URL of a new, empty UTF8 database on a server that the package's tests share.
func Database(t testing.TB) string {
	t.Helper()
	cluster, err := shared.forEmpty.get(newSharedCluster)
	require.NoError(t, err)
	return copyDatabase(t, cluster, "template1")
}

// MigratedDatabase is Database with Feedline's tables. It is a copy of one on which migrate has run, once
// for all the package's tests. migrate must close its connections.
//
// These copies have a server apart from the empty databases. A migration makes every session of its server
// read the catalog again, which would upset the tests that count pages.
func MigratedDatabase(t testing.TB, migrate func(url string) error) string {
	t.Helper()
	cluster, err := shared.forMigrated.get(func() (*cluster, error) {
		cluster, err := newSharedCluster()
		if err == nil {
			err = cluster.exec("CREATE DATABASE migrated")
		}
		if err == nil {
			err = migrate(daemon.PostgresURL(cluster.dir, "migrated"))
		}
		return cluster, err
	})
	require.NoError(t, err)
	return copyDatabase(t, cluster, "migrated")
}

// copyDatabase drops the copy when the test ends, or hundreds would take memory and keep autovacuum busy.
func copyDatabase(t testing.TB, cluster *cluster, template string) string {
	t.Helper()
	name := fmt.Sprintf("test_%d", cluster.databases.Add(1))
	require.NoError(t, cluster.exec("CREATE DATABASE "+name+" TEMPLATE "+template))
	t.Cleanup(func() {
		assert.NoError(t, cluster.exec(
			`SELECT pg_stat_statements_reset(0, oid, 0) FROM pg_database WHERE datname = '`+name+`'`, "DROP DATABASE IF EXISTS "+name+" (FORCE)"))
	})
	return daemon.PostgresURL(cluster.dir, name)
}

// Postgres is a server of one test's own, for tests that take it away.
type Postgres struct {
	// URL names an empty UTF8 database.
	URL string

	t      testing.TB
	dir    string
	server *daemon.Daemon
}

// NewPostgres starts a server that ends with the test.
func NewPostgres(t testing.TB) *Postgres {
	t.Helper()
	cluster, err := newCluster()
	require.NoError(t, err)
	return own(t, cluster)
}

func own(t testing.TB, cluster *cluster) *Postgres {
	t.Cleanup(func() {
		assert.NoError(t, cluster.server.Stop())
		assert.NoError(t, os.RemoveAll(cluster.dir))
	})
	return &Postgres{URL: daemon.PostgresURL(cluster.dir, daemon.Database), t: t, dir: cluster.dir, server: cluster.server}
}

// Stop cuts all connections and shuts the server down. Committed data stays.
func (p *Postgres) Stop() {
	p.t.Helper()
	require.NoError(p.t, p.server.Stop())
}

// Start brings a stopped server back at the same URL.
func (p *Postgres) Start() {
	p.t.Helper()
	require.NoError(p.t, p.server.Ensure(context.Background()))
}

// Standby starts a read-only copy of the server, which receives nothing further. It restarts the original.
func (p *Postgres) Standby() *Postgres {
	p.t.Helper()
	return p.standby("")
}

// StreamingStandby is Standby for a copy that streams from the server that a proxy leads to.
func (p *Postgres) StreamingStandby(from *Proxy) *Postgres {
	p.t.Helper()
	return p.standby("primary_conninfo='" + from.URL + "'\nwal_retrieve_retry_interval=50\n")
}

// Exec runs a statement on a connection of its own.
func (p *Postgres) Exec(statement string) {
	p.t.Helper()
	require.NoError(p.t, (&cluster{dir: p.dir}).exec(statement))
}

// Promote makes a standby a primary of its own.
func (p *Postgres) Promote() {
	p.t.Helper()
	p.Exec(`SELECT pg_promote(wait => false)`)
	takesWrites := func() bool { return (&cluster{dir: p.dir}).exec(`SELECT pg_current_xact_id()`) == nil }
	require.Eventually(p.t, takesWrites, time.Minute, 10*time.Millisecond)
}

// Kill ends the server at once, without a checkpoint or a word to its clients.
func (p *Postgres) Kill() {
	p.t.Helper()
	require.NoError(p.t, p.server.Signal(syscall.SIGQUIT))
	p.Stop()
}

func (p *Postgres) standby(settings string) *Postgres {
	p.t.Helper()
	dir := Dir(p.t)
	p.Stop()
	output, err := exec.Command("cp", "-a", p.dir+"/postgres", dir).CombinedOutput()
	require.NoError(p.t, err, "%s", output)
	p.Start()
	require.NoError(p.t, os.WriteFile(dir+"/postgres/standby.signal", nil, 0o644))
	require.NoError(p.t, os.WriteFile(dir+"/postgres/postgresql.auto.conf", []byte(settings), 0o644))
	standby, err := startCluster(dir)
	require.NoError(p.t, err)
	return own(p.t, standby)
}

type cluster struct {
	dir       string
	server    *daemon.Daemon
	databases atomic.Int64
}

func newSharedCluster() (*cluster, error) {
	cluster, err := newCluster()
	if err != nil {
		return cluster, err
	}
	return cluster, cluster.exec(`CREATE EXTENSION pg_stat_statements`)
}

func newCluster() (*cluster, error) {
	dir, err := newDir()
	if err != nil {
		return nil, err
	}
	return startCluster(dir)
}

func startCluster(dir string) (*cluster, error) {
	server := daemon.Postgres(dir, "fsync=off", "full_page_writes=off", "max_connections=500",
		"jit=off", "random_page_cost=1.1",
		"shared_preload_libraries=pg_stat_statements", "pg_stat_statements.max=10000", "pg_stat_statements.track_utility=off")
	return &cluster{dir: dir, server: server}, server.Ensure(context.Background())
}

func (c *cluster) exec(statements ...string) error {
	ctx := context.Background()
	conn, err := pgconn.Connect(ctx, daemon.PostgresURL(c.dir, daemon.Database))
	if err != nil {
		return err
	}
	defer conn.Close(ctx)
	for _, statement := range statements {
		if err := conn.Exec(ctx, statement).Close(); err != nil {
			return err
		}
	}
	return nil
}
