package e2e

import (
	"context"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/feedline/feedline/internal/feature/feed"
	"github.com/feedline/feedline/internal/test/apptest"
)

func inInbox(t *testing.T, s *apptest.Server, reader *apptest.Client, post string) bool {
	t.Helper()
	for _, member := range s.Redis.Client.ZRange(context.Background(), s.WindowKey(t, "inbox", reader.ID), 0, -1).Val() {
		if strings.TrimLeft(member, "0") == strings.TrimPrefix(post, "blog_")+"b" {
			return true
		}
	}
	return false
}

func TestWarmReadFindsItsIDsWithOneStatement(t *testing.T) {
	t.Parallel()
	for _, mode := range []struct {
		flags  []string
		pushed bool
	}{
		{[]string{"--fanout=push", "--pull-threshold=0"}, true},
		{[]string{"--fanout=pull"}, false},
		{[]string{"--fanout=hybrid", "--pull-threshold=1"}, true},
		{[]string{"--fanout=hybrid", "--pull-threshold=0"}, false},
	} {
		t.Run(strings.Join(mode.flags, " "), func(t *testing.T) {
			t.Parallel()
			s := apptest.Start(t, append(mode.flags, "--no-workers")...)
			reader, author := readerAndAuthor(s)
			ids := []string{author.Blog("before the inbox")}
			s.Warm(reader, nil)
			ids = append(ids, author.Blog("delivered"))
			s.Work()
			require.Equal(t, mode.pushed, inInbox(t, s, reader, ids[1]))
			ids = append(ids, author.Blog("still on its way"))
			s.Warm(reader, nil)

			var finding []string
			for _, sql := range s.Statements(func() { require.Equal(t, newestFirst(ids), reader.Feed(nil).IDs) }) {
				// A busy machine may make the caches of posts and users stand aside for a moment.
				if !strings.Contains(sql, `FROM "posts" AS "p" WHERE (id = ANY`) && !strings.Contains(sql, `FROM "users" AS "u" WHERE (id = ANY`) {
					finding = append(finding, sql)
				}
			}
			require.Len(t, finding, 1)
			require.Contains(t, finding[0], "FROM undelivered")
		})
	}
}

func TestSourceCrossesTheThresholdBothWays(t *testing.T) {
	t.Parallel()
	s := apptest.Start(t, "--pull-threshold=1", "--no-workers")
	reader, author := readerAndAuthor(s)
	second := s.User("second")
	second.Act("follow", author.ID)
	var ids []string
	publish := func(wantPushed bool) {
		t.Helper()
		ids = append(ids, author.Blog("text"))
		s.Work()
		require.Equal(t, wantPushed, inInbox(t, s, reader, ids[len(ids)-1]))
		s.Warm(reader, nil)
		require.Equal(t, newestFirst(ids), reader.Feed(nil).IDs)
	}
	s.Warm(reader, nil)
	publish(true) // Two followers, of whom one is active.
	s.Warm(second, nil)
	publish(false)
	publish(false)
	second.Act("unfollow", author.ID)
	publish(true)
	require.Equal(t, []int{0, 1}, []int{s.Count(t, "undelivered"), s.Count(t, "pulled")})
}

func TestOutboxOfAPulledSourceKeepsUpWithItsPosts(t *testing.T) {
	t.Parallel()
	s := apptest.Start(t, "--fanout=pull", "--no-workers")
	reader, author := readerAndAuthor(s)
	s.Warm(reader, nil)
	author.Blog("marked as pulled")
	s.Work()
	author.Blog("on its way while the outbox is built")
	s.Warm(reader, nil)

	fallbacks := s.Metric("feedline_sql_fallbacks_total", "inbox")
	author.Blog("must reach that outbox")
	s.Work()
	require.Len(t, reader.Feed(nil).IDs, 3)
	require.Equal(t, fallbacks, s.Metric("feedline_sql_fallbacks_total", "inbox"))
}

func TestSettingsMayChangeAtAnyRestart(t *testing.T) {
	t.Parallel()
	storage := apptest.NewStorage(t)
	var ids []string
	for _, flags := range [][]string{
		{"--fanout=push", "--window=4"}, {"--fanout=pull", "--window=2"}, {"--fanout=push", "--window=50"},
		{"--fanout=hybrid", "--pull-threshold=0", "--window=1"}, {"--fanout=hybrid", "--window=9"},
	} {
		s := storage.Start(t, append(flags, "--no-workers")...)
		reader, author := readerAndAuthor(s)
		s.AwaitWindow(t, "inbox", reader.ID, func() { reader.Feed(nil) })
		for range 3 {
			s.Work() // This leaves the last post's job to the next server.
			ids = append(ids, author.Blog("text"))
			require.Equal(t, newestFirst(ids), reader.Scroll("cursor", 2), flags)
		}
		s.Stop()
	}
}

