package e2e

import (
	"fmt"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/feedline/feedline/internal/test/apptest"
	"github.com/feedline/feedline/internal/test/testenv"
)

func TestFaultPostgresDown(t *testing.T) {
	t.Parallel()
	postgres := testenv.NewPostgres(t)
	storage := apptest.StorageOn(t, postgres.URL, testenv.NewRedis(t))
	server, scene := startFaultScene(t, storage, faultNoTimeouts...)
	events := faultSubscribe(t, scene.reader)

	postgres.Stop()
	for range 15 { // more than the pools have dead connections
		for _, reply := range []apptest.Reply{
			scene.reader.Do(apptest.FeedQuery),
			scene.author.Do(apptest.BlogQuery, apptest.Vars{"text": "refused"}),
		} {
			require.Equal(t, "UNAVAILABLE", reply.Code(), reply.Raw)
			assert.NotContains(t, reply.Raw, "PGSQL", "the database's address")
		}
	}
	operateRequireHealth(t, server.Endpoint, "/healthz", 200, `"status":"ok"`)
	operateRequireHealth(t, server.Endpoint, "/readyz", 503, `"postgres":"down"`)

	postgres.Start()
	storage.DB.Reset()
	operateRequireHealth(t, server.Endpoint, "/readyz", 200, `"status":"ok"`)
	scene.requireExact()
	scene.requireRecovery()
	scene.requireLive(events)
	assert.Zero(t, storage.Count(t, `posts WHERE title = 'refused'`))
}

// A copy made with CREATE DATABASE ... TEMPLATE is the hardest backup to tell from its original: it
// has the same server and the same table ids.
func TestFaultPostgresRestoredBesideTheOldRedis(t *testing.T) {
	t.Parallel()
	original := apptest.NewStorage(t)
	server, scene := startFaultScene(t, original, "--fanout=push")
	name := original.Column(t, `SELECT current_database()::text`)[0]
	server.Stop()
	original.DB.Reset()
	admin, err := pgx.Connect(t.Context(), strings.Replace(original.DatabaseURL, "/"+name+"?", "/postgres?", 1))
	require.NoError(t, err)
	defer admin.Close(t.Context())
	_, err = admin.Exec(t.Context(), fmt.Sprintf(`CREATE DATABASE %[1]s_copy TEMPLATE %[1]s`, name))
	require.NoError(t, err)

	moveTo := func(storage *apptest.Storage) *apptest.Server {
		server := storage.Start(t, "--fanout=push")
		scene.storage, scene.meter = storage, server
		scene.author, scene.other, scene.reader = scene.author.On(server.Endpoint), scene.other.On(server.Endpoint), scene.reader.On(server.Endpoint)
		return server
	}
	server = moveTo(original)
	scene.write()
	scene.requireWarmAndExact()
	server.Stop()

	// The copy gives the lost ids and versions to other rows.
	moveTo(apptest.StorageOn(t, strings.Replace(original.DatabaseURL, "/"+name+"?", "/"+name+"_copy?", 1), original.Redis))
	scene.other.Blog("not in the feed")
	scene.other.Act("follow", scene.author.ID)
	scene.requireWarmAndExact()
}

func TestFaultPostgresLosesCommitsWhileRedisIsDown(t *testing.T) {
	t.Parallel()
	s := apptest.Start(t, "--no-workers")
	reader, author := s.User("reader"), s.User("author")
	blog := author.Blog("text")
	s.StopRedis(t)
	require.Empty(t, reader.Feed(nil).IDs)

	// This stands for a crash, and a follow after it that gets the inbox version which the process has seen before.
	s.Exec(t, `DELETE FROM crash_marker`)
	s.Exec(t, `INSERT INTO follows (follower_id, target_id, target_kind) VALUES ($1, $2, 'user')`, apptest.Number(reader.ID), apptest.Number(author.ID))
	require.NoError(t, s.App.Store.SyncChanges(t.Context()))
	require.Equal(t, []string{blog}, reader.Feed(nil).IDs)
}
