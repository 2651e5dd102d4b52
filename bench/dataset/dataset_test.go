package dataset

import (
	"crypto/sha256"
	"log/slog"
	"os"
	"slices"
	"testing"
	"time"

	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/feedline/feedline/internal/storage/postgres"
	"github.com/feedline/feedline/internal/storage/postgres/repair"
	"github.com/feedline/feedline/internal/test/testenv"
)

func TestMain(m *testing.M) { os.Exit(testenv.Main(m)) }

func TestTheSameRowsEveryTime(t *testing.T) {
	t.Parallel()
	digest := func() []byte {
		hash := sha256.New()
		for _, table := range Generate(0.02).tables() {
			table.write(hash)
		}
		return hash.Sum(nil)
	}
	first := digest()
	assert.Equal(t, first, digest())
}

func TestFollowsHaveAHeavyTail(t *testing.T) {
	t.Parallel()
	d := Generate(0.3)
	require.Len(t, d.users, 3000)
	require.Len(t, d.posts, 90_000)
	var followers []int32
	total := 0
	for i, u := range d.users {
		require.False(t, slices.Contains(u.follows, int32(i+1)), "a user follows themselves")
		followers, total = append(followers, u.followers), total+len(u.follows)
	}
	slices.Sort(followers)
	assert.InDelta(t, 200, total/len(d.users), 20)
	assert.Greater(t, followers[2999], 10*followers[1500])
	assert.Len(t, d.users[2999].follows, 2999, "the last user follows all, where there are under 5,000")
}

func TestLoadKeepsIndexesAndCounters(t *testing.T) {
	t.Parallel()
	ctx, url := t.Context(), testenv.Database(t)
	store, err := postgres.Open(ctx, url, postgres.Options{Timeout: time.Minute, Log: slog.New(slog.DiscardHandler)})
	require.NoError(t, err)
	defer store.Close()
	_, err = store.Migrate(ctx)
	require.NoError(t, err)
	db, err := pgxpool.New(ctx, url)
	require.NoError(t, err)
	defer db.Close()
	ask := func(query string) (answer string) {
		require.NoError(t, db.QueryRow(ctx, query).Scan(&answer))
		return answer
	}
	const indexes = `SELECT string_agg(indexdef, ';' ORDER BY indexname) FROM pg_indexes WHERE schemaname = 'public'`
	before := ask(indexes)

	require.NoError(t, Generate(0.01).Load(ctx, db))

	assert.Equal(t, before, ask(indexes))
	assert.Equal(t, "100 3000", ask(`SELECT concat_ws(' ', (SELECT count(*) FROM users), (SELECT count(*) FROM posts))`))
	assert.Equal(t, "1", ask(`SELECT (nextval('ids') - (SELECT max(id) FROM reposts))::text`))
	for _, rows := range []string{"mutes", "blocks", "topic_posts WHERE topic_id <> 0", "users WHERE is_private", "follows WHERE target_kind = 'topic'"} {
		assert.NotEqual(t, "0", ask(`SELECT count(*)::text FROM `+rows), rows)
	}
	assert.Equal(t, "0", ask(`SELECT count(*)::text FROM blocks b, follows f
		WHERE (f.follower_id, f.target_id) IN ((b.user_id, b.target_id), (b.target_id, b.user_id))`), "a block ends follows")
	miscounts, err := repair.New(store.DB(), store.Discovery).Miscounts(ctx)
	require.NoError(t, err)
	assert.Empty(t, miscounts)
}
