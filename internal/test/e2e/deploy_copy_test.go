package e2e

import (
	"os/exec"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/feedline/feedline/internal/test/apptest"
	"github.com/feedline/feedline/internal/test/testenv"
)

// on returns the same scene, served by another server.
func (s faultScene) on(server *apptest.Server) *faultScene {
	s.storage, s.meter = server.Storage, server
	s.author, s.other, s.reader = s.author.On(server.Endpoint), s.other.On(server.Endpoint), s.reader.On(server.Endpoint)
	return &s
}

func TestDeployACopyBesideItsOriginal(t *testing.T) {
	t.Parallel()
	for name, makeCopy := range map[string]func(*testing.T, *testenv.Postgres) (url string){
		"dump": func(t *testing.T, original *testenv.Postgres) string {
			dump, err := exec.Command("pg_dump", "--inserts", original.URL).Output()
			require.NoError(t, err)
			restored := apptest.StorageOn(t, testenv.Database(t), nil)
			upgradeRestore(t, restored, string(upgradePlainSQL(dump)))
			return restored.DatabaseURL
		},
		"template": func(t *testing.T, original *testenv.Postgres) string {
			admin := apptest.StorageOn(t, strings.Replace(original.URL, "/feedline?", "/postgres?", 1), nil)
			admin.Exec(t, `CREATE DATABASE copy TEMPLATE feedline`)
			return strings.Replace(original.URL, "/feedline?", "/copy?", 1)
		},
		"files": func(t *testing.T, original *testenv.Postgres) string {
			standby := original.Standby()
			apptest.StorageOn(t, standby.URL, nil).Exec(t, `SELECT pg_promote()`)
			return standby.URL
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			postgres := testenv.NewPostgres(t)
			storage := apptest.StorageOn(t, postgres.URL, testenv.NewRedis(t))
			server, scene := startFaultScene(t, storage)
			server.Stop()
			storage.DB.Reset()
			copied := apptest.StorageOn(t, makeCopy(t, postgres), storage.Redis)

			// From here on, the two give the same ids to different rows.
			one, other := scene.on(storage.Start(t, "--rate-limit=on")), scene.on(copied.Start(t, "--rate-limit=on"))
			apptest.Eventually(t, "each listens on a channel of its own", func() bool {
				return len(storage.Redis.Client.PubSubChannels(t.Context(), "feedline:*:live").Val()) == 2
			})
			one.requireWarmAndExact()
			other.requireWarmAndExact()
			events := other.reader.Subscribe(`subscription { feedEntryAdded { edge { node { content } } } }`, nil)
			other.author.Blog("first")
			require.Equal(t, "first", events.Next().Get("data.feedEntryAdded.edge.node.content").String())
			one.author.Blog("has the same id as the copy's first")
			storage.AwaitJobs(t)
			other.author.Blog("second")
			assert.Equal(t, "second", events.Next().Get("data.feedEntryAdded.edge.node.content").String())

			other.other.Act("follow", other.author.ID)
			one.write()
			one.requireWarmAndExact()
			other.requireWarmAndExact()
			prefixes := map[string]bool{}
			for _, key := range storage.Redis.Client.Keys(t.Context(), "feedline:*:rate:*").Val() {
				prefixes[strings.Split(key, ":")[1]] = true
			}
			assert.Len(t, prefixes, 2, "each counts its own requests")
		})
	}
}

func TestDeployProcessesHearEachOtherAfterAFailover(t *testing.T) {
	t.Parallel()
	primary, redis := testenv.NewPostgres(t), testenv.NewRedis(t)
	address := primary.Proxy()
	storage := apptest.StorageOn(t, address.URL, redis)
	server := storage.Start(t, "--no-workers")
	worker := storage.Start(t)
	scene := newFaultScene(t, storage, server.Endpoint, server)
	scene.requireWarmAndExact()
	events := faultSubscribe(t, scene.reader)
	scene.requireLive(events)
	storage.AwaitJobs(t) // One that the failover cut short would take most of a minute to resume.

	standby := primary.Standby()
	apptest.StorageOn(t, standby.URL, nil).Exec(t, `SELECT pg_promote()`)
	address.PointAt(standby)
	primary.Stop()
	storage.DB.Reset()
	operateRequireHealth(t, server.Endpoint, "/readyz", 200, `"status":"ok"`)
	scene.requireRecovery()
	scene.requireLive(events)
	assert.Contains(t, server.Log()+worker.Log(), "PostgreSQL has restarted")

	// A process that starts only now must find the same channel.
	worker.Stop()
	storage.Start(t)
	scene.requireLive(events)
}

func TestDeployWindowsAreDroppedOnlyWhenRedisMayBeBehind(t *testing.T) {
	t.Parallel()
	redis := testenv.NewRedis(t, "--repl-diskless-sync-delay", "0")
	server, scene := startFaultScene(t, apptest.StorageOn(t, testenv.Database(t), redis))
	generation := func() []string {
		require.NoError(t, server.App.Redis.Verify(t.Context()))
		return server.Column(t, `SELECT generation FROM generation`)
	}
	replicate := func(replica, master *testenv.Redis) {
		host, port, _ := strings.Cut(master.Addr, ":")
		faultRedisDo(t, replica, "REPLICAOF", host, port)
		apptest.Eventually(t, "the replica has the data", func() bool {
			return strings.Contains(replica.Client.Info(t.Context(), "replication").Val(), "master_link_status:up")
		})
	}
	first := generation()

	// A backup with redis-cli --rdb looks the same to the master as this first replica.
	replica := testenv.NewRedis(t, "--repl-diskless-sync-delay", "0")
	replicate(replica, redis)
	assert.Equal(t, first, generation())
	assert.NotContains(t, server.Log(), "discarding")

	// A failover and back: the same process is the master again, but with the data of a replica that was behind.
	faultRedisDo(t, replica, "REPLICAOF", "NO", "ONE")
	scene.write()
	scene.requireWarmAndExact()
	replicate(redis, replica)
	faultRedisDo(t, redis, "REPLICAOF", "NO", "ONE")
	assert.NotEqual(t, first, generation())
	assert.Contains(t, server.Log(), "Redis has restarted")
	scene.requireRecovery()
}
