package e2e

import (
	"fmt"
	"strings"
	"sync"
	"testing"

	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/feedline/feedline/internal/social"
	"github.com/feedline/feedline/internal/test/apptest"
)

// crowdAct is one mutation of a crowd, and what it should give: an error's code, or whether it changed anything.
// mutation is a name, or a whole document.
type crowdAct struct {
	by                 *apptest.Client
	mutation, id, want string
}

func crowdOf(s *apptest.Server, n int) (fans []*apptest.Client) {
	for i := range n {
		fans = append(fans, s.User(fmt.Sprint("fan ", i)))
	}
	return fans
}

// sendTogether keeps a server without workers from writing until all the acts have arrived, so that they share batches.
func sendTogether(t *testing.T, s *apptest.Server, acts []crowdAct) (replies []<-chan apptest.Reply) {
	t.Helper()
	pool := s.App.Store.DB().Pool()
	var taken []*pgxpool.Conn
	defer func() {
		for _, conn := range taken {
			conn.Release()
		}
	}()
	for range pool.Config().MaxConns {
		conn, err := pool.Acquire(t.Context())
		require.NoError(t, err)
		taken = append(taken, conn)
	}
	for _, act := range acts {
		document := act.mutation
		if !strings.HasPrefix(document, "mutation") {
			document = strings.Replace(apptest.ActQuery(act.mutation), "__typename", "changed", 1)
		}
		replies = append(replies, faultSend(act.by, document, vars{"id": act.id}))
	}
	apptest.Eventually(t, "all have arrived", func() bool { return int(s.Metric("feedline_running_mutations")) == len(acts) })
	return replies
}

func requireOutcomes(t *testing.T, acts []crowdAct, replies []<-chan apptest.Reply) {
	t.Helper()
	for i, act := range acts {
		reply := <-replies[i]
		require.Equal(t, act.want, reply.Code()+reply.Get("data."+act.mutation+".changed").Raw, "%d, %s: %s", i, act.mutation, reply.Raw)
	}
}

func countContaining(statements []string, part string) (n int) {
	for _, statement := range statements {
		if strings.Contains(statement, part) {
			n++
		}
	}
	return n
}

func TestEachOfACrowdGetsTheirOwnOutcome(t *testing.T) {
	t.Parallel()
	s := apptest.Start(t, append(faultNoTimeouts, "--no-workers")...)
	star, shy, blocker, again, leaver, full := s.User("star"), s.User("shy"), s.User("blocker"), s.User("again"), s.User("leaver"), s.User("full")
	post, closed, question, topic := star.Blog("open"), shy.Blog("closed"), star.Question("why?"), s.Topic("topic")
	shy.SetPrivate(true)
	blocker.Act("block", star.ID)
	for _, early := range []*apptest.Client{again, leaver} {
		early.Act("like", post)
		early.Act("follow", star.ID)
	}
	s.Work()
	s.Exec(t, `UPDATE users SET followed_topic_count = $1 WHERE id = $2`, social.MaxFollows, apptest.Number(full.ID))
	const followers = `{ viewer { followerCount followers(first: 50) { nodes { id } } } }`
	s.AwaitWindow(t, "followers", star.ID, func() { star.Must(followers) })

	fans := crowdOf(s, 24)
	acts := []crowdAct{
		{blocker, "like", post, "FORBIDDEN"}, {again, "like", post, "false"}, {leaver, "unlike", post, "true"}, {full, "unlike", post, "false"},
		{again, "like", closed, "NOT_FOUND"}, {shy, "like", closed, "true"}, {again, "like", "blog_999999", "NOT_FOUND"},
		{blocker, "follow", star.ID, "FORBIDDEN"}, {again, "follow", star.ID, "false"}, {leaver, "unfollow", star.ID, "true"},
		{full, "follow", star.ID, "BAD_USER_INPUT"}, {star, "follow", shy.ID, "true"}, {shy, "follow", question, "true"},
		{leaver, "follow", topic, "true"}, {again, "follow", "user_999999", "NOT_FOUND"},
	}
	for _, fan := range fans {
		acts = append(acts, crowdAct{fan, "like", post, "true"}, crowdAct{fan, "follow", star.ID, "true"})
	}
	statements := s.Statements(func() { requireOutcomes(t, acts, sendTogether(t, s, acts)) })
	for _, insert := range []string{"INSERT INTO likes", "INSERT INTO follows"} {
		assert.Less(t, countContaining(statements, insert), len(fans)/2, insert)
	}

	fallbacks := s.Metric("feedline_sql_fallbacks_total", "followers")
	assert.Equal(t, "[25,25]", star.Must(followers).Get("viewer.[followerCount,followers.nodes.#]").Raw)
	assert.Equal(t, fallbacks, s.Metric("feedline_sql_fallbacks_total", "followers"), "the window kept up")
	assert.Equal(t, 1, s.Count(t, "follow_requests"))

	// The jobs of users and of a service share batches too.
	s.Service().Must(apptest.SetLikeQuery, vars{"user": "synced", "target": vars{"id": post}})
	var wg sync.WaitGroup
	for _, job := range s.TakeJobs() {
		wg.Go(func() { s.RunJobs(job) })
	}
	wg.Wait()
	assert.ElementsMatch(t, []string{"like blog 26", "follow user 25", "follow question 1", "follow_request user 1"},
		s.Column(t, `SELECT concat_ws(' ', kind, subject_kind, actor_count) FROM notifications`))
	assert.ElementsMatch(t, []string{"LIKED f 27", "LIKED t 1", "UNLIKED f 1", "FOLLOWED f 28", "UNFOLLOWED f 1", "NOTIFIED f 54", "NOTIFIED t 1"},
		s.Column(t, `SELECT concat_ws(' ', kind, by_service, count(*)) FROM unnumbered_events WHERE kind ~ 'LIKED|FOLLOWED|NOTIFIED' GROUP BY kind, by_service`))
	s.Exec(t, `UPDATE users SET followed_topic_count = 0 WHERE id = $1`, apptest.Number(full.ID))
	requireCheckPasses(t, s.Storage)
}

