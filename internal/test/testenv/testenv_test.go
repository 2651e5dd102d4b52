package testenv_test

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"net"
	"os"
	"os/exec"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/feedline/feedline/internal/test/testenv"
)

func TestMain(m *testing.M) { os.Exit(testenv.Main(m)) }

func TestDatabasesAreSeparateAndUTF8(t *testing.T) {
	t.Parallel()
	for range 2 {
		conn, err := pgx.Connect(t.Context(), testenv.Database(t))
		require.NoError(t, err)
		_, err = conn.Exec(t.Context(), "CREATE TABLE once ()")
		require.NoError(t, err)
		assert.Equal(t, "UTF8", conn.PgConn().ParameterStatus("server_encoding"))
		require.NoError(t, conn.Close(t.Context()))
	}
}

func TestPostgresStopsAndComesBack(t *testing.T) {
	t.Parallel()
	server := testenv.NewPostgres(t)
	server.Stop()
	_, err := pgx.Connect(t.Context(), server.URL)
	require.Error(t, err)
	server.Start()
	conn, err := pgx.Connect(t.Context(), server.URL)
	require.NoError(t, err)
	require.NoError(t, conn.Close(t.Context()))
}

func TestRedisHangsAndReturnsToItsSnapshot(t *testing.T) {
	t.Parallel()
	server, ctx := testenv.NewRedis(t), t.Context()
	require.NoError(t, server.Client.Set(ctx, "key", "saved", 0).Err())
	require.NoError(t, server.Client.Save(ctx).Err())
	require.NoError(t, server.Client.Set(ctx, "key", "lost", 0).Err())

	server.Pause()
	brief, cancel := context.WithTimeout(ctx, 100*time.Millisecond)
	defer cancel()
	require.Error(t, server.Client.Ping(brief).Err())
	server.Resume()
	assert.Equal(t, "lost", server.Client.Get(ctx, "key").Val())

	server.Stop()
	server.Start()
	assert.Equal(t, "saved", server.Client.Get(ctx, "key").Val())
}

func TestRedisRunsAsSentinel(t *testing.T) {
	t.Parallel()
	server := testenv.NewRedis(t, "--sentinel")
	assert.Contains(t, server.Client.Info(t.Context(), "server").Val(), "_mode:sentinel")
}

func TestServersEndWithAKilledTestBinary(t *testing.T) {
	t.Parallel()
	if os.Getenv("TESTENV_VICTIM") != "" {
		fmt.Println(testenv.NewRedis(t).Addr, testenv.Database(t), testenv.Dir(t))
		_, _ = io.Copy(io.Discard, os.Stdin)
		return
	}
	victim := exec.Command(os.Args[0], "-test.run=^"+t.Name()+"$")
	victim.Env = append(os.Environ(), "TESTENV_VICTIM=1")
	_, err := victim.StdinPipe()
	require.NoError(t, err)
	output, err := victim.StdoutPipe()
	require.NoError(t, err)
	require.NoError(t, victim.Start())
	var redisAddr, databaseURL, dir string
	_, err = fmt.Fscan(bufio.NewReader(output), &redisAddr, &databaseURL, &dir)
	require.NoError(t, err)
	database, err := pgx.Connect(t.Context(), databaseURL)
	require.NoError(t, err)
	defer database.Close(t.Context())

	require.NoError(t, victim.Process.Kill())
	require.Error(t, victim.Wait())

	require.EventuallyWithT(t, func(c *assert.CollectT) {
		assert.Error(c, database.Ping(t.Context()))
		assert.NoDirExists(c, dir)
		if conn, err := net.Dial("tcp", redisAddr); err == nil {
			_ = conn.Close()
			c.Errorf("Redis still listens")
		}
	}, 30*time.Second, 20*time.Millisecond)
}
