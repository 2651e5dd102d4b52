package e2e

import (
	"context"
	"flag"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/feedline/feedline/internal/test/apptest"
)

// These are defaults: -rapid.seed=0 -rapid.checks=500 explores further.
func init() {
	for name, value := range map[string]string{"rapid.seed": "1", "rapid.checks": "12", "rapid.steps": "110", "rapid.nofailfile": "true"} {
		if err := flag.Set(name, value); err != nil {
			panic(err)
		}
	}
}

// feedMachine does random things to Feedline and to the model alike.
type feedMachine struct {
	t                    *testing.T
	servers              []*apptest.Server
	server               *apptest.Server // the one in use: changing it is a change of mode and window
	created, repostsSeen *int
	tried                map[string]int // how often some rare things have happened, in all runs

	model     *feedModel
	users     []*apptest.Client
	now       int64
	pending   []apptest.Job
	done      []apptest.Job
	snapshots map[string]string // old states of windows
	backend   modelBackend
	caughtUp  map[string]modelCursor // by user

	groups        []string        // a public one and a private one
	hasEndedPosts map[string]bool // the authors of posts that have ended, and whose rows may still be there
}

// modelCursor is a catch-up cursor, and how many ids had been given out when it was made.
type modelCursor struct {
	cursor string
	born   int
}

func TestFeedEqualsTheModel(t *testing.T) {
	t.Parallel()
	storage := apptest.NewStorage(t)
	var servers []*apptest.Server
	for _, flags := range [][]string{
		{"--fanout=hybrid", "--pull-threshold=1", "--window=4"}, {"--fanout=push", "--window=3"},
		{"--fanout=pull", "--window=2"}, {"--fanout=push", "--window=8"}, {"--fanout=hybrid", "--pull-threshold=0", "--window=1"},
	} {
		servers = append(servers, storage.Start(t, append(flags, "--no-workers")...))
	}
	var created, repostsSeen int
	tried := map[string]int{}
	rapid.Check(t, func(rt *rapid.T) {
		m := &feedMachine{t: t, servers: servers, server: servers[0], created: &created, repostsSeen: &repostsSeen, tried: tried, model: newFeedModel(), now: 1000}
		m.reset(rt)
		rt.Repeat(map[string]func(*rapid.T){
			"": m.check,
			// Some actions are here several times, to make them likelier.
			"publish": m.publish, "publish 2": m.publish, "publish 3": m.publish, "publish 4": m.publish, "publish 5": m.publish,
			"follow": m.follow, "follow 2": m.follow, "unfollow": m.unfollow, "silence": m.silence, "delete": m.delete,
			"restrict": m.restrict, "restrict 2": m.restrict, "answer": m.answer, "like": m.like,
			"repost": m.repost, "repost 2": m.repost, "repost 3": m.repost, "repost 4": m.repost, "toggle a repost": m.toggleRepost, "toggle a repost 2": m.toggleRepost, "tick 2": m.tick,
			"like 2": m.like, "bookmark": m.bookmark, "set access": m.setAccess, "set access 2": m.setAccess, "end": m.end,
			"join or leave": m.joinOrLeave, "join or leave 2": m.joinOrLeave, "manage": m.manage, "manage 2": m.manage,
			"set labels": m.setLabels, "set an option": m.setOption, "set an option 2": m.setOption,
			"set topics": m.setTopics, "remove a topic": m.removeTopic,
			"sync a post": m.syncPost, "sync a post 2": m.syncPost, "sync late": m.syncLate, "sync a follow": m.syncFollow,
			"catch up": m.catchUp, "catch up 2": m.catchUp,
			"tick": m.tick, "work": m.work, "work 2": m.work, "repeat a job": m.repeatJob, "redis": m.disturbRedis, "change mode": m.changeMode,
		})
	})

	requireCheckPasses(t, storage)

	var hits, fallbacks float64
	for _, s := range servers {
		hits, fallbacks = hits+s.Metric("feedline_window_reads_total", "inbox", "hit"), fallbacks+s.Metric("feedline_sql_fallbacks_total", "inbox")
	}
	t.Logf("inboxes were believed %v times, and pages went on in SQL %v times", hits, fallbacks)
	require.Greater(t, hits, 100.0, "the run must have tried Redis")
	require.Greater(t, fallbacks, 100.0, "and SQL")
	require.Positive(t, repostsSeen, "and feeds with reposts")
	t.Log(tried)
	for _, what := range []string{
		"ban", "expire", "audience EVERYONE", "audience AUTHOR",
		"a private group's post in a feed", "a post for followers in a feed",
		"a filtered feed", "a filtered posts", "a filtered searchPosts", "a filtered user.posts", "a filtered topic.posts", "a filtered group.posts",
	} {
		require.Positive(t, tried[what], "and %s", what)
	}
}

