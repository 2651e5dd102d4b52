// Package apptest runs the real server inside a test, on real storage, and talks GraphQL to it.
package apptest

import (
	"bytes"
	"context"
	"errors"
	"log/slog"
	"net"
	"strings"
	"sync"
	"testing"

	"github.com/99designs/gqlgen/graphql"
	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/stretchr/testify/require"

	"github.com/feedline/feedline/internal/cli"
	"github.com/feedline/feedline/internal/storage/postgres"
	"github.com/feedline/feedline/internal/test/testenv"
)

// Secret signs the tokens of the users that Server.User makes.
const Secret = "a secret for tests, and 32 bytes long"

// Storage is a database and a Redis that belong to one test.
type Storage struct {
	DatabaseURL, RedisURL string
	DB                    *pgxpool.Pool
	Redis                 *testenv.Redis // nil for a cluster

	stopClock sync.Once
}

// NewStorage makes a migrated database and starts a Redis.
func NewStorage(t testing.TB) *Storage {
	redis := testenv.NewRedis(t)
	return StorageOn(t, testenv.MigratedDatabase(t, func(url string) error {
		if status, output := (&Storage{DatabaseURL: url, RedisURL: redis.URL}).Run("migrate"); status != 0 {
			return errors.New(output)
		}
		return nil
	}), redis)
}

// EmptyStorage is NewStorage with a database that Feedline has never seen.
func EmptyStorage(t testing.TB) *Storage {
	return StorageOn(t, testenv.Database(t), testenv.NewRedis(t))
}

// StorageOn is NewStorage for a test that has its own servers.
func StorageOn(t testing.TB, databaseURL string, redis *testenv.Redis) *Storage {
	db, err := pgxpool.New(context.Background(), databaseURL)
	require.NoError(t, err)
	t.Cleanup(db.Close)
	storage := &Storage{DatabaseURL: databaseURL, DB: db, Redis: redis}
	if redis != nil {
		storage.RedisURL = redis.URL
	}
	return storage
}

// Flags point a command at the storage, with the test secret.
func (s *Storage) Flags() []string {
	return []string{"--database-url", s.DatabaseURL, "--redis-url", s.RedisURL, "--jwt-secret", Secret}
}

// Run runs a feedline command on the storage, and gives its exit status and all that it printed.
func (s *Storage) Run(args ...string) (status int, output string) {
	var out syncBuffer
	status = cli.Run(context.Background(), cli.Program{Stdin: strings.NewReader(""), Stdout: &out, Stderr: &out}, append(s.Flags(), args...))
	return status, out.String()
}

// Server is a running Feedline.
type Server struct {
	*Storage
	Endpoint
	App *cli.App
	// Stop drains the server, as SIGTERM would, and waits for it. The test's end calls it too.
	Stop func()

	log        syncBuffer
	statements statementLog
}

// Start runs a server on new storage.
func Start(t testing.TB, flags ...string) *Server { return NewStorage(t).Start(t, flags...) }

// Start runs one more server on the storage. Sign-up is on and rate limits are off, unless flags,
// which come last and win, say otherwise.
func (s *Storage) Start(t testing.TB, flags ...string) *Server {
	t.Helper()
	return s.StartExtended(t, nil, flags...)
}

// StartExtended is Start with extensions of gqlgen's executor.
func (s *Storage) StartExtended(t testing.TB, extensions []graphql.HandlerExtension, flags ...string) *Server {
	t.Helper()
	settings, serve, err := cli.ParseServe(append(append(s.Flags(), "--signup=on", "--rate-limit=off"), flags...))
	require.NoError(t, err)
	serve.Extensions = extensions
	ln, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)

	server := &Server{Storage: s, Endpoint: NewEndpoint(t, "http://"+ln.Addr().String())}
	log := slog.New(slog.NewTextHandler(&server.log, &slog.HandlerOptions{Level: settings.LogLevel}))
	ctx, cancel := context.WithCancel(context.Background())
	server.App, err = cli.OpenApp(ctx, settings, postgres.Options{Log: log, Tracer: &server.statements})
	require.NoError(t, err)

	ready, ended := make(chan struct{}), make(chan error, 1)
	go func() { ended <- server.App.Serve(ctx, serve, ln, func(cli.Pages) { close(ready) }) }()
	select {
	case <-ready:
	case err := <-ended:
		t.Fatalf("the server did not start: %v", err)
	}
	server.Stop = sync.OnceFunc(func() {
		cancel()
		if err := <-ended; err != nil {
			t.Errorf("the server ended with: %v", err)
		}
		server.App.Close()
	})
	t.Cleanup(func() {
		if server.Stop(); t.Failed() {
			t.Logf("the server's log:\n%s", server.Log())
		}
	})
	return server
}

// StopRedis stops Redis and waits until the server has noticed. From then on SQL answers alone.
func (s *Server) StopRedis(t testing.TB) {
	t.Helper()
	s.Redis.Stop()
	Eventually(t, "Redis is not in use", func() bool { return !s.App.Redis.Up() })
}

// Log gives all that the server has logged.
func (s *Server) Log() string { return s.log.String() }

type syncBuffer struct {
	mu  sync.Mutex
	buf bytes.Buffer
}

func (b *syncBuffer) Write(p []byte) (int, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.buf.Write(p)
}

func (b *syncBuffer) String() string {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.buf.String()
}
