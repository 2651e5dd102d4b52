package e2e

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/feedline/feedline/internal/social"
	"github.com/feedline/feedline/internal/storage/postgres"
	"github.com/feedline/feedline/internal/test/apptest"
)

func feedState(t *testing.T, s *apptest.Server, reader *apptest.Client) postgres.FeedState {
	t.Helper()
	state, err := s.App.Store.FeedState(t.Context(), social.ID(apptest.Number(reader.ID)))
	require.NoError(t, err)
	return state
}

// settleFeedState lets PostgreSQL keep a plan for the tables as they are.
func settleFeedState(t *testing.T, s *apptest.Server, reader *apptest.Client) {
	t.Helper()
	s.Warm(reader, nil)
	for range 30 {
		feedState(t, s, reader)
	}
}

const queueStrangersPosts = `INSERT INTO undelivered SELECT -i, -i, 1, 'blog' FROM generate_series($1::int, $2) i`

func TestFeedStatePassesOverDeliveredRows(t *testing.T) {
	t.Parallel()
	s := apptest.Start(t, "--no-workers")
	reader, author := readerAndAuthor(s)
	s.Vacuum(t, "undelivered")
	settleFeedState(t, s, reader)
	waiting := []string{author.Blog("waits throughout")}
	requireCheap := func() {
		t.Helper()
		require.Equal(t, newestFirst(waiting), reader.Feed(nil).IDs)
		// Each transaction that other tests have open adds a look-up.
		assert.Less(t, s.Buffers(t, func() { require.Len(t, feedState(t, s, reader).Undelivered, len(waiting)) }), 100)
	}

	endDump := faultHold(t, s.Storage, `SET TRANSACTION ISOLATION LEVEL REPEATABLE READ; SELECT pg_current_xact_id()`)
	s.Exec(t, queueStrangersPosts, 1, 60_000)
	require.Len(t, feedState(t, s, reader).Undelivered, postgres.MaxUndelivered+1)
	s.Exec(t, `DELETE FROM undelivered WHERE post_id < 0`)
	s.SetClock(t, 5)
	waiting = append([]string{author.Blog("backdated")}, waiting...)
	requireCheap()

	endDump()
	s.Vacuum(t, "undelivered")
	requireCheap()
	s = s.Start(t, "--no-workers")
	assert.Less(t, s.Buffers(t, func() { require.Len(t, feedState(t, s, reader).Undelivered, len(waiting)) }), 300, "in a new process")
}

func TestFeedStateMissesNoUndeliveredRow(t *testing.T) {
	t.Parallel()
	s := apptest.Start(t, "--no-workers")
	reader := s.User("reader")
	requireUndelivered := func(want int, why string) {
		t.Helper()
		for range 2 {
			require.Len(t, feedState(t, s, reader).Undelivered, want, why)
		}
	}

	late, err := s.DB.Begin(t.Context())
	require.NoError(t, err)
	defer late.Rollback(t.Context()) //nolint:errcheck // It has been committed, unless the test failed.
	_, err = late.Exec(t.Context(), queueStrangersPosts, 1, 1)
	require.NoError(t, err)
	s.Exec(t, queueStrangersPosts, 2, 2)
	requireUndelivered(1, "one is not committed")
	require.NoError(t, late.Commit(t.Context()))
	requireUndelivered(2, "the earlier transaction committed later")

	s.Exec(t, queueStrangersPosts, 3, 1000)
	s.Exec(t, queueStrangersPosts, 1001, 1003)
	requireUndelivered(postgres.MaxUndelivered+1, "it is cut short")
	s.Exec(t, `DELETE FROM undelivered WHERE -post_id BETWEEN 3 AND 999`)
	requireUndelivered(6, "what was cut off comes back")

	s.Exec(t, `INSERT INTO undelivered (source_id, post_id, created_ms, kind, queued_by) VALUES (1, 1, 1, 'blog', 3), (2, 2, 1, 'blog', 1e15);`+postgres.NewGenerationSQL)
	requireUndelivered(8, "a restore brings rows with any transaction id")
}

func TestFeedStateWalksTheFewerOfFollowsAndPulledSources(t *testing.T) {
	t.Parallel()
	s := apptest.Start(t, "--no-workers", "--fanout=pull")
	reader, author := readerAndAuthor(s)
	collector := s.User("collector")
	collector.Act("follow", author.ID)
	s.Vacuum(t, "pulled")
	settleFeedState(t, s, reader)
	settleFeedState(t, s, collector)
	s.Exec(t, `INSERT INTO follows SELECT $1, -i, 1, 'user' FROM generate_series(1, 19000) i`, apptest.Number(collector.ID))
	blog := author.Blog("pulled")
	s.Work()
	requireCheap := func(c *apptest.Client) {
		t.Helper()
		require.Equal(t, []string{blog}, c.Feed(nil).IDs)
		settleFeedState(t, s, c)
		assert.Less(t, s.Buffers(t, func() { require.Len(t, feedState(t, s, c).Pulled, 1) }), 100)
	}
	requireCheap(collector)

	s.Exec(t, `INSERT INTO pulled SELECT -i, 1 FROM generate_series(18998, 43000) i`)
	requireCheap(reader)
	require.Len(t, feedState(t, s, collector).Pulled, 4, "both sides are large")
}

func TestFanOutLagCountsFromQueueing(t *testing.T) {
	t.Parallel()
	s := apptest.Start(t, "--no-workers")
	s.SetClock(t, 100_000)
	s.Exec(t, queueStrangersPosts, 1, 1)
	s.SetClock(t, 103_000)
	_, lag, err := s.App.Store.Backlog(t.Context())
	require.NoError(t, err)
	require.EqualValues(t, 3_000, lag)
}
