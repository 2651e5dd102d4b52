package e2e

import (
	"fmt"
	"maps"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/feedline/feedline/internal/test/apptest"
)

const (
	rankedFeed = `query($scope: RankScope, $topic: ID, $filter: PostFilter, $ranking: String, $params: JSON, $first: Int, $after: String) {
		rankedFeed(scope: $scope, topicId: $topic, filter: $filter, ranking: $ranking, params: $params, first: $first, after: $after) {
			nodes { id } pageInfo { hasNextPage endCursor } } }`
	hour = int64(3_600_000)
)

// rankedScroll reads a ranked feed to its end. Before each page it asks whom to read as.
func rankedScroll(t *testing.T, arguments vars, first int, reader func(page int) *apptest.Client) []string {
	t.Helper()
	ids, next := []string{}, vars{"first": first}
	maps.Copy(next, arguments)
	for page := 0; ; page++ {
		reply := reader(page).Must(rankedFeed, next).Get("rankedFeed")
		ids = append(ids, apptest.Strings(reply.Get("nodes.#.id"))...)
		if !reply.Get("pageInfo.hasNextPage").Bool() {
			return ids
		}
		require.Len(t, ids, (page+1)*first, "only the last page may be short")
		next["after"] = reply.Get("pageInfo.endCursor").String()
	}
}

func ranked(t *testing.T, c *apptest.Client, arguments vars) []string {
	t.Helper()
	return rankedScroll(t, arguments, 100, func(int) *apptest.Client { return c })
}

// rankOracle ranks the rows of a query in plain SQL.
func rankOracle(t *testing.T, s *apptest.Server, posts string, halfLife int64) []string {
	t.Helper()
	return s.Column(t, fmt.Sprintf(`SELECT kind || '_' || id FROM (%s) p, LATERAL (
			SELECT count(*) FROM posts c JOIN users u ON u.id = c.author_id
			WHERE c.subject_id = p.id AND (c.author_id = p.author_id OR c.is_hidden OR u.is_suspended)) comments (unranked)
		ORDER BY round(log(2, 1 + like_count + 2 * (comment_count - unranked) + 3 * repost_count) + created_ms::numeric(40, 20) / %d, 11) DESC, id DESC LIMIT 500`, posts, halfLife))
}

func TestRankWeighsLikesCommentsAndAge(t *testing.T) {
	t.Parallel()
	s := apptest.Start(t)
	reader, author := readerAndAuthor(s)
	stranger, cafe := s.User("stranger"), s.Topic("cafe")
	const start = 1_700_000_000_000
	ids := blogsAt(t, s, author, start, start, start+6*hour, start+6*hour-1)
	liked, discussed, tied, older := ids[0], ids[1], ids[2], ids[3]
	everyone := vars{"scope": "EVERYONE"}
	assert.Equal(t, []string{tied, older, discussed, liked}, ranked(t, s.Anonymous(), everyone))

	s.SetClock(t, start-hour)
	reader.Act("like", liked)
	stranger.Comment(discussed, "text")
	comment := author.Comment(discussed, "text")
	elsewhere, followed := publishAbout(stranger, cafe), publishAbout(author, cafe)
	assert.Equal(t, []string{discussed, tied, liked, older, followed, comment}, ranked(t, reader, nil))
	assert.Equal(t, []string{discussed, tied, liked, older, followed, elsewhere}, ranked(t, s.Anonymous(), everyone))
	assert.Equal(t, []string{followed}, ranked(t, reader, vars{"topic": cafe}))
	assert.Equal(t, []string{followed, elsewhere}, ranked(t, reader, vars{"scope": "EVERYONE", "topic": cafe}))
	assert.Empty(t, ranked(t, stranger, nil))
	author.Act("block", stranger.ID)
	assert.Equal(t, []string{elsewhere}, ranked(t, stranger, everyone))

	cursor := reader.Must(rankedFeed, vars{"first": 1}).Get("rankedFeed.pageInfo.endCursor").String()
	feedCursor := reader.Must(`{ feed { pageInfo { endCursor } } }`).Get("feed.pageInfo.endCursor").String()
	for _, bad := range []vars{{"after": "x"}, {"after": feedCursor}, {"after": cursor, "scope": "EVERYONE"}, {"after": cursor, "topic": cafe}} {
		requireRefused(t, reader.Do(rankedFeed, bad), "BAD_USER_INPUT", "after")
	}
	requireRefused(t, reader.Do(rankedFeed, vars{"first": 101}), "BAD_USER_INPUT", "first")
	for _, topic := range []string{"topic_999999", liked, "nonsense"} {
		requireRefused(t, reader.Do(rankedFeed, vars{"topic": topic}), "NOT_FOUND", "")
	}
	requireRefused(t, s.Anonymous().Do(rankedFeed), "UNAUTHENTICATED", "")
	requireRefused(t, s.Service().Do(rankedFeed), "FORBIDDEN", "")
}

