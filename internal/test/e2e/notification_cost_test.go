package e2e

import (
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/feedline/feedline/internal/test/apptest"
)

const latestNotification = `{ notifications(first: 1) { nodes { id message comment { id } } } viewer { unreadNotificationCount } }`

// addActors puts n new users into the only notification about a post, as its most recent actors.
func addActors(t *testing.T, s *apptest.Server, post string, n int) {
	t.Helper()
	s.Exec(t, `
		WITH fans AS (INSERT INTO users (handle, name) SELECT 'fan' || i, 'Fan' FROM generate_series(1, $2::int) i RETURNING id)
		INSERT INTO notification_acts (notification_id, actor_id, acted_ms)
		SELECT (SELECT id FROM notifications WHERE subject_id = $1), id, (SELECT now_ms()) FROM fans`, apptest.Number(post), n)
	s.Exec(t, `ANALYZE users, notifications, notification_acts`)
}

func TestANotificationCostsTheSameAtAnyNumberOfActors(t *testing.T) {
	t.Parallel()
	s := apptest.Start(t, "--no-workers")
	owner, muted, blocker, leaver, last := s.User("owner"), s.User("muted"), s.User("blocker"), s.User("leaver"), namedUser(s, "Last")
	blog := owner.Blog("text")
	for _, actor := range []*apptest.Client{muted, blocker, leaver} {
		actor.Act("like", blog)
	}
	s.Work()
	addActors(t, s, blog, 30_000)
	owner.Act("mute", muted.ID)
	owner.Act("mute", blocker.ID)
	blocker.Act("block", owner.ID)
	s.Service().Act("deleteAccount", leaver.ID)
	s.TakeJobs() // The account is not cleared yet.

	for _, step := range []struct{ act, message string }{
		{"like", "Last and 30000 others liked your blog."}, {"unlike", "Fan and 29999 others liked your blog."},
	} {
		last.Act(step.act, blog)
		jobs := s.TakeJobs()
		assert.Less(t, s.Buffers(t, func() { s.RunJobs(jobs...) }), 250, step.act)
		for range 8 { // PostgreSQL may change its plan at the sixth call.
			assert.Less(t, s.Buffers(t, func() { require.Equal(t, []string{step.message}, unreadMessages(t, owner)) }), 100)
		}
	}

	// With more silenced users than actors, the actors are walked.
	s.Exec(t, `INSERT INTO mutes (user_id, target_id) SELECT $1, -i FROM generate_series(1, 31000) i`, apptest.Number(owner.ID))
	assert.Less(t, s.Buffers(t, func() {
		require.Equal(t, []string{"Fan and 29999 others liked your blog."}, unreadMessages(t, owner))
	}), 5_000)
}

func TestOneActorWithManyCommentsCountsOnce(t *testing.T) {
	t.Parallel()
	s := apptest.Start(t, "--no-workers")
	owner, a, b := s.User("owner"), namedUser(s, "A"), namedUser(s, "B")
	blog := owner.Blog("text")
	requireLatest := func(message, comment string) {
		t.Helper()
		assert.Less(t, s.Buffers(t, func() {
			require.Equal(t, []string{message + " commented on your blog.", comment},
				apptest.Strings(owner.Must(latestNotification).Get("notifications.nodes.0.[message,comment.id]")))
		}), 250)
	}
	first, second, third := a.Comment(blog, "1"), b.Comment(blog, "2"), a.Comment(blog, "3")
	jobs := s.TakeJobs()
	for i := range jobs {
		s.RunJobs(jobs[len(jobs)-1-i])
	}
	requireLatest("A and 1 other", third)
	a.Act("deletePost", third)
	requireLatest("B and 1 other", second)
	requireCheckPasses(t, s.Storage)

	s.Exec(t, `
		WITH many AS (
			INSERT INTO posts (kind, author_id, subject_id, subject_kind, subject_author_id, content)
			SELECT kind, author_id, subject_id, subject_kind, subject_author_id, content FROM posts, generate_series(1, 40000) WHERE id = $1 RETURNING *)
		INSERT INTO notification_acts SELECT (SELECT id FROM notifications), author_id, id, created_ms FROM many`, apptest.Number(second))
	s.Vacuum(t, "posts", "notifications", "notification_acts")
	latest := b.Comment(blog, "latest")
	assert.Less(t, s.Buffers(t, s.Work), 300)
	requireLatest("B and 1 other", latest)
	assert.Less(t, s.Buffers(t, func() { b.Act("deletePost", latest) }), 500)
	owner.Act("mute", b.ID)
	requireLatest("A", first)
}

