package e2e

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/feedline/feedline/internal/feature/feed"
	"github.com/feedline/feedline/internal/test/apptest"
)

func spawnFaultScene(t *testing.T, flags ...string) (*apptest.Process, *faultScene) {
	server := apptest.NewStorage(t).Spawn(t, "serve", flags...)
	return server, newFaultScene(t, server.Storage, server.Endpoint, server)
}

// faultWindowHas reports whether Redis has an id in the window of a list, whatever reads would make of it.
func faultWindowHas(t *testing.T, storage *apptest.Storage, list, owner, id string) bool {
	t.Helper()
	client := storage.Redis.Client
	keys := client.Keys(t.Context(), fmt.Sprintf("feedline:*:%s:%d", list, apptest.Number(owner))).Val()
	require.Len(t, keys, 1)
	return slices.ContainsFunc(client.ZRange(t.Context(), keys[0], 0, -1).Val(), func(member string) bool {
		return strings.HasPrefix(member, fmt.Sprintf("%016d", apptest.Number(id)))
	})
}

func TestFaultKillBetweenCommitAndRedis(t *testing.T) {
	t.Parallel()
	server, scene := spawnFaultScene(t, "--no-workers")
	scene.requireExactUntilWarm()
	posts, follows := server.Count(t, "posts"), server.Count(t, "follows")

	faultRedisDo(t, server.Redis, "CLIENT", "PAUSE", "600000", "WRITE")
	published := faultSend(scene.author, apptest.BlogQuery, apptest.Vars{"text": "committed"})
	followed := faultSend(scene.other, apptest.ActQuery("follow"), apptest.Vars{"id": scene.author.ID})
	apptest.Eventually(t, "both have committed", func() bool { return server.Count(t, "posts") > posts && server.Count(t, "follows") > follows })
	server.Kill()
	_, _ = <-published, <-followed
	faultRedisDo(t, server.Redis, "CLIENT", "KILL", "TYPE", "normal") // with the commands that they had sent
	faultRedisDo(t, server.Redis, "CLIENT", "UNPAUSE")
	require.False(t, faultWindowHas(t, server.Storage, "followers", scene.author.ID, scene.other.ID))

	server.Restart()
	scene.requireExactUntilWarm()
	server.Spawn(t, "worker")
	scene.requireWarmAndExact()
	operateRequireCheck(t, server.Storage)
}

func TestFaultKillBeforeCommit(t *testing.T) {
	t.Parallel()
	server, scene := spawnFaultScene(t, "--no-workers")
	rows := func() (counts []int) {
		for _, table := range []string{"posts", "undelivered", "river_job", "users WHERE comment_count > 0"} {
			counts = append(counts, server.Count(t, table))
		}
		return counts
	}
	before := rows()

	release := faultHold(t, server.Storage, `LOCK TABLE river_job IN EXCLUSIVE MODE`)
	reply := faultSend(scene.author, apptest.CommentQuery, apptest.Vars{"text": "half written", "on": scene.question})
	faultAwaitBlocked(t, server.Storage, 1)
	server.Kill()
	release()
	require.Empty(t, (<-reply).Raw)

	server.Restart()
	assert.Equal(t, before, rows())
	scene.requireExactUntilWarm()
	operateRequireCheck(t, server.Storage)
}

func TestFaultKillInRebuild(t *testing.T) {
	t.Parallel()
	server, scene := spawnFaultScene(t)
	scene.requireWarmAndExact()
	faultRedisDo(t, server.Redis, "FLUSHALL")

	release := faultHold(t, server.Storage, `LOCK TABLE posts`)
	reply := faultSend(scene.reader, apptest.FeedQuery, nil)
	apptest.Eventually(t, "the rebuild has begun", func() bool { return len(faultMarkedKeys(t, server.Redis)) > 0 })
	server.Kill()
	<-reply
	release()

	server.Restart()
	scene.write() // Its deliveries land in the half-built inbox.
	server.AwaitJobs(t)
	scene.requireExact()
	faultExpireMarks(t, server.Redis)
	scene.requireWarmAndExact()
}

// faultCrowd is an author whose fan-outs stop between two chunks until release. The scene's reader
// is in the second, and early in the first.
type faultCrowd struct {
	early   *apptest.Client
	release func()
}

