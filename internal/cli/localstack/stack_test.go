package localstack_test

import (
	"context"
	"log/slog"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/redis/go-redis/v9"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"

	"github.com/feedline/feedline/internal/cli/localstack"
	"github.com/feedline/feedline/internal/cli/localstack/daemon"
	"github.com/feedline/feedline/internal/test/testenv"
)

func TestMain(m *testing.M) { os.Exit(testenv.Main(m)) }

func TestDataAndSecretSurviveARestartInAnyFolder(t *testing.T) {
	t.Parallel()
	for name, folder := range map[string]string{
		"odd characters": `my "döc's" 100% a+b&c=$d#?`,
		"comma":          "a,b",
		"long":           strings.Repeat("long", 50),
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			dir := filepath.Join(testenv.Dir(t), folder)
			first := open(t, dir)
			query(t, first, "CREATE TABLE kept AS SELECT 'żółć' AS word")
			require.NoError(t, pingRedis(first))
			require.NoError(t, first.Close())
			requireStopped(t, dir)

			second := open(t, dir)
			assert.Equal(t, "4", query(t, second, "SELECT length(word) FROM kept"))
			assert.Equal(t, first.JWTSecret, second.JWTSecret)
		})
	}
}

func TestStackIsPrivateAndDurable(t *testing.T) {
	t.Parallel()
	dir := testenv.Dir(t)
	require.NoError(t, os.Chmod(dir, 0o755))
	stack := open(t, dir)

	assert.Empty(t, query(t, stack, "SHOW listen_addresses"))
	assert.Equal(t, "on", query(t, stack, "SHOW fsync"))
	client := redisClient(stack)
	defer client.Close()
	assert.Equal(t, "0", client.ConfigGet(t.Context(), "port").Val()["port"])
	entries, err := os.ReadDir(dir)
	require.NoError(t, err)
	for _, entry := range entries {
		info, err := entry.Info()
		require.NoError(t, err)
		assert.Zero(t, info.Mode().Perm()&0o077, "%s is open to others", entry.Name())
	}
}

func TestConcurrentOpensShareOneStackAndTheLastOneOutStopsIt(t *testing.T) {
	t.Parallel()
	dir := testenv.Dir(t)
	stacks := make([]*localstack.Stack, 5)
	var group errgroup.Group
	for i := range stacks {
		group.Go(func() (err error) {
			stacks[i], err = localstack.Open(t.Context(), dir, slog.New(slog.DiscardHandler))
			return err
		})
	}
	require.NoError(t, group.Wait())

	started := query(t, stacks[0], "SELECT pg_postmaster_start_time()")
	for _, stack := range stacks {
		assert.Equal(t, started, query(t, stack, "SELECT pg_postmaster_start_time()"))
		assert.Equal(t, stacks[0].JWTSecret, stack.JWTSecret)
		require.NoError(t, pingRedis(stack))
		require.NoError(t, stack.Close())
	}
	requireStopped(t, dir)
}

func TestKilledServersAreRestartedWithTheirData(t *testing.T) {
	t.Parallel()
	dir := testenv.Dir(t)
	stack := open(t, dir)
	query(t, stack, "CREATE TABLE kept AS SELECT 1 AS n")
	started := query(t, stack, "SELECT pg_postmaster_start_time()")

	require.NoError(t, daemon.Redis(dir).Stop())
	require.NoError(t, daemon.Postgres(dir).Signal(syscall.SIGKILL))

	require.EventuallyWithT(t, func(c *assert.CollectT) {
		assert.NoError(c, pingRedis(stack))
		assert.NotEqual(c, started, query(c, stack, "SELECT pg_postmaster_start_time() FROM kept"))
	}, time.Minute, 100*time.Millisecond)
}

