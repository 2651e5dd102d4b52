package e2e

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/feedline/feedline/internal/social"
	"github.com/feedline/feedline/internal/storage/postgres/repair"
	"github.com/feedline/feedline/internal/test/apptest"
)

// flood is a topic whose newest posts, with all their likes, are by one author, but for one in 1,000.
type flood struct {
	*apptest.Server
	reader, author *apptest.Client
	topic          string
}

func newFlood(t *testing.T, posts int) flood {
	t.Helper()
	s := apptest.Start(t, "--no-workers")
	f := flood{Server: s, reader: s.User("reader"), author: s.User("flooder"), topic: s.Topic("cafe")}
	f.reader.Act("follow", f.topic)
	s.Exec(t, `
		INSERT INTO posts (kind, author_id, content, created_ms, like_count, topic_ids)
		SELECT 'blog', CASE WHEN n <= 30 OR n % 1000 = 0 THEN $1::bigint ELSE $2::bigint END, 'text', 1000 * n, n % 2, ARRAY[$3::bigint]
		FROM generate_series(1, $4::int) n`, apptest.Number(s.User("other").ID), apptest.Number(f.author.ID), apptest.Number(f.topic), posts)
	s.Vacuum(t, "posts", "topic_posts", "post_tiers")
	s.StopRedis(t)
	return f
}

func TestAFloodOfPostsOutOfSightIsNotRead(t *testing.T) {
	t.Parallel()
	f := newFlood(t, 12_000)
	others := fmt.Sprint(`SELECT * FROM posts WHERE author_id <> `, apptest.Number(f.author.ID))
	newest := f.Column(t, `SELECT kind || '_' || id FROM (`+others+`) p ORDER BY created_ms DESC LIMIT 20`)
	best := rankOracle(t, f.Server, others, 6*hour)[:20]
	reads := []struct {
		path, query string
		want        []string
	}{
		{"topic.posts", `{ topic(id: "` + f.topic + `") { posts { nodes { id } } } }`, newest},
		{"posts", `{ posts(withoutMuted: true) { nodes { id } } }`, newest},
		{"feed", `{ feed { nodes { id } } }`, newest},
		{"rankedFeed", `{ rankedFeed(scope: EVERYONE) { nodes { id } } }`, best},
		{"rankedFeed", `{ rankedFeed(scope: EVERYONE, topicId: "` + f.topic + `") { nodes { id } } }`, best},
		{"rankedFeed", `{ rankedFeed(topicId: "` + f.topic + `") { nodes { id } } }`, best},
	}
	act := func(c *apptest.Client, mutation, id string) func() { return func() { c.Act(mutation, id) } }
	for _, way := range []struct {
		name     string
		do, undo func()
	}{
		{"suspended", func() { f.Suspend(f.author.ID, true) }, func() { f.Suspend(f.author.ID, false) }},
		{"private", func() { f.author.SetPrivate(true) }, func() { f.author.SetPrivate(false) }},
		{"muted", act(f.reader, "mute", f.author.ID), act(f.reader, "unmute", f.author.ID)},
		{"blocking", act(f.author, "block", f.reader.ID), act(f.author, "unblock", f.reader.ID)},
		{"deleted", act(f.author, "deleteAccount", f.author.ID), func() {}},
	} {
		way.do()
		process := f.Start(t, "--no-workers") // It has no ranking yet.
		for _, read := range reads {
			if way.name == "muted" && read.path == "topic.posts" {
				continue // A topic's page shows muted users.
			}
			// The ranking that all viewers share may hold the author's best 1,000 posts. Reading every one takes over 36,000 pages.
			limit := 1_500
			if read.path == "rankedFeed" {
				limit = 20_000
			}
			assert.Less(t, f.Buffers(t, func() {
				require.Equal(t, read.want, apptest.Strings(f.reader.On(process.Endpoint).Must(read.query).Get(read.path+".nodes.#.id")), "%s: %s", way.name, read.query)
			}), limit, "%s: %s", way.name, read.query)
		}
		process.Stop()
		way.undo()
	}
}

func TestAFeedSkipsAFloodInAPrivateGroupOfOthers(t *testing.T) {
	t.Parallel()
	f := newFlood(t, 20)
	want := f.Column(t, `SELECT kind || '_' || id FROM posts ORDER BY created_ms DESC`)
	group := f.author.Group("club", true)
	f.Exec(t, `
		INSERT INTO posts (kind, author_id, content, group_id, in_private_group, topic_ids)
		SELECT 'blog', $1, 'text', $2, true, ARRAY[$3::bigint] FROM generate_series(1, 6000)`,
		apptest.Number(f.author.ID), apptest.Number(group), apptest.Number(f.topic))
	f.Vacuum(t, "posts", "topic_posts")
	f.author.Act("block", f.reader.ID)
	for query, want := range map[string][]string{
		`{ feed { nodes { id } } }`: want,
		`{ feed(filter: {from: [{id: "` + group + `"}]}) { nodes { id } } }`: {},
	} {
		assert.Less(t, f.Buffers(t, func() {
			require.Equal(t, want, apptest.Strings(f.reader.Must(query).Get("feed.nodes.#.id")), query)
		}), 1_500, query)
	}
}

