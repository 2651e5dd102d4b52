package e2e

import (
	"context"
	"testing"

	"github.com/jackc/pgx/v5"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/feedline/feedline/internal/social"
	"github.com/feedline/feedline/internal/test/apptest"
	"github.com/feedline/feedline/internal/test/testenv"
)

const readsMetric = "feedline_postgres_reads_total"

// standbyScene is a process that writes, and another that reads from standbys and caches nothing.
type standbyScene struct {
	t              *testing.T
	reading        *apptest.Server
	author, reader *apptest.Client
}

func newStandbyScene(t *testing.T, storage *apptest.Storage, flags ...string) standbyScene {
	writing := storage.Start(t, "--no-workers", "--database-url", storage.DatabaseURL+"&synchronous_commit=off")
	s := standbyScene{t: t, reading: storage.Start(t, append(flags, "--no-workers", "--cache-mb=0")...)}
	s.reader, s.author = readerAndAuthor(writing)
	s.reader = s.reader.On(s.reading.Endpoint)
	return s
}

// requireExact writes through one process, and reads that at once through the other.
func (s standbyScene) requireExact() {
	s.t.Helper()
	newest := func() []string {
		reply := s.reader.Must(`query($id: ID) { feed(first: 1) { nodes { id } } posts(first: 1) { nodes { id } } user(id: $id) { posts(first: 1) { nodes { id } } } }`,
			vars{"id": s.author.ID})
		return apptest.Strings(reply.Get("[feed.nodes.0.id,posts.nodes.0.id,user.posts.nodes.0.id]"))
	}
	post := s.author.Blog("text")
	require.Equal(s.t, []string{post, post, post}, newest())
	s.author.Edit(post, vars{"audience": "AUTHOR"})
	require.NotContains(s.t, newest(), post)
	require.False(s.t, s.reader.Sees(post))
}

// requireExactUntil goes on until a read has gone to a server for a reason.
func (s standbyScene) requireExactUntil(server, reason string) {
	s.t.Helper()
	before := s.reading.Metric(readsMetric, server, reason)
	apptest.Eventually(s.t, "a read goes to "+server+" as "+reason, func() bool {
		s.requireExact()
		return s.reading.Metric(readsMetric, server, reason) > before
	})
}

func (s standbyScene) requireUnused(standby string) {
	s.t.Helper()
	before := s.reading.Metric(readsMetric, standby)
	s.requireExact()
	require.Equal(s.t, before, s.reading.Metric(readsMetric, standby))
}

func TestReadsStayExactWhateverHappensToStandbys(t *testing.T) {
	t.Parallel()
	primary := testenv.NewPostgres(t)
	address := primary.Proxy()
	storage := apptest.StorageOn(t, address.URL, testenv.NewRedis(t))
	runTransfer(t, storage, "migrate")
	first, second := primary.StreamingStandby(address), primary.StreamingStandby(address)
	firstAddress := first.Proxy()
	storage.DB.Reset()
	s := newStandbyScene(t, storage, "--standby-urls", firstAddress.URL+","+second.URL, "--sql-timeout=4s")
	s.requireExactUntil("standby 1", "caught_up")
	s.requireExactUntil("standby 2", "caught_up")

	t.Log("replay is paused")
	first.Exec(`SELECT pg_wal_replay_pause()`)
	second.Exec(`SELECT pg_wal_replay_pause()`)
	s.requireExactUntil("primary", "lagging")
	s.requireUnused("standby 1")
	first.Exec(`SELECT pg_wal_replay_resume()`)
	s.requireExactUntil("standby 1", "caught_up")

	t.Log("one stops answering, and then dies")
	thaw := firstAddress.Freeze()
	defer thaw()
	s.requireExactUntil("primary", "failed")
	thaw()
	s.requireExactUntil("standby 1", "caught_up")
	first.Kill()
	s.requireExactUntil("primary", "failed")
	first.Start()
	s.requireExactUntil("standby 1", "caught_up")

	t.Log("one is promoted, and goes its own way")
	second.Promote()
	second.Exec(`UPDATE posts SET audience = NULL; SELECT pg_switch_wal()`)
	first.Exec(`SELECT pg_wal_replay_pause()`)
	s.requireExactUntil("primary", "not_streaming")
	first.Exec(`SELECT pg_wal_replay_resume()`)

	t.Log("the primary fails over, and a standby goes on following the old one")
	first.Exec(`ALTER SYSTEM SET primary_conninfo = '` + primary.Proxy().URL + `'`)
	first.Exec(`SELECT pg_reload_conf()`)
	primary.Exec(`SELECT pg_logical_emit_message(true, 'ahead', repeat('x', 40000000))`)
	address.PointAt(second)
	address.Cut()
	for _, client := range []*apptest.Client{s.author, s.reader} {
		operateRequireHealth(t, client.Endpoint, "/readyz", 200, `"status":"ok"`)
		apptest.Eventually(t, "it has the new primary", func() bool { return client.Do(apptest.BlogQuery, vars{"text": "text"}).Code() == "" })
	}
	s.requireExactUntil("primary", "other_history")
	s.requireUnused("standby 1")

	t.Log("a standby of the new primary takes its place")
	firstAddress.PointAt(second.StreamingStandby(address))
	firstAddress.Cut()
	for _, client := range []*apptest.Client{s.author, s.reader} {
		apptest.Eventually(t, "it has the primary again", func() bool { return client.Do(apptest.BlogQuery, vars{"text": "text"}).Code() == "" })
	}
	s.requireExactUntil("standby 1", "caught_up")
}

