package postgres_test

import (
	"log/slog"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/feedline/feedline/internal/social"
	"github.com/feedline/feedline/internal/storage/postgres"
	"github.com/feedline/feedline/internal/storage/postgres/db"
	"github.com/feedline/feedline/internal/test/testenv"
)

func TestActiveFollowersAreTheSameAmongFewAndManyActiveReaders(t *testing.T) {
	ctx := t.Context()
	store, err := postgres.Open(ctx, testenv.Database(t), postgres.Options{Timeout: time.Minute, Log: slog.New(slog.DiscardHandler)})
	require.NoError(t, err)
	defer store.Close()
	_, err = store.Migrate(ctx)
	require.NoError(t, err)
	// Users 1 to 5 follow 101 in that order, users 2 to 4 follow 102, and nobody follows 103.
	// User 3 has never read, and 4 no longer does.
	require.NoError(t, db.Exec(ctx, store.DB().Unprepared(), `
		WITH followed AS (
			INSERT INTO follows (follower_id, target_id, target_kind, created_ms)
			SELECT id, 101, 'user'::kind, 10 * id FROM generate_series(1, 5) id UNION ALL SELECT id, 102, 'user', 10 FROM generate_series(2, 4) id)
		INSERT INTO readers (user_id, active_until) VALUES (1, 'infinity'), (2, 'infinity'), (4, now()), (5, 'infinity')`, nil))

	// Each round adds an active reader who follows nobody. Those only change how the answer is found.
	for strangers := range 6 {
		_, first, err := store.ActiveFollowers(ctx, []social.ID{101, 102, 103}, social.Top(), 4)
		require.NoError(t, err)
		assert.Equal(t, []social.ID{5, 2}, first[101].Readers, "%d strangers", strangers)
		assert.Equal(t, postgres.ActiveFollowers{Readers: []social.ID{2}}, first[102], "%d strangers", strangers)
		assert.Empty(t, first[103].Readers)
		require.Equal(t, &social.Position{Time: 20, ID: 2}, first[101].Next)

		_, rest, err := store.ActiveFollowers(ctx, []social.ID{101}, *first[101].Next, 4)
		require.NoError(t, err)
		assert.Equal(t, postgres.ActiveFollowers{Readers: []social.ID{1}}, rest[101], "%d strangers", strangers)

		require.NoError(t, db.Exec(ctx, store.DB().Unprepared(),
			`INSERT INTO readers (user_id, active_until) VALUES (@id, 'infinity')`, db.Args{"id": 1_000 + strangers}))
	}
}