func TestInactiveReaderCostsNothingAndReturnsToARightPage(t *testing.T) {
	t.Parallel()
	s := apptest.Start(t, "--active-for=1s", "--fanout=push", "--no-workers")
	reader, author := readerAndAuthor(s)
	ids := []string{author.Blog("seen")}
	key := s.AwaitWindow(t, "inbox", reader.ID, func() { reader.Feed(nil) })
	apptest.Eventually(t, "the reader is inactive and the inbox gone", func() bool {
		return s.Count(t, `readers WHERE active_until > now()`) == 0 && s.Redis.Client.Exists(context.Background(), key).Val() == 0
	})

	ids = append(ids, author.Blog("missed"))
	require.Zero(t, redisScriptCalls(t, s, s.Work))
	require.Equal(t, newestFirst(ids), reader.Feed(nil).IDs)
}

func TestInboxThatOutlivesItsReadersActivityIsNotBelieved(t *testing.T) {
	t.Parallel()
	s := apptest.Start(t, "--no-workers")
	reader, author := readerAndAuthor(s)
	s.Warm(reader, nil)
	s.Exec(t, `UPDATE readers SET active_until = now()`)
	missed := author.Blog("missed")
	s.Work()
	require.False(t, inInbox(t, s, reader, missed))
	require.Equal(t, []string{missed}, reader.Feed(nil).IDs)
	s.Warm(reader, nil)
	require.Equal(t, []string{missed}, reader.Feed(nil).IDs)
}

func TestFanOutReachesEveryChunk(t *testing.T) {
	t.Parallel()
	s := apptest.Start(t, "--no-workers")
	first, author := readerAndAuthor(s)
	addFollowers(t, s, author.ID, 2*feed.ChunkSize)
	last := s.User("last")
	last.Act("follow", author.ID)
	s.Warm(first, nil)
	s.Warm(last, nil)

	post := author.Blog("text")
	s.Work()
	require.True(t, inInbox(t, s, first, post) && inInbox(t, s, last, post))
	require.Zero(t, s.Count(t, "undelivered")+s.Count(t, "pulled"))
}

func TestFeedIsExactBehindALongBacklogAndManyOutboxes(t *testing.T) {
	t.Parallel()
	s := apptest.Start(t, "--fanout=pull", "--no-workers")
	reader := s.User("reader")
	var authors []*apptest.Client
	for i := range 70 {
		authors = append(authors, s.User(strings.Repeat("a", i+1)))
		reader.Act("follow", authors[i].ID)
	}
	s.Warm(reader, nil)
	for i := range 560 {
		authors[i%len(authors)].Blog("text")
	}
	require.Equal(t, s.Oracle(t, reader.ID), reader.Scroll("cursor", 100))
	s.Work()
	require.Equal(t, []int{0, len(authors)}, []int{s.Count(t, "undelivered"), s.Count(t, "pulled")})
	require.Equal(t, s.Oracle(t, reader.ID), reader.Scroll("cursor", 100))
	s.Warm(reader, nil)
	require.Equal(t, s.Oracle(t, reader.ID), reader.Scroll("after", 100))
}

func TestEveryKeyIsTrimmedAndExpires(t *testing.T) {
	t.Parallel()
	s := apptest.Start(t, "--window=3", "--rate-limit=on")
	reader, author := readerAndAuthor(s)
	read := func() {
		reader.Must(`{ feed { offset } viewer { followees { nodes { ... on User { followers { totalCount } posts { nodes { id } } } } } } }`)
	}
	for list, owner := range map[string]string{"inbox": reader.ID, "followed-users": reader.ID, "followers": author.ID, "outbox": author.ID} {
		s.AwaitWindow(t, list, owner, read)
	}
	for i := range 6 {
		author.Blog("text")
		s.User(strings.Repeat("f", i+1)).Act("follow", author.ID)
	}
	s.AwaitJobs(t)

	ctx := context.Background()
	for _, key := range s.Redis.Client.Keys(ctx, "*").Val() {
		require.NotEqual(t, time.Duration(-1), s.Redis.Client.PTTL(ctx, key).Val(), key)
		require.LessOrEqual(t, s.Redis.Client.ZCard(ctx, key).Val(), int64(3+1), key)
	}
	require.EqualValues(t, 3+1, s.Redis.Client.ZCard(ctx, s.WindowKey(t, "followers", author.ID)).Val())
}

// addFollowers gives a user n new followers, straight in the database.
func addFollowers(t *testing.T, s *apptest.Server, userID string, n int) {
	t.Helper()
	s.Exec(t, `
		WITH fans AS (
			INSERT INTO users (handle, handle_key, followed_user_count)
			SELECT handle, handle, 1 FROM generate_series(1, $2::int) n, concat('fan-', $1::bigint, '-', n) AS handle RETURNING id),
		follows AS (INSERT INTO follows (follower_id, target_id, target_kind) SELECT id, $1, 'user' FROM fans)
		UPDATE users SET follower_count = follower_count + $2 WHERE id = $1`, apptest.Number(userID), n)
	s.Exec(t, `UPDATE generation SET generation = DEFAULT; ANALYZE users, follows`)
}