// reset starts with new users, who cannot see those of earlier runs, and a few follows.
func (m *feedMachine) reset(t *rapid.T) {
	removeExpiredPosts(m.t, m.server)
	m.server.TakeJobs()
	require.NoError(t, m.server.Redis.Client.FlushAll(context.Background()).Err())
	m.server.SetClock(m.t, m.now)
	m.backend, m.caughtUp = newModelBackend(), map[string]modelCursor{}
	for range 2 {
		m.backend.topics = append(m.backend.topics, m.newTopic())
	}
	for range 4 {
		m.users = append(m.users, m.newUser())
	}
	for range 6 {
		m.follow(t)
	}
	m.groups, m.hasEndedPosts = []string{m.newGroup(t, false), m.newGroup(t, true)}, map[string]bool{}
}

func (m *feedMachine) newUser() *apptest.Client {
	*m.created++
	externalID := fmt.Sprint("user-", *m.created)
	user := m.server.User(externalID)
	m.backend.externalIDs[user.ID] = externalID
	m.model.register(user.ID)
	m.caughtUp[user.ID] = modelCursor{user.Feed(nil).StartCursor, len(m.model.born)}
	return user
}

// tick may go back, as if a post with an earlier time had committed late. Its long steps end on either
// side of the week in which a repost is a repeat.
func (m *feedMachine) tick(t *rapid.T) {
	m.now += rapid.SampledFrom([]int64{1, 1, 2, -1, -3, modelWeek - 1, modelWeek}).Draw(t, "by")
	m.server.SetClock(m.t, m.now)
}

// work does some of the waiting jobs, in any order, and may remove the posts that have expired.
func (m *feedMachine) work(t *rapid.T) {
	if len(m.hasEndedPosts) > 0 && rapid.Bool().Draw(t, "remove expired posts") {
		removeExpiredPosts(m.t, m.server)
	}
	m.pending = append(m.pending, m.server.TakeJobs()...)
	for range len(m.pending) - rapid.IntRange(0, min(2, len(m.pending))).Draw(t, "left waiting") {
		i := rapid.IntRange(0, len(m.pending)-1).Draw(t, "job")
		m.server.RunJobs(m.pending[i])
		m.done = append(m.done, m.pending[i])
		m.pending = slices.Delete(m.pending, i, i+1)
	}
}

func (m *feedMachine) repeatJob(t *rapid.T) {
	if len(m.done) == 0 {
		t.Skip("no job has run")
	}
	m.server.RunJobs(m.done[rapid.IntRange(0, len(m.done)-1).Draw(t, "job")])
}

// disturbRedis evicts a window, or puts a list's window back to an earlier state, as if the changes
// since had been lost on their way to Redis.
func (m *feedMachine) disturbRedis(t *rapid.T) {
	ctx, redis := context.Background(), m.server.Redis.Client
	switch rapid.SampledFrom([]string{"evict", "rewind", "go inactive"}).Draw(t, "how") {
	case "evict":
		list := rapid.SampledFrom([]string{"inbox", "outbox", "followers", "followed-users"}).Draw(t, "list")
		redis.Del(ctx, m.server.WindowKey(m.t, list, m.user(t).ID))
	case "go inactive":
		m.server.Exec(m.t, `UPDATE readers SET active_until = now() WHERE user_id = $1`, apptest.Number(m.user(t).ID))
	default:
		old := m.snapshots
		m.snapshots = map[string]string{}
		for _, key := range redis.Keys(ctx, "*").Val() {
			if !strings.Contains(key, ":inbox:") {
				m.snapshots[key] = redis.Dump(ctx, key).Val()
			}
		}
		for key, dump := range old {
			redis.RestoreReplace(ctx, key, time.Hour, dump)
		}
	}
}

func (m *feedMachine) changeMode(t *rapid.T) {
	m.server = m.servers[rapid.IntRange(0, len(m.servers)-1).Draw(t, "server")]
	// Another process may show a deletion 250 ms late. This stands for the wait.
	require.NoError(t, m.server.App.Store.SyncChanges(context.Background()))
}