func TestViewersWhoLackTheSameAuthorShareARanking(t *testing.T) {
	t.Parallel()
	f := newFlood(t, 1_100)
	f.author.SetPrivate(true)
	want := rankOracle(t, f.Server, fmt.Sprint(`SELECT * FROM posts WHERE author_id <> `, apptest.Number(f.author.ID)), 6*hour)
	var viewers []*apptest.Client
	for i := range 20 {
		viewers = append(viewers, f.User(fmt.Sprint("viewer", i)))
	}
	statements := f.Statements(func() {
		for _, viewer := range viewers {
			require.Equal(t, want, ranked(t, viewer, vars{"scope": "EVERYONE"}))
		}
	})
	rankings := slices.DeleteFunc(statements, func(statement string) bool { return !strings.Contains(statement, "post_tiers") })
	assert.NotEmpty(t, rankings)
	assert.Less(t, len(rankings), len(viewers))
}

func TestAFloodInSightIsMergedWithOtherPosts(t *testing.T) {
	t.Parallel()
	f := newFlood(t, 1_100)
	require.Greater(t, f.Count(t, `topic_posts WHERE lane <> 0`), 1_500)
	f.Exec(t, `DELETE FROM posts WHERE id % 7 = 0; UPDATE posts SET like_count = like_count + 3 WHERE id % 5 = 0`)
	all := f.Column(t, `SELECT kind || '_' || id FROM posts ORDER BY created_ms DESC`)
	scroll := func(path, query string) (ids []string) {
		for after := ""; ; {
			page := f.reader.Must(query, vars{"after": after}).Get(path)
			if ids = append(ids, apptest.Strings(page.Get("nodes.#.id"))...); !page.Get("pageInfo.hasNextPage").Bool() {
				return ids
			}
			after = page.Get("pageInfo.endCursor").String()
		}
	}
	const page = `(first: 100, after: $after) { nodes { id } pageInfo { hasNextPage endCursor } }`
	requireAll := func() {
		t.Helper()
		require.Equal(t, all, scroll("posts", `query($after: String) { posts`+page+` }`))
		require.Equal(t, all, scroll("topic.posts", `query($after: String) { topic(id: "`+f.topic+`") { posts`+page+` } }`))
		require.Equal(t, all, scroll("feed", `query($after: String) { feed`+page+` }`))
		require.Equal(t, rankOracle(t, f.Server, `SELECT * FROM posts`, 6*hour), ranked(t, f.reader, vars{"scope": "EVERYONE"}))
	}
	requireAll()
	f.reader.Act("follow", f.author.ID)
	f.author.SetPrivate(true)
	requireAll()

	repairs := repair.New(f.App.Store.DB(), f.App.Store.Discovery)
	for _, find := range []func(context.Context) ([]social.ID, error){repairs.WrongTopicEntries, repairs.WrongTiers} {
		wrong, err := find(t.Context())
		require.NoError(t, err)
		assert.Empty(t, wrong)
	}
}

func TestAPrivateAuthorsFloodInAGroupIsRankedForThoseWhoSeeIt(t *testing.T) {
	t.Parallel()
	for _, private := range []bool{true, false} {
		s := apptest.Start(t, "--no-workers")
		u := community(s, "admin member author", "")
		group := u["admin"].Group("club", private, u["member"], u["author"])
		u["author"].SetPrivate(true)
		s.Exec(t, `
			INSERT INTO posts (kind, author_id, content, created_ms, group_id, in_private_group)
			SELECT 'blog', $1, 'text', 1000 * n, $2, $3 FROM generate_series(1, 1100) n`, apptest.Number(u["author"].ID), apptest.Number(group), private)
		everyone, best := vars{"scope": "EVERYONE"}, rankOracle(t, s, `SELECT * FROM posts`, 6*hour)
		assert.Equal(t, best, ranked(t, u["admin"], everyone))
		if !private { // A public group opens no private account.
			best = []string{}
		}
		assert.Equal(t, best, ranked(t, u["member"], everyone))
		assert.Empty(t, ranked(t, s.Anonymous(), everyone))
	}
}