func TestAHeldRowStallsNobodyElseInItsBatch(t *testing.T) {
	t.Parallel()
	s := apptest.Start(t, append(faultNoTimeouts, "--no-workers")...)
	star, other, stuck := s.User("star"), s.User("other"), s.User("stuck")
	post, othersPost, heldPost := star.Blog("free"), other.Blog("free"), star.Blog("held")
	fans := crowdOf(s, 6)
	waiting := []crowdAct{{stuck, "like", post, "true"}, {stuck, "follow", star.ID, "true"}, {fans[0], "like", heldPost, "true"}}
	var free []crowdAct
	for _, fan := range fans[1:] {
		free = append(free, crowdAct{fan, "like", post, "true"}, crowdAct{fan, "like", othersPost, "true"}, crowdAct{fan, "follow", star.ID, "true"})
	}
	release := faultHold(t, s.Storage, `SELECT FROM users u, posts p WHERE u.external_id = 'stuck' AND p.title = 'held' FOR UPDATE`)
	replies := sendTogether(t, s, append(waiting, free...))
	requireOutcomes(t, free, replies[len(waiting):])
	assert.Equal(t, 2*len(fans[1:]), s.Count(t, "likes"))
	release()
	requireOutcomes(t, waiting, replies)

	// The same holds for the activities of one job.
	release = faultHold(t, s.Storage, `SELECT FROM users WHERE external_id = 'star' FOR UPDATE`)
	s.Start(t, faultNoTimeouts...)
	apptest.Eventually(t, "the other user is notified", func() bool { return s.Count(t, "notification_acts") == len(fans[1:]) })
	release()
	s.AwaitJobs(t)
	assert.Equal(t, len(waiting)+len(free), s.Count(t, "notification_acts"))
	requireCheckPasses(t, s.Storage)
}

func TestAJobForManyActivitiesTakesNoMoreStatements(t *testing.T) {
	t.Parallel()
	s := apptest.Start(t, "--no-workers")
	fans := crowdOf(s, 12)
	statementsFor := func(fans []*apptest.Client) int {
		var activities []string
		for _, fan := range fans {
			post := s.User("author of " + fan.ID).Blog("text")
			fan.Act("like", post)
			activities = append(activities, s.Column(t, `SELECT args->'acts'->>0 FROM river_job WHERE kind = 'notify_many'`)...)
			s.TakeJobs()
		}
		job := apptest.Job{Kind: "notify_many", Args: []byte(`{"acts": [` + strings.Join(activities, ",") + `]}`)}
		return len(s.Statements(func() { s.RunJobs(job) }))
	}
	assert.Equal(t, statementsFor(fans[:2]), statementsFor(fans[2:]))
	assert.Equal(t, len(fans), s.Count(t, "notifications"))
}

func TestTwoProcessesShareACrowd(t *testing.T) {
	t.Parallel()
	s := apptest.Start(t)
	servers, star, fans := []apptest.Endpoint{s.Endpoint, s.Start(t).Endpoint}, s.User("star"), crowdOf(s, 16)
	post := star.Blog("text")
	steps := [][2]string{{"like", post}, {"follow", star.ID}, {"unlike", post}, {"unfollow", star.ID}, {"like", post}, {"follow", star.ID}}
	inParallel(t, len(fans), func(i int) (reply apptest.Reply, err error) {
		for _, step := range steps {
			if reply, err = fans[i].On(servers[i%2]).Try(apptest.ActQuery(step[0]), vars{"id": step[1]}); err != nil || !assert.Empty(t, reply.Code()) {
				break
			}
		}
		return reply, err
	})
	s.AwaitJobs(t)
	assert.Equal(t, []string{"16", "16"}, s.Column(t, `SELECT actor_count::text FROM notifications`))
	assert.NotContains(t, s.Log(), "deadlock")
	requireCheckPasses(t, s.Storage)
}
