package e2e

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/feedline/feedline/internal/test/apptest"
)

func operateAwaitIdle(t *testing.T, servers ...*apptest.Server) {
	for _, server := range servers {
		apptest.Eventually(t, "the process is idle", func() bool { return !server.App.Store.Pace().Busy() })
	}
}

func TestOperateAnIdleProcessRunsFewStatements(t *testing.T) {
	t.Parallel()
	server, _ := startFaultScene(t, apptest.NewStorage(t))
	operateAwaitIdle(t, server)
	time.Sleep(time.Second) // Each loop may finish one more round at the busy rate.

	// A transaction of River's has up to four statements, with its BEGIN and COMMIT. A busy process runs over 35 a second.
	start := time.Now()
	statements := server.AllStatements(func() { time.Sleep(3 * time.Second) })
	assert.LessOrEqual(t, float64(len(statements)), 8*time.Since(start).Seconds(), statements)
}

func TestOperateIdleProcessesMissNothing(t *testing.T) {
	t.Parallel()
	writer := apptest.Start(t, "--no-workers")
	other, worker := writer.Start(t, "--no-workers"), writer.Start(t)
	author := writer.User("author")
	blog := author.Blog("text")
	isShown := func() bool {
		return other.Anonymous().Must(`query($id: ID!) { blog(id: $id) { id } }`, vars{"id": blog}).Get("blog.id").Exists()
	}
	require.True(t, isShown())
	writer.AwaitJobs(t)
	operateAwaitIdle(t, other, worker)
	time.Sleep(250 * time.Millisecond) // The last read of the change log gets too old to vouch for the caches.

	// This write leaves no job that a poll could find, so only the message can wake the worker.
	author.SetPrivate(true)
	apptest.Eventually(t, "the worker wakes", worker.App.Store.Pace().Busy)
	time.Sleep(250 * time.Millisecond) // the promised lag
	assert.False(t, isShown())

	operateAwaitIdle(t, worker)
	writer.Redis.Stop()
	apptest.Eventually(t, "a worker without Redis polls often", worker.App.Store.Pace().Busy)
}
