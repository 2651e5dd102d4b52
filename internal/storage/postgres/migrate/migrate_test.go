package migrate_test

import (
	"context"
	"log/slog"
	"os"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/fstest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/feedline/feedline/internal/storage/postgres/db"
	"github.com/feedline/feedline/internal/storage/postgres/migrate"
	"github.com/feedline/feedline/internal/test/testenv"
)

func TestMain(m *testing.M) { os.Exit(testenv.Main(m)) }

var quiet = slog.New(slog.DiscardHandler)

func open(t *testing.T) *db.DB {
	database, err := db.Open(t.Context(), testenv.Database(t), db.Options{Timeout: time.Minute, Log: quiet})
	require.NoError(t, err)
	t.Cleanup(database.Close)
	return database
}

func files(scripts ...string) fstest.MapFS {
	all := fstest.MapFS{}
	for i, script := range scripts {
		all[string(rune('1'+i))+".sql"] = &fstest.MapFile{Data: []byte(script)}
	}
	return all
}

func holds(t *testing.T, database *db.DB, condition string) (ok bool) {
	require.NoError(t, database.Pool().QueryRow(t.Context(), `SELECT `+condition).Scan(&ok))
	return ok
}

const (
	table      = `CREATE TYPE colour AS ENUM ('red'); CREATE TABLE things (colour colour)`
	buildIndex = "-- no transaction\n\nDROP INDEX CONCURRENTLY IF EXISTS by_colour;\n\nCREATE INDEX CONCURRENTLY by_colour ON things (colour);\n"
	indexValid = `(SELECT indisvalid FROM pg_index WHERE indexrelid = 'by_colour'::regclass)`
)

func TestParallelStartsUseANewEnumValueAndBuildAnIndex(t *testing.T) {
	t.Parallel()
	database := open(t)
	all := files(table, `ALTER TYPE colour ADD VALUE 'blue'`, `INSERT INTO things VALUES ('blue')`, buildIndex)
	var wg sync.WaitGroup
	applied := make([][]string, 3)
	for i := range applied {
		wg.Go(func() {
			var err error
			applied[i], err = migrate.Up(t.Context(), database, all, quiet)
			assert.NoError(t, err)
		})
	}
	wg.Wait()
	assert.Equal(t, []string{"1.sql", "2.sql", "3.sql", "4.sql"}, slices.Concat(applied...))
	assert.True(t, holds(t, database, `(SELECT count(*) FROM things) = 1 AND `+indexValid))
}

func TestAFailedFileLeavesNothingAndKeepsThoseBefore(t *testing.T) {
	t.Parallel()
	database := open(t)
	applied, err := migrate.Up(t.Context(), database, files(table, `INSERT INTO things VALUES ('red'); SELECT 1 / 0`), quiet)
	require.ErrorContains(t, err, "apply migration 2.sql")
	assert.Equal(t, []string{"1.sql"}, applied)
	assert.True(t, holds(t, database, `NOT EXISTS (TABLE things) AND (SELECT count(*) FROM feedline_migrations) = 1`))
}

func TestACanceledFileIsRunAgain(t *testing.T) {
	t.Parallel()
	const canceledOnce = `SELECT pg_cancel_backend(pg_backend_pid()), pg_sleep(60) WHERE nextval('tries') = 1`
	applied, err := migrate.Up(t.Context(), open(t), files(`CREATE SEQUENCE tries`, canceledOnce), quiet)
	require.NoError(t, err)
	assert.Equal(t, []string{"1.sql", "2.sql"}, applied)

	_, err = migrate.Up(t.Context(), open(t), files(`SELECT pg_cancel_backend(pg_backend_pid()), pg_sleep(60)`), quiet)
	assert.True(t, db.HasCode(err, db.CodeCanceled), err)
}

// lines is a log that a test can wait on.
type lines chan string

func (l lines) Write(p []byte) (int, error) { l <- string(p); return len(p), nil }

func TestAnIndexBuildShowsProgressAndSurvivesAKill(t *testing.T) {
	t.Parallel()
	database, ctx := open(t), t.Context()
	_, err := migrate.Up(ctx, database, files(table), quiet)
	require.NoError(t, err)
	writer, err := database.Pool().Begin(ctx) // The build waits for this, half made.
	require.NoError(t, err)
	defer writer.Rollback(context.Background()) //nolint:errcheck // It has ended, unless the test has failed.
	_, err = writer.Exec(ctx, `INSERT INTO things VALUES ('red')`)
	require.NoError(t, err)

	log, ended := make(lines, 100), make(chan error)
	go func() {
		_, err := migrate.Up(ctx, database, files(table, buildIndex), slog.New(slog.NewTextHandler(log, nil)))
		ended <- err
	}()
	for line := ""; !strings.Contains(line, "migration=2.sql") || !strings.Contains(line, "things: waiting for writers"); {
		line = <-log
	}
	require.True(t, holds(t, database, `pg_terminate_backend(pid) FROM pg_stat_progress_create_index WHERE datname = current_database()`))
	require.Error(t, <-ended)
	require.NoError(t, writer.Commit(ctx))
	require.False(t, holds(t, database, indexValid))

	applied, err := migrate.Up(ctx, database, files(table, buildIndex), quiet)
	require.NoError(t, err)
	assert.Equal(t, []string{"2.sql"}, applied)
	assert.True(t, holds(t, database, indexValid))
}
