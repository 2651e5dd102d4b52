//go:build soak

package e2e

import (
	"fmt"
	"net/url"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/feedline/feedline/internal/test/apptest"
	"github.com/feedline/feedline/internal/test/testenv"
)

// The dead worker was also the queue's leader, whose lease must run out first.
func TestSoakDeadWorkersJobResumes(t *testing.T) {
	t.Parallel()
	worker, scene, post := faultKillInFanOut(t)
	killed := time.Now()
	worker.Restart()
	worker.AwaitJobs(t)
	t.Logf("the job ended %.0f s after the kill", time.Since(killed).Seconds())
	assert.Less(t, time.Since(killed), time.Minute)
	assert.True(t, faultWindowHas(t, worker.Storage, "inbox", scene.reader.ID, post))
}

func TestSoakSIGTERMWithBothServersAway(t *testing.T) {
	t.Parallel()
	postgres := testenv.NewPostgres(t)
	server := apptest.StorageOn(t, postgres.URL, testenv.NewRedis(t)).Spawn(t, "serve")
	scene := newFaultScene(t, server.Storage, server.Endpoint, server)
	release := faultHold(t, server.Storage, `SELECT pg_advisory_xact_lock($1)`, apptest.Number(scene.question))
	scene.reader.Act("like", scene.question)
	faultAwaitBlocked(t, server.Storage, 1)
	server.Redis.Pause()
	postgres.Stop()
	release()

	asked := time.Now()
	server.Terminate()
	assert.Zero(t, server.Wait())
	t.Logf("the process ended %.0f s after SIGTERM", time.Since(asked).Seconds())
}

// The master that hangs is the one that carries the live events.
func TestSoakClusterFailover(t *testing.T) {
	t.Parallel()
	cert := newClusterCert(t)
	nodes := cert.cluster(t, 1)
	storage := clusterStorage(t, cert.url("rediss+cluster", nodes, url.Values{}))
	server, scene := startFaultScene(t, storage, "--fanout=push")
	events := faultSubscribe(t, scene.reader)
	scene.requireLive(events)

	listening := slices.IndexFunc(nodes, func(n clusterNode) bool { return len(n.Client.PubSubChannels(t.Context(), "*").Val()) > 0 })
	require.GreaterOrEqual(t, listening, 0)
	master, replica := nodes[listening], nodes[3]
	masterID := master.Client.ClusterMyID(t.Context()).Val()
	replica.await(t, masterID, "CLUSTER", "NODES")
	faultRedisDo(t, replica.Redis, "CLUSTER", "REPLICATE", masterID)
	replica.await(t, "master_link_status:up", "INFO", "replication")
	for _, node := range nodes[:3] {
		node.await(t, "slave "+masterID, "CLUSTER", "NODES")
	}
	readers := []*apptest.Client{scene.reader}
	for i := range 20 {
		readers = append(readers, server.User(fmt.Sprint("reader ", i)))
		readers[i+1].Act("follow", scene.author.ID)
	}
	requireAllExact := func() {
		scene.write()
		storage.AwaitJobs(t)
		for _, reader := range readers {
			server.Warm(reader, nil)
			require.Equal(t, storage.Oracle(t, reader.ID), reader.Scroll("after", 100))
		}
	}
	requireAllExact()

	// The replica misses the last deliveries.
	faultRedisDo(t, replica.Redis, "CONFIG", "SET", "masterauth", "wrong", "cluster-replica-validity-factor", 0)
	faultRedisDo(t, master.Redis, "CLIENT", "KILL", "TYPE", "replica")
	requireAllExact()

	master.Pause()
	scene.write()
	scene.requireExact()
	replica.await(t, "role:master", "INFO", "replication")
	promoted := time.Now()
	scene.requireRecovery()
	t.Logf("Redis was in use again %.0f s after the failover", time.Since(promoted).Seconds())
	requireAllExact()
	scene.requireLive(events)

	master.Resume()
	master.await(t, "role:slave", "INFO", "replication")
	requireAllExact()
	operateRequireCheck(t, storage)
}
