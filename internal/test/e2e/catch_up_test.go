package e2e

import (
	"fmt"
	"maps"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"

	"github.com/feedline/feedline/internal/base/collect"
	"github.com/feedline/feedline/internal/test/apptest"
)

// syncBlog has a service store a user's blog with a time in the past.
func syncBlog(s apptest.Endpoint, author, id string, age time.Duration, more vars) (apptest.Reply, error) {
	post := vars{"kind": "BLOG", "externalId": id, "authorExternalId": author, "content": id, "createdAt": time.Now().Add(-age).UTC().Format(time.RFC3339Nano)}
	maps.Copy(post, more)
	return s.Service().Try(apptest.UpsertPostQuery, vars{"post": post})
}

func mustSyncBlog(t *testing.T, s *apptest.Server, author, id string, age time.Duration, more vars) string {
	reply, err := syncBlog(s.Endpoint, author, id, age, more)
	require.NoError(t, err)
	require.Empty(t, reply.Code(), reply.Raw)
	return reply.Get("data.it.node.id").String()
}

func TestCatchingUpGivesALateEntryOnceAndNothingThatIsNotNews(t *testing.T) {
	t.Parallel()
	s := apptest.Start(t, "--no-workers")
	reader, author := readerAndAuthor(s)
	empty := reader.Feed(nil).StartCursor
	first := author.Blog("first")
	ids, cursor := reader.CatchUp(empty, 20)
	require.Equal(t, []string{first}, ids, "an empty feed has a cursor too")
	reader.Must(markSeen, vars{"cursor": cursor})

	late := mustSyncBlog(t, s, "author", "a run uploaded a week late", 7*24*time.Hour, nil)
	mustSyncBlog(t, s, "author", "quiet", 0, vars{"quiet": true})
	stranger := s.User("stranger")
	stranger.Blog("from before the follow")
	apptest.Eventually(t, "the clock has moved on", func() bool { return s.Count(t, `arrivals WHERE number / 1000 >= now_ms()`) == 0 })
	reader.Act("follow", stranger.ID)
	fresh := stranger.Blog("from after it")

	page := reader.Feed(vars{"before": cursor})
	assert.Equal(t, []string{fresh, late}, page.IDs, "a page is newest first")
	assert.Equal(t, page.StartCursor, page.Cursors[0])
	assert.EqualValues(t, 2, reader.Must(`{ viewer { unseenFeedCount } }`).Get("viewer.unseenFeedCount").Int())
	events := reader.Subscribe(liveEntries, vars{"after": cursor})
	event := events.Next().Get("data.feedEntryAdded.edge")
	assert.Equal(t, []string{late, fresh}, []string{event.Get("node.id").String(), nextEntry(events)})
	ids, _ = reader.CatchUp(event.Get("cursor").String(), 1)
	assert.Equal(t, []string{fresh}, ids, "an event's cursor carries the same promise")

	ids, cursor = reader.CatchUp(page.StartCursor, 20)
	assert.Empty(t, ids)
	assert.Zero(t, reader.Must(markSeen, vars{"cursor": cursor}).Get("markFeedSeen.user.unseenFeedCount").Int())
	assert.Zero(t, reader.Must(markSeen, vars{"cursor": empty}).Get("markFeedSeen.user.unseenFeedCount").Int(), "the mark never moves back")

	later := mustSyncBlog(t, s, "author", "with no worker and no announcement", time.Hour, nil)
	assert.Equal(t, later, nextEntry(events))

	restored, dir := apptest.Start(t), filepath.Join(t.TempDir(), "export")
	runTransfer(t, s.Storage, "export", dir)
	runTransfer(t, restored.Storage, "import", "all", dir)
	ids, _ = reader.On(restored.Endpoint).CatchUp(cursor, 20)
	assert.Equal(t, []string{later}, ids, "a cursor outlives an export")
	assert.EqualValues(t, 1, reader.On(restored.Endpoint).Must(`{ viewer { unseenFeedCount } }`).Get("viewer.unseenFeedCount").Int())
}