func newFaultCrowd(scene *faultScene) faultCrowd {
	t, storage := scene.t, scene.storage
	storage.Exec(t, `
		WITH crowd AS (INSERT INTO users (handle, followed_user_count) SELECT 'crowd' || n, 1 FROM generate_series(1, $2::int) n RETURNING id),
		active AS (INSERT INTO readers (user_id, active_until) SELECT id, now() + interval '1 day' FROM crowd),
		counted AS (UPDATE users SET follower_count = follower_count + $2::int WHERE id = $1)
		INSERT INTO follows (follower_id, target_id, target_kind) SELECT id, $1, 'user' FROM crowd`,
		apptest.Number(scene.author.ID), feed.ChunkSize+10)
	early := scene.author.User("early")
	early.Act("follow", scene.author.ID)
	apptest.Eventually(t, "the early follower has an inbox", func() bool {
		fallbacks := scene.meter.Metric("feedline_sql_fallbacks_total")
		early.Feed(nil)
		return scene.meter.Metric("feedline_sql_fallbacks_total") == fallbacks
	})

	// Looking at one follower of the second chunk now waits for a lock.
	gate := storage.Column(t, `SELECT id::text FROM users WHERE handle = 'crowd1'`)[0]
	storage.Exec(t, `
		ALTER TABLE readers RENAME TO all_readers;
		CREATE FUNCTION pass() RETURNS boolean LANGUAGE plpgsql AS 'BEGIN PERFORM pg_advisory_xact_lock_shared(-1); RETURN true; END';
		CREATE VIEW readers AS SELECT * FROM all_readers WHERE user_id <> `+gate+` OR pass()`)
	unlock := faultHold(t, storage, `SELECT pg_advisory_xact_lock(-1)`)
	return faultCrowd{early, func() {
		unlock()
		storage.Exec(t, `DROP VIEW readers; ALTER TABLE all_readers RENAME TO readers`)
	}}
}

// faultKillInFanOut kills a worker that has delivered a post to some followers, but not to the scene's reader.
func faultKillInFanOut(t *testing.T) (worker *apptest.Process, scene *faultScene, post string) {
	server := apptest.Start(t, "--no-workers")
	worker = server.Spawn(t, "worker", "--fanout=push")
	scene = newFaultScene(t, server.Storage, server.Endpoint, server)
	scene.requireWarmAndExact()
	crowd := newFaultCrowd(scene)

	post = scene.author.Blog("half delivered")
	faultAwaitBlocked(t, server.Storage, 1)
	worker.Kill()
	crowd.release()
	require.True(t, faultWindowHas(t, server.Storage, "inbox", crowd.early.ID, post))
	require.False(t, faultWindowHas(t, server.Storage, "inbox", scene.reader.ID, post))

	fallbacks := server.Metric("feedline_sql_fallbacks_total")
	for _, reader := range []*apptest.Client{crowd.early, scene.reader} {
		require.Equal(t, server.Oracle(t, reader.ID), reader.Scroll("after", 100))
	}
	require.Equal(t, fallbacks, server.Metric("feedline_sql_fallbacks_total"), "the inboxes were in use")
	return worker, scene, post
}

// TestSoakDeadWorkersJobResumes lets the time pass that this test skips.
func TestFaultKillInFanOut(t *testing.T) {
	t.Parallel()
	worker, scene, post := faultKillInFanOut(t)
	worker.Exec(t, `UPDATE river_job SET attempted_at = attempted_at - interval '1 minute' WHERE state = 'running'; DELETE FROM river_leader`)
	worker.Restart()
	worker.AwaitJobs(t)
	assert.True(t, faultWindowHas(t, worker.Storage, "inbox", scene.reader.ID, post))
	assert.Zero(t, worker.Count(t, "undelivered"))
}

func TestFaultLargeFanOutsLetSmallOnesPass(t *testing.T) {
	t.Parallel()
	server, scene := startFaultScene(t, apptest.NewStorage(t), "--fanout=push", "--sql-timeout=1m")
	crowd := newFaultCrowd(scene)
	const large = 40 // more than a process has workers
	for range large {
		scene.author.Blog("to the crowd")
	}
	faultAwaitBlocked(t, server.Storage, 1)

	small := scene.other.Comment(scene.question, "to one reader")
	apptest.Eventually(t, "the small fan-out has ended", func() bool { return server.Count(t, `undelivered WHERE post_id = $1`, apptest.Number(small)) == 0 })
	assert.True(t, faultWindowHas(t, server.Storage, "inbox", scene.reader.ID, small))
	assert.Equal(t, large, server.Count(t, "undelivered"))

	crowd.release()
	server.AwaitJobs(t)
	assert.Equal(t, server.Oracle(t, scene.reader.ID), scene.reader.Scroll("after", 100))
}