func TestARankedScrollNeverRepeatsOrSkips(t *testing.T) {
	t.Parallel()
	for _, scope := range []string{"FOLLOWING", "EVERYONE", "FOR_YOU"} {
		s := apptest.Start(t)
		other := s.Start(t)
		reader, author := readerAndAuthor(s)
		muted := s.User("muted")
		reader.Act("follow", muted.ID)
		unwanted := muted.Blog("text")
		for range 20 {
			author.Blog("text")
		}
		want := ranked(t, reader, vars{"scope": scope})
		require.Len(t, want, 21)
		deleted, dismissed := want[10], want[11]

		got := rankedScroll(t, vars{"scope": scope}, 3, func(page int) *apptest.Client {
			if page == 1 {
				author.Act("deletePost", deleted)
				reader.Act("mute", muted.ID)
				reader.Act("dismissPost", dismissed)
			}
			if page > 0 { // The last go to the top, which would skip them and repeat others.
				s.User(fmt.Sprint("fan", page)).Act("like", want[20-page])
				author.Blog("new")
				require.NoError(t, s.Redis.Client.FlushAll(t.Context()).Err())
				require.NoError(t, other.App.Store.SyncChanges(t.Context()))
			}
			return reader.On([]apptest.Endpoint{s.Endpoint, other.Endpoint}[page%2])
		})
		later := slices.DeleteFunc(want[3:], func(id string) bool { return id == deleted || id == dismissed || id == unwanted })
		assert.Equal(t, slices.Concat(want[:3], later), got, scope)
	}
}

func TestRankedFeedsEqualPlainSQL(t *testing.T) {
	t.Parallel()
	s := apptest.Start(t, "--no-workers")
	reader, author := readerAndAuthor(s)
	loud, cafe := s.User("loud"), s.Topic("cafe")
	muter := s.User("muter")
	muter.Act("mute", loud.ID)
	// Two thirds are loud's, who has the most likes too.
	s.Exec(t, `SELECT setseed(0.5); `+fmt.Sprintf(`
		INSERT INTO posts (kind, author_id, content, created_ms, like_count, topic_ids)
		SELECT (ARRAY['blog', 'question'])[1 + n %% 2]::kind, CASE WHEN n %% 3 = 0 THEN %d ELSE %d END, 'text', 1700000000000 + n / 2 * 60000::bigint,
			floor(power(random(), 6) * CASE WHEN n %% 3 = 0 THEN 50 ELSE 90000 END), CASE WHEN n %% 5 < 2 THEN ARRAY[%d] END
		FROM generate_series(1, 4000) n;
		UPDATE posts SET like_count = like_count / 3, comment_count = id %% 4, repost_count = id %% 3 WHERE id %% 7 = 0;
		UPDATE posts SET topic_ids = CASE WHEN topic_ids IS NULL THEN ARRAY[%[3]d] END WHERE id %% 11 = 0;
		DELETE FROM posts WHERE id %% 13 = 0; UPDATE generation SET generation = DEFAULT`, apptest.Number(author.ID), apptest.Number(loud.ID), apptest.Number(cafe)))
	assert.Equal(t, s.Count(t, `posts, unnest(0::bigint || topic_ids) WHERE like_count + comment_count + repost_count > 0`), s.Count(t, "post_tiers"))

	const all, ofTopic, newest = `SELECT * FROM posts WHERE true`, ` AND topic_ids IS NOT NULL`, ` ORDER BY created_ms DESC, id DESC LIMIT 500`
	authors := fmt.Sprint(all, ` AND author_id = `, apptest.Number(author.ID))
	for _, hours := range []int64{1, 6, 10_000} {
		at := s.Start(t, "--no-workers", fmt.Sprintf("--rank-half-life=%dh", hours))
		for _, c := range []struct {
			viewer    *apptest.Client
			arguments vars
			posts     string
		}{
			{s.Anonymous(), vars{"scope": "EVERYONE"}, all},
			{s.Anonymous(), vars{"scope": "EVERYONE", "topic": cafe}, all + ofTopic},
			{muter, vars{"scope": "EVERYONE"}, authors},
			{reader, nil, authors + newest},
			{reader, vars{"topic": cafe}, authors + ofTopic + newest},
		} {
			require.Equal(t, rankOracle(t, s, c.posts, hours*hour), ranked(t, c.viewer.On(at.Endpoint), c.arguments), "%dh: %s", hours, c.posts)
		}
		at.Stop()
	}
}