// After a reboot the recorded pid may be anyone's. Here it is the test's own.
func TestStalePidOfALivingProcessIsLeftAlone(t *testing.T) {
	t.Parallel()
	dir := testenv.Dir(t)
	require.NoError(t, open(t, dir).Close())
	pid := []byte(strconv.Itoa(os.Getpid()) + "\n")
	for _, name := range []string{"postgres.pid", "redis.pid", "postgres/postmaster.pid"} {
		require.NoError(t, os.WriteFile(filepath.Join(dir, name), pid, 0o600))
	}
	assert.Equal(t, "1", query(t, open(t, dir), "SELECT 1"))
}

func TestInterruptedFirstStartIsRedone(t *testing.T) {
	t.Parallel()
	dir := testenv.Dir(t)
	ctx, cancel := context.WithCancel(t.Context())
	opened := make(chan error)
	go func() {
		_, err := localstack.Open(ctx, dir, slog.New(slog.DiscardHandler))
		opened <- err
	}()
	require.EventuallyWithT(t, func(c *assert.CollectT) {
		assert.FileExists(c, filepath.Join(dir, "postgres.new", "PG_VERSION"))
	}, time.Minute, time.Millisecond)
	cancel()
	require.ErrorIs(t, <-opened, context.Canceled)
	requireStopped(t, dir)

	assert.Equal(t, "1", query(t, open(t, dir), "SELECT 1"))
}

func TestFailuresAreOneLineAndLeaveNothingRunning(t *testing.T) {
	t.Parallel()
	dir := testenv.Dir(t)
	require.NoError(t, open(t, dir).Close())
	for _, broken := range []struct{ file, content, want string }{
		{"postgres/postgresql.auto.conf", "nonsense = 1\n", "PostgreSQL did not start: configuration file"},
		{"postgres/PG_VERSION", "99\n", "written by PostgreSQL 99, which is not installed"},
		{"jwt-secret", "short\n", "fewer than 32 bytes"},
	} {
		require.NoError(t, os.WriteFile(filepath.Join(dir, broken.file), []byte(broken.content), 0o600))
		_, err := localstack.Open(t.Context(), dir, slog.New(slog.DiscardHandler))
		require.ErrorContains(t, err, broken.want)
		assert.NotContains(t, err.Error(), "\n")
		requireStopped(t, dir)
	}
}

func TestSecretStartsNothing(t *testing.T) {
	t.Parallel()
	dir := filepath.Join(testenv.Dir(t), "new")
	secret, err := localstack.Secret(dir)
	require.NoError(t, err)
	assert.GreaterOrEqual(t, len(secret), 32)
	assert.NoDirExists(t, filepath.Join(dir, "postgres"))
	again, err := localstack.Secret(dir)
	require.NoError(t, err)
	assert.Equal(t, secret, again)
}

func open(t *testing.T, dir string) *localstack.Stack {
	t.Helper()
	stack, err := localstack.Open(t.Context(), dir, slog.New(slog.DiscardHandler))
	require.NoError(t, err)
	t.Cleanup(func() { assert.NoError(t, stack.Close()) })
	return stack
}

func requireStopped(t *testing.T, dir string) {
	t.Helper()
	require.False(t, daemon.Postgres(dir).Running())
	require.False(t, daemon.Redis(dir).Running())
}

// query returns the first value of a statement's result as text, if there is one.
func query(t require.TestingT, stack *localstack.Stack, statement string) string {
	ctx := context.Background()
	conn, err := pgx.Connect(ctx, stack.DatabaseURL)
	require.NoError(t, err)
	defer conn.Close(ctx)
	results, err := conn.PgConn().Exec(ctx, statement).ReadAll()
	require.NoError(t, err)
	if len(results[0].Rows) == 0 {
		return ""
	}
	return string(results[0].Rows[0][0])
}

func redisClient(stack *localstack.Stack) *redis.Client {
	options, err := redis.ParseURL(stack.RedisURL)
	if err != nil {
		panic(err)
	}
	return redis.NewClient(options)
}

func pingRedis(stack *localstack.Stack) error {
	client := redisClient(stack)
	defer client.Close()
	return client.Ping(context.Background()).Err()
}
