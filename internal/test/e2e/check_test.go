package e2e

import (
	"context"
	"fmt"
	"testing"

	"github.com/redis/go-redis/v9"
	"github.com/stretchr/testify/require"

	"github.com/feedline/feedline/internal/test/apptest"
)

func TestCheckReportsAndRepairs(t *testing.T) {
	t.Parallel()
	s := apptest.Start(t)
	reader, author := readerAndAuthor(s)
	blogs := blogsAt(t, s, author, 1, 2, 3)
	s.AwaitJobs(t)
	const query = `{ feed { nodes { id likeCount } } viewer { followeeCount commentCount
		followees { nodes { followerCount followers { nodes { id } } ... on User { posts { nodes { id } } } } } } }`
	read := func() { reader.Must(query) }
	inbox, followers := s.AwaitWindow(t, "inbox", reader.ID, read), s.AwaitWindow(t, "followers", author.ID, read)
	outbox := s.AwaitWindow(t, "outbox", author.ID, read)
	right := reader.Must(query).Raw
	requireCheckPasses(t, s.Storage)

	ctx := context.Background()
	require.EqualValues(t, 1, s.Redis.Client.ZRemRangeByScore(ctx, inbox, "2", "2").Val())
	s.Redis.Client.ZAdd(ctx, followers, redis.Z{Score: 5, Member: "0000000000000002u"})
	s.Redis.Client.ZAdd(ctx, outbox, redis.Z{Score: 5, Member: "rubbish"})
	s.Exec(t, `UPDATE users SET follower_count = 7, followed_user_count = 7, followed_question_count = 7, comment_count = 7 WHERE id = $1`, apptest.Number(author.ID))
	s.Exec(t, `UPDATE posts SET like_count = 7, comment_count = 7, follower_count = 7 WHERE id = $1`, apptest.Number(blogs[0]))
	require.Equal(t, []string{blogs[2], blogs[0]}, reader.Feed(nil).IDs, "the damage is real")

	status, output := s.Run("check")
	require.Equal(t, 1, status)
	for _, line := range []string{
		"the inbox window of id 1 lacks " + blogs[1], "the followers window of id 2 has " + author.ID, "the outbox window of id 2 has a member",
		"follower_count of " + author.ID + " is 7, but should be 1", "like_count of " + blogs[0] + " is 7, but should be 0", "differences found: 10",
	} {
		require.Contains(t, output, line)
	}

	status, output = s.Run("check", "--repair")
	require.Zero(t, status, output)
	require.Contains(t, output, "Differences repaired: 10.")
	requireCheckPasses(t, s.Storage)
	apptest.Eventually(t, "the answers are right again", func() bool { return reader.Must(query).Raw == right })
}

func TestCheckMendsTheSearchAndRankIndexes(t *testing.T) {
	t.Parallel()
	s := apptest.Start(t, "--no-workers")
	u := community(s, "lost miscounted misspelt keyless sound", "sound>miscounted")
	topic := s.Topic("cafe")
	blogs := []string{publishAbout(u["sound"], topic), publishAbout(u["sound"], topic), u["sound"].Blog("without weight")}
	u["lost"].Act("like", blogs[0])
	u["lost"].Act("like", blogs[1])
	withAndWithoutIndex(t, s, func() { requireCheckPasses(t, s.Storage) })
	tables := func() []string {
		return s.Column(t, `SELECT e::text FROM search_entries e UNION ALL SELECT k::text FROM search_keys k
			UNION ALL SELECT t::text FROM topic_posts t UNION ALL SELECT p::text FROM post_tiers p ORDER BY 1`)
	}
	right := tables()

	damages := []struct{ index, id, statement string }{
		{"search", u["lost"].ID, `DELETE FROM search_entries WHERE id = $1`},
		{"search", u["miscounted"].ID, `UPDATE search_entries SET followers = 7 WHERE id = $1`},
		{"search", u["misspelt"].ID, `UPDATE search_entries SET words = ' other' WHERE id = $1`},
		{"search", u["keyless"].ID, `DELETE FROM search_keys WHERE id = $1`},
		{"search", topic, `INSERT INTO search_keys VALUES ($1, 'topic', 'other')`},
		{"search", "user_999", `INSERT INTO search_entries VALUES ($1, 'user', 0)`},
		{"topic", blogs[0], `DELETE FROM topic_posts WHERE post_id = $1 AND topic_id <> 0`},
		{"topic", blogs[2], `UPDATE topic_posts SET lane = 999 WHERE post_id = $1`},
		{"rank", blogs[0], `DELETE FROM post_tiers WHERE post_id = $1 AND topic_id <> 0`},
		{"rank", blogs[1], `UPDATE post_tiers SET tier = 8 WHERE post_id = $1`},
		{"rank", blogs[2], `INSERT INTO post_tiers VALUES (0, 2, 1, $1)`},
	}
	for _, d := range damages {
		s.Exec(t, d.statement, apptest.Number(d.id))
	}
	status, output := s.Run("check")
	require.Equal(t, 1, status)
	for _, d := range damages {
		require.Contains(t, output, fmt.Sprintf("the %s index is wrong about id %d\n", d.index, apptest.Number(d.id)))
	}
	require.Contains(t, output, fmt.Sprint("differences found: ", len(damages)))

	status, output = s.Run("check", "--repair")
	require.Zero(t, status, output)
	require.Equal(t, right, tables())
}