func TestAStandbyThatIsAheadOrAStrangersMisleadsNoRead(t *testing.T) {
	t.Parallel()
	primary := testenv.NewPostgres(t)
	storage := apptest.StorageOn(t, primary.URL, testenv.NewRedis(t))
	runTransfer(t, storage, "migrate")
	standby := primary.StreamingStandby(primary.Proxy())
	storage.DB.Reset()

	// This standby is of another cluster with the same schema and timeline, whose log is further along.
	other := apptest.Start(t, "--no-workers")
	other.Stop()
	primary.Exec(`SELECT pg_logical_emit_message(true, 'ahead', ''), pg_switch_wal()`)
	misled := newStandbyScene(t, other.Storage, "--standby-urls", standby.URL)
	misled.requireExactUntil("primary", "other_history")
	assert.Zero(t, misled.reading.Metric(readsMetric, "standby 1"))
	assert.Contains(t, misled.reading.Log(), "not a copy of that database")

	s := storage.Start(t, "--no-workers", "--standby-urls", standby.URL, "--database-url", primary.URL+"&synchronous_commit=local")
	author, reader := s.User("author"), s.Anonymous()
	author.Blog("older")
	// The primary waits for a synchronous standby that does not exist, and so hides a commit that the real one shows.
	primary.Exec(`ALTER SYSTEM SET synchronous_standby_names = 'absent'`)
	primary.Exec(`SELECT pg_reload_conf()`)
	var post string
	apptest.Eventually(t, "a commit hangs", func() bool {
		ended := make(chan struct{})
		go func() {
			defer close(ended)
			_ = pgx.BeginFunc(context.Background(), storage.DB, func(tx pgx.Tx) error {
				_, err := tx.Exec(context.Background(), `INSERT INTO posts (kind, author_id, content) VALUES ('blog', $1, 'text')`, apptest.Number(author.ID))
				return err
			})
		}()
		for storage.Count(t, `pg_stat_activity WHERE wait_event = 'SyncRep'`) == 0 {
			select {
			case <-ended:
				return false
			default:
			}
		}
		return true
	})
	release := func() {
		primary.Exec(`SELECT pg_cancel_backend(pid) FROM pg_stat_activity WHERE wait_event = 'SyncRep'`)
	}
	defer release()
	visible := storage.Column(t, `SELECT 'blog_' || max(id) FROM posts`)[0]
	apptest.Eventually(t, "the standby shows it", func() bool {
		stretch, err := s.App.Store.List(t.Context(), social.Unrestricted(), social.WholeList(social.AllPosts), 0, social.Newest(1))
		require.NoError(t, err)
		post = stretch.Entries[0].Ref().String()
		return post != visible
	})
	standby.Kill()
	rows, err := s.App.Store.Posts(t.Context(), []social.ID{social.ID(apptest.Number(post))})
	require.NoError(t, err, "reads go on while the commit hangs")
	require.Nil(t, rows[0])
	require.ErrorContains(t, s.App.Store.AwaitPrimary(t.Context()), "hangs", "no list goes to Redis meanwhile")
	release()
	apptest.Eventually(t, "the post is not taken for deleted", func() bool { return reader.Sees(post) })
}