func TestAPostThatCommitsAfterANewerOneIsRankedAtOnce(t *testing.T) {
	t.Parallel()
	s := apptest.Start(t, "--no-workers")
	author, everyone := s.User("author"), vars{"scope": "EVERYONE"}
	slow, err := s.DB.Begin(t.Context())
	require.NoError(t, err)
	defer func() { _ = slow.Rollback(t.Context()) }()
	var overtaken string
	require.NoError(t, slow.QueryRow(t.Context(), `INSERT INTO posts (kind, author_id, content, created_ms) VALUES ('blog', $1, 'text', 1) RETURNING 'blog_' || id`,
		apptest.Number(author.ID)).Scan(&overtaken))
	newer := s.User("quick").Blog("text")
	require.Equal(t, []string{newer}, ranked(t, author, everyone))

	require.NoError(t, slow.Commit(t.Context()))
	assert.Equal(t, []string{newer, overtaken}, ranked(t, author, everyone))
}

func TestFirstRankedPagesStoreNothing(t *testing.T) {
	t.Parallel()
	s := apptest.Start(t, "--no-workers")
	s.User("author").Blog("text")
	keys := s.Redis.Client.DBSize(t.Context()).Val()
	for _, statement := range s.Statements(func() {
		for range 20 {
			require.Len(t, ranked(t, s.Anonymous(), vars{"scope": "EVERYONE"}), 1)
		}
	}) {
		assert.NotRegexp(t, `(?i)\b(insert|update)\b`, statement)
	}
	assert.Equal(t, keys, s.Redis.Client.DBSize(t.Context()).Val())
}

func TestARepostWeighsThreeAndIsNoEntry(t *testing.T) {
	t.Parallel()
	s := apptest.Start(t)
	reader, author := readerAndAuthor(s)
	stranger := s.User("stranger")
	ids := blogsAt(t, s, author, 0, 12*hour-1, 12*hour)
	s.SetClock(t, -hour)
	elsewhere := stranger.Blog("text")
	author.Act("repost", elsewhere)
	stranger.Act("repost", ids[0])
	assert.Equal(t, []string{ids[2], ids[0], ids[1]}, ranked(t, reader, nil))
	assert.Equal(t, []string{ids[2], ids[0], ids[1], elsewhere}, ranked(t, reader, vars{"scope": "EVERYONE"}))
	assert.Equal(t, 2, s.Count(t, "post_tiers WHERE tier = 4"))
	stranger.Act("unrepost", ids[0])
	assert.Equal(t, newestFirst(ids), ranked(t, reader, nil))
	assert.Equal(t, 1, s.Count(t, "post_tiers"))
}

func TestWhatBecomesInvisibleDropsOutOfARankedScroll(t *testing.T) {
	t.Parallel()
	s := apptest.Start(t)
	u := community(s, "follower open private banned", "follower>private")
	last, private := u["open"].Blog("text"), u["private"].Blog("text")
	banned, top := u["banned"].Blog("text"), u["open"].Blog("text")
	everyone := vars{"scope": "EVERYONE"}
	assert.Equal(t, []string{top, last}, rankedScroll(t, everyone, 1, func(page int) *apptest.Client {
		if page == 1 {
			u["private"].SetPrivate(true)
			s.Suspend(u["banned"].ID, true)
		}
		return s.Anonymous()
	}))
	for _, viewer := range []*apptest.Client{u["follower"], s.Service()} {
		assert.Equal(t, []string{top, private, last}, ranked(t, viewer, everyone))
	}
	s.Suspend(u["banned"].ID, false)
	assert.Equal(t, []string{top, banned, last}, ranked(t, s.Anonymous(), everyone))
}