func TestCatchingUpGivesAPostThatCommitsAfterANewerOne(t *testing.T) {
	t.Parallel()
	s := apptest.Start(t, "--no-workers")
	other := s.Start(t, "--no-workers")
	reader, author := readerAndAuthor(s)
	slow := s.User("slow")
	reader.Act("follow", slow.ID)
	// The trigger's name sorts before that of the one which numbers arrivals, so this holds up the start of a COMMIT.
	s.Exec(t, fmt.Sprintf(`
		CREATE FUNCTION stall() RETURNS trigger LANGUAGE plpgsql SET lock_timeout = 0 AS 'BEGIN PERFORM pg_advisory_xact_lock(1, 1); RETURN NULL; END';
		CREATE CONSTRAINT TRIGGER a_stall AFTER INSERT ON undelivered DEFERRABLE INITIALLY DEFERRED
			FOR EACH ROW WHEN (NEW.source_id = %d) EXECUTE FUNCTION stall()`, apptest.Number(slow.ID)))
	holder, err := s.DB.Begin(t.Context())
	require.NoError(t, err)
	_, err = holder.Exec(t.Context(), `SELECT pg_advisory_xact_lock(1, 1)`)
	require.NoError(t, err)
	stored := make(chan apptest.Reply)
	go func() {
		reply, _ := slow.On(other.Endpoint).Try(apptest.BlogQuery, vars{"text": "older"})
		stored <- reply
	}()
	apptest.Eventually(t, "the older post waits", func() bool {
		return s.Count(t, `pg_stat_activity WHERE wait_event = 'advisory' AND datname = current_database()`) == 1
	})

	newer := author.Blog("newer")
	page := reader.Feed(nil)
	require.Equal(t, []string{newer}, page.IDs)
	require.NoError(t, holder.Rollback(t.Context()))
	older := (<-stored).Get("data.it.post.id").String()
	ids, _ := reader.CatchUp(page.StartCursor, 20)
	assert.Equal(t, []string{older}, ids)
	assert.Equal(t, []string{newer, older}, reader.Feed(nil).IDs)
}

// requireCatchingUpMissesNothing has 16 authors publish at once on two processes, half of them up to 20 s late.
// Meanwhile one client pulls to refresh, and another keeps dropping its stream and resuming it.
func requireCatchingUpMissesNothing(t *testing.T, postsEach int) {
	s := apptest.Start(t)
	endpoints := []apptest.Endpoint{s.Endpoint, s.Start(t).Endpoint}
	reader, authors := s.User("reader"), make([]*apptest.Client, 16)
	for i := range authors {
		authors[i] = s.User(fmt.Sprint("author", i)).On(endpoints[i/2%2])
		reader.Act("follow", authors[i].ID)
	}
	start, total := reader.Feed(nil).StartCursor, len(authors)*postsEach
	var group errgroup.Group
	for i, author := range authors {
		group.Go(func() (err error) {
			for n := 0; n < postsEach && err == nil; n++ {
				if i%2 == 0 {
					_, err = author.Try(apptest.BlogQuery, vars{"text": "text"})
				} else {
					_, err = syncBlog(author.Endpoint, fmt.Sprint("author", i), fmt.Sprint(i, "-", n), time.Duration((7*n+i)%20)*time.Second, nil)
				}
			}
			return err
		})
	}
	finished := make(chan error, 1)
	go func() { finished <- group.Wait() }()

	var pulled, streamed []string
	for pullFrom, streamFrom := start, start; len(streamed) < total; {
		events := reader.Subscribe(liveEntries, vars{"after": streamFrom})
		for range min(13, total-len(streamed)) {
			edge := events.Next().Get("data.feedEntryAdded.edge")
			streamed, streamFrom = append(streamed, edge.Get("node.id").String()), edge.Get("cursor").String()
		}
		events.Close()
		var ids []string
		ids, pullFrom = reader.CatchUp(pullFrom, 7)
		pulled = append(pulled, ids...)

		// A first page and the catch-up from it never overlap, whatever is being stored.
		top := reader.Feed(vars{"first": 100})
		ids, _ = reader.CatchUp(top.StartCursor, 100)
		require.Len(t, collect.Set(append(ids, top.IDs...)), len(ids)+len(top.IDs))
	}
	require.NoError(t, <-finished)
	all := s.Oracle(t, reader.ID)
	require.Len(t, all, total)
	assert.ElementsMatch(t, all, pulled)
	assert.ElementsMatch(t, all, streamed)
}

