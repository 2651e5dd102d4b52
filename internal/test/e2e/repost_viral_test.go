package e2e

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/feedline/feedline/internal/test/apptest"
)

// addCrowdReposts has the crowd repost some posts one after the other, with a millisecond between users, from a time on.
func addCrowdReposts(t *testing.T, s *apptest.Server, from int64, posts ...string) {
	t.Helper()
	for _, post := range posts {
		s.Exec(t, `
			WITH added AS (INSERT INTO reposts (user_id, post_id, created_ms) SELECT id, $1, $2 + id FROM `+crowdSQL+` RETURNING id)
			UPDATE posts SET repost_count = repost_count + (SELECT count(*) FROM added) WHERE id = $1`, apptest.Number(post), from)
	}
}

func TestViralRepostsCostAWarmPageNothing(t *testing.T) {
	t.Parallel()
	s := apptest.Start(t, "--no-workers")
	reader, friend := readerAndAuthor(s)
	star, late := s.User("star"), s.User("late")
	reader.Act("follow", late.ID)
	s.SetClock(t, 1_000)
	var viral, want []string
	for range 5 {
		viral = append(viral, star.Blog("viral"))
	}
	own := friend.Blog("text")
	s.SetClock(t, 2_000)
	for _, post := range viral {
		friend.Act("repost", post)
		want = append([]string{post + " by " + friend.ID}, want...)
	}
	s.Work()
	addCrowd(t, s, 2_000)
	addCrowdReposts(t, s, 3_000, viral...)
	s.Exec(t, `
		WITH followed AS (UPDATE users SET follower_count = 1 WHERE handle LIKE 'crowd-%' RETURNING id),
		follows AS (INSERT INTO follows (follower_id, target_id, target_kind) SELECT $1, id, 'user' FROM followed)
		UPDATE users SET followed_user_count = followed_user_count + 2000 WHERE id = $1`, apptest.Number(reader.ID))
	s.Exec(t, `UPDATE generation SET generation = DEFAULT; ANALYZE`)
	require.Equal(t, append(want, own), reader.Feed(withReposts).IDs, "from SQL")
	s.Warm(reader, withReposts)

	s.SetClock(t, 100_000)
	late.Act("repost", viral[0])
	s.Work()
	inbox := s.Redis.Client.ZCard(t.Context(), s.WindowKey(t, "inbox", reader.ID)).Val()
	assert.EqualValues(t, 8, inbox, "a marker for each viral post, one post, the head and the end")
	for range 7 { // PostgreSQL may change its plan at the sixth call.
		assert.Less(t, s.Buffers(t, func() { require.Equal(t, append(want, own), reader.Feed(withReposts).IDs) }), 200)
		assert.Less(t, s.Buffers(t, func() { require.Equal(t, []string{own}, reader.Feed(nil).IDs) }), 100)
	}

	next := viral[0] + " by " + s.Column(t, `SELECT 'user_' || min(id) FROM `+crowdSQL)[0]
	for _, leave := range []func(bool){
		func(on bool) { friend.Act(map[bool]string{true: "unrepost", false: "repost"}[on], viral[0]) },
		func(on bool) { s.Suspend(friend.ID, on) },
	} {
		leave(true)
		require.Contains(t, reader.Feed(withReposts).IDs, next)
		leave(false)
		require.Equal(t, append(want, own), reader.Feed(withReposts).IDs)
	}
	requireCheckPasses(t, s.Storage)
}

func TestALiveRepostCostsNoStatementForEachSubscriber(t *testing.T) {
	t.Parallel()
	s := apptest.Start(t, "--no-workers")
	first, second := s.User("first"), s.User("second")
	blog := s.User("star").Blog("viral")
	s.SetClock(t, 1_000)
	first.Act("repost", blog)
	addCrowd(t, s, 300) // The first repost is not among the latest that the hub reads.
	addCrowdReposts(t, s, 2_000, blog)
	s.SetClock(t, 100_000)

	var subscribers []*apptest.Events
	for i := range 20 {
		user := s.User(fmt.Sprint("reader-", i))
		user.Act("follow", second.ID)
		if i%2 == 1 {
			user.Act("follow", first.ID)
		}
		subscribers = append(subscribers, user.Subscribe(`subscription { feedEntryAdded(includeReposts: true) { edge { node { id } } } }`, nil))
	}
	s.Work()
	s.AwaitListeners(t, 1)
	readOfReposts := 0
	for _, statement := range s.Statements(func() {
		second.Act("repost", blog)
		last := second.Blog("last")
		s.Work()
		for i, events := range subscribers {
			assert.Equal(t, []string{blog, last}[i%2], events.Next().Get("data.feedEntryAdded.edge.node.id").String())
		}
	}) {
		if strings.Contains(statement, "FROM reposts") {
			readOfReposts++
		}
	}
	assert.Less(t, readOfReposts, 8)
}
