package testenv

import (
	"context"
	"net"
	"strconv"
	"syscall"
	"testing"

	"github.com/redis/go-redis/v9"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/feedline/feedline/internal/cli/localstack/daemon"
)

// Redis is a server of one test's own, on a loopback port.
type Redis struct {
	URL string
	// Addr is the host and port of URL.
	Addr   string
	Client *redis.Client

	t      testing.TB
	server *daemon.Daemon
}

// NewRedis starts a server that ends with the test. extraArgs follow a writable configuration
// file on its command line, so "--sentinel" and "--cluster-enabled", "yes" work too.
func NewRedis(t testing.TB, extraArgs ...string) *Redis {
	t.Helper()
	port := strconv.Itoa(FreePort(t))
	addr := net.JoinHostPort("127.0.0.1", port)
	r := &Redis{
		URL:    "redis://" + addr,
		Addr:   addr,
		Client: redis.NewClient(&redis.Options{Addr: addr, ContextTimeoutEnabled: true}),
		t:      t,
		server: daemon.Redis(Dir(t), append([]string{"--bind", "127.0.0.1", "--port", port}, extraArgs...)...),
	}
	t.Cleanup(func() {
		_ = r.Client.Close()
		assert.NoError(t, r.server.Stop())
	})
	r.Start()
	return r
}

// Stop kills the server, which saves nothing.
func (r *Redis) Stop() {
	r.t.Helper()
	require.NoError(r.t, r.server.Stop())
}

// Start brings a stopped server back at the same address, with the snapshot that SAVE wrote, if any.
func (r *Redis) Start() {
	r.t.Helper()
	require.NoError(r.t, r.server.Ensure(context.Background()))
}

// Pause makes the server hang: connections stay open, and nothing is answered.
func (r *Redis) Pause() {
	r.t.Helper()
	require.NoError(r.t, r.server.Signal(syscall.SIGSTOP))
}

// Resume undoes Pause.
func (r *Redis) Resume() {
	r.t.Helper()
	require.NoError(r.t, r.server.Signal(syscall.SIGCONT))
}
