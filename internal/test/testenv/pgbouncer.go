package testenv

import (
	"fmt"
	"net"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/feedline/feedline/internal/cli/localstack/daemon"
)

// PgBouncer is a connection pooler of one test's own. It has the default settings, but for its pool mode.
type PgBouncer struct {
	// URL names the database, through the pooler.
	URL string

	t       testing.TB
	logPath string
}

// NewPgBouncer starts a pooler in front of a database from Database. mode is "session" or "transaction".
func NewPgBouncer(t testing.TB, databaseURL, mode string) *PgBouncer {
	t.Helper()
	program, err := exec.LookPath("pgbouncer")
	if err != nil {
		program, err = exec.LookPath("/usr/sbin/pgbouncer")
	}
	require.NoError(t, err, "install PgBouncer: scripts/install-deps.sh pgbouncer")
	database, err := url.Parse(databaseURL)
	require.NoError(t, err)

	// PgBouncer may run as another user, who cannot reach the server's socket, so it gets a port.
	server := &Proxy{network: "unix", addr: filepath.Join(database.Query().Get("host"), filepath.Base(daemon.PostgresSocket))}
	_, serverPort, err := net.SplitHostPort(server.listen(t, relayAll, relayAll))
	require.NoError(t, err)
	dir, port := Dir(t), FreePort(t)
	config := fmt.Sprintf(`
[databases]
pooled = host=127.0.0.1 port=%s dbname=%s user=%s
[pgbouncer]
listen_addr = 127.0.0.1
listen_port = %d
unix_socket_dir =
auth_type = any
pool_mode = %s
`, serverPort, strings.TrimPrefix(database.Path, "/"), daemon.Database, port, mode)
	require.NoError(t, os.WriteFile(dir+"/pgbouncer.ini", []byte(config), 0o600))

	p := &PgBouncer{URL: fmt.Sprintf("postgres://%s@127.0.0.1:%d/pooled?sslmode=disable", daemon.Database, port), t: t, logPath: dir + "/log"}
	log, err := os.Create(p.logPath)
	require.NoError(t, err)
	defer log.Close()
	cmd := exec.Command(program, dir+"/pgbouncer.ini")
	if os.Geteuid() == 0 { // It refuses to run as root.
		cmd.Args = append(cmd.Args, "--user=nobody")
	}
	cmd.Stdout, cmd.Stderr = log, log
	require.NoError(t, cmd.Start())
	Guard(t, cmd.Process)
	t.Cleanup(func() {
		_ = cmd.Process.Kill()
		_ = cmd.Wait()
	})
	for deadline := time.Now().Add(time.Minute); !strings.Contains(p.Log(), "process up"); time.Sleep(10 * time.Millisecond) {
		require.True(t, time.Now().Before(deadline), "PgBouncer did not start: %s", p.Log())
	}
	return p
}

// Log returns all that the pooler has logged.
func (p *PgBouncer) Log() string {
	log, err := os.ReadFile(p.logPath)
	require.NoError(p.t, err)
	return string(log)
}