func TestManyUnreadNotificationsAreCheap(t *testing.T) {
	t.Parallel()
	const each = 5_000
	s := apptest.Start(t, "--no-workers")
	owner, fan, pest := s.User("owner"), s.User("fan"), s.User("pest")
	for _, actor := range []*apptest.Client{fan, pest} {
		s.Exec(t, `
			WITH made AS (
				INSERT INTO notifications (recipient_id, kind, subject_id, subject_kind)
				SELECT $1, 'like', nextval('ids'), 'blog' FROM generate_series(1, $3::int) RETURNING id)
			INSERT INTO notification_acts (notification_id, actor_id, acted_ms) SELECT id, $2, 1 FROM made`,
			apptest.Number(owner.ID), apptest.Number(actor.ID), each)
	}
	s.Vacuum(t, "notifications", "notification_acts")
	requireUnread := func(want int) {
		t.Helper()
		assert.Less(t, s.Buffers(t, func() {
			require.EqualValues(t, want, owner.Must(`{ viewer { unreadNotificationCount } }`).Get("viewer.unreadNotificationCount").Int())
		}), each/5)
	}
	requireUnread(2 * each)
	owner.Act("block", pest.ID)
	requireUnread(each)

	one := owner.Must(latestNotification).Get("notifications.nodes.0.id").String()
	assert.Less(t, s.Buffers(t, func() {
		owner.Must(`mutation($id: ID!) { markNotificationsRead(ids: [$id]) { __typename } }`, vars{"id": one})
	}), 100)
	requireUnread(each - 1)
	assert.Less(t, s.Buffers(t, func() { owner.Must(markAllRead) }), 20*each)
	requireUnread(0)
	owner.Act("unblock", pest.ID)
	requireUnread(each)
}

func TestCheckRepairsANotification(t *testing.T) {
	t.Parallel()
	s := apptest.Start(t, "--no-workers")
	owner, a := s.User("owner"), namedUser(s, "A")
	blog := owner.Blog("text")
	a.Comment(blog, "1")
	a.Comment(blog, "2")
	s.Work()
	right := owner.Must(latestNotification)
	s.Exec(t, `UPDATE notifications SET actor_count = 0, latest_actor_id = 99, latest_comment_id = NULL; UPDATE notification_acts SET superseded = NOT superseded`)

	status, output := s.Run("check")
	require.Equal(t, 1, status)
	for _, what := range []string{"actor_count", "latest_actor_id", "latest_comment_id", "misplaced activities"} {
		assert.Contains(t, output, what+" of "+right.Get("notifications.nodes.0.id").String())
	}
	s.Run("check", "--repair")
	requireCheckPasses(t, s.Storage)
	require.Equal(t, right.Raw, owner.Must(latestNotification).Raw)
}

func TestABurstOfActivitiesSendsFewEvents(t *testing.T) {
	t.Parallel()
	const fans = 60
	s := apptest.Start(t, "--no-workers")
	s.AwaitListeners(t, 1)
	owner := s.User("owner")
	blog := owner.Blog("text")
	for i := range fans {
		s.User(fmt.Sprint("fan ", i)).Act("follow", owner.ID)
	}
	s.User("last").Act("like", blog)
	events := owner.Subscribe(`subscription { notificationReceived { edge { node { kind actorCount } } } }`, nil)

	start := time.Now()
	s.Work()
	var counts []int64
	for {
		node := events.Next().Get("data.notificationReceived.edge.node")
		if node.Get("kind").String() == "LIKE" {
			break
		}
		counts = append(counts, node.Get("actorCount").Int())
	}
	assert.EqualValues(t, fans, counts[len(counts)-1])
	assert.LessOrEqual(t, len(counts), 1+int(time.Since(start)/(250*time.Millisecond)))
}

func TestConcurrentActivitiesKeepANotificationExact(t *testing.T) {
	t.Parallel()
	s := apptest.Start(t)
	owner, actors := s.User("owner"), []*apptest.Client{s.User("a"), s.User("b"), s.User("c")}
	blog := owner.Blog("text")
	inParallel(t, 60, func(i int) (apptest.Reply, error) {
		actor := actors[i%len(actors)]
		reply, err := actor.Try(apptest.CommentQuery, vars{"on": blog, "text": "text"})
		if err != nil || i < 2 { // Only the first two actors leave a comment.
			return reply, err
		}
		return actor.Try(apptest.ActQuery("deletePost"), vars{"id": reply.Get("data.it.post.id").String()})
	})
	s.AwaitJobs(t)
	require.Equal(t, "[2]", owner.Must(`{ notifications { nodes { actorCount } } }`).Get("notifications.nodes.#.actorCount").Raw)
	requireCheckPasses(t, s.Storage)
	assert.NotContains(t, s.Log(), "deadlock")
}