func TestCatchingUpMissesNothingWhileManyPublish(t *testing.T) {
	t.Parallel()
	requireCatchingUpMissesNothing(t, 10)
}

func TestAnEdgesCursorWalksUpAndEndsInACatchUpCursor(t *testing.T) {
	t.Parallel()
	s := apptest.Start(t, "--no-workers")
	reader, author := readerAndAuthor(s)
	var posts []string
	for range 3 {
		posts = append(posts, author.Blog("text"))
	}
	bottom := reader.Feed(nil).Cursors[2]
	mustSyncBlog(t, s, "author", "below the cursor", time.Hour, nil)
	ids, cursor := reader.CatchUp(bottom, 1)
	require.Equal(t, posts[1:], ids)

	late := mustSyncBlog(t, s, "author", "late", time.Hour, nil)
	ids, _ = reader.CatchUp(cursor, 1)
	assert.Equal(t, []string{late}, ids)
}

func TestCatchingUpReadsOnlyTheReadersSourcesWhenOthersHavePostedMore(t *testing.T) {
	t.Parallel()
	s := apptest.Start(t, "--no-workers")
	reader, author := readerAndAuthor(s)
	stranger, topics := s.User("stranger"), []string{s.Topic("one"), s.Topic("two")}
	for _, topic := range topics {
		reader.Act("follow", topic)
	}
	cursor := reader.Feed(nil).StartCursor
	var want []string
	for range 4 {
		want = append(want, publishAbout(author, topics...), publishAbout(stranger, topics...))
	}
	s.Exec(t, `INSERT INTO arrivals SELECT (SELECT max(number) FROM arrivals) + n, $1, -n, 0, 'blog' FROM generate_series(1, 500) n`, apptest.Number(stranger.ID))
	want = append(want, author.Blog("last"))
	ids, _ := reader.CatchUp(cursor, 2)
	assert.ElementsMatch(t, want, ids)
}

func TestAPostInTwoFollowedTopicsDoesNotShortenAPage(t *testing.T) {
	t.Parallel()
	s := apptest.Start(t, "--no-workers")
	reader, stranger, topics := s.User("reader"), s.User("stranger"), []string{s.Topic("one"), s.Topic("two")}
	for _, topic := range topics {
		reader.Act("follow", topic)
	}
	for range 8 {
		publishAbout(stranger, topics...)
	}
	assert.Len(t, reader.Feed(vars{"first": 10}).IDs, 8)
}

func TestAPostIsNewsForAFollowThatComesBeforeItInTheSameSync(t *testing.T) {
	t.Parallel()
	s := apptest.Start(t, "--no-workers")
	reader := s.User("reader")
	s.User("author")
	s.User("stranger")
	for i, source := range []vars{{"user": "author"}, {"topic": "shop"}} {
		cursor := reader.Feed(nil).StartCursor
		// The stranger's blog opens a group of posts, which the author's must not join.
		require.Equal(t, []string{"true", "true", "true"}, syncAll(s,
			blogChange(fmt.Sprint("unrelated ", i), "stranger"),
			relationChange("FOLLOW", "reader", source, true),
			blogChange(fmt.Sprint("followed ", i), "author", vars{"topicExternalIds": []string{"shop"}})))
		ids, _ := reader.CatchUp(cursor, 20)
		assert.Len(t, ids, 1, source)
		syncAll(s, relationChange("FOLLOW", "reader", source, false))
	}
}
