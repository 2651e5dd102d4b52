package e2e

import (
	"net"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/feedline/feedline/internal/test/apptest"
	"github.com/feedline/feedline/internal/test/testenv"
)

func TestDeployRedisWithoutRunID(t *testing.T) {
	t.Parallel()
	storage := apptest.NewStorage(t)
	storage.RedisURL = storage.Redis.Managed(testenv.Quirks{NoRunID: true}).URL
	server := storage.Start(t, "--fanout=push")
	scene := newFaultScene(t, storage, server.Endpoint, server)
	scene.requireLive(faultSubscribe(t, scene.reader))
	scene.requireExact()
	apptest.Eventually(t, "the log says why", func() bool { return strings.Contains(server.Log(), "no run_id") })
	operateRequireHealth(t, server.Endpoint, "/readyz", 200, `"status":"degraded"`)
	assert.Zero(t, storage.Redis.Client.DBSize(t.Context()).Val(), "a snapshot could bring nothing back")
	operateRequireCheck(t, storage)
}

func deployOneKeyOnly(keys int) string {
	switch keys {
	case 0:
		return "ERR Lua scripts without any input keys are not supported."
	case 1:
		return ""
	default:
		return "CROSSSLOT Keys in request don't hash to the same slot"
	}
}

func TestDeployRedisThatTakesOneKeyInAScript(t *testing.T) {
	t.Parallel()
	for name, open := range map[string]func(*testing.T) string{
		"a sharded proxy": func(t *testing.T) string {
			return testenv.NewRedis(t).Managed(testenv.Quirks{RefuseScript: deployOneKeyOnly}).URL
		},
		"a cluster behind one address": func(t *testing.T) string {
			node := testenv.NewRedis(t, "--cluster-enabled", "yes", "--cluster-announce-ip", "127.0.0.1")
			addr := strings.TrimPrefix(node.Managed(testenv.Quirks{RefuseScript: deployOneKeyOnly}).URL, "redis://")
			_, port, _ := net.SplitHostPort(addr)
			faultRedisDo(t, node, "CONFIG", "SET", "cluster-announce-port", port)
			faultRedisDo(t, node, "CLUSTER", "ADDSLOTSRANGE", 0, 16383)
			clusterNode{Redis: node}.await(t, "cluster_state:ok", "CLUSTER", "INFO")
			return "redis+cluster://" + addr
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			server, scene := startFaultScene(t, clusterStorage(t, open(t)), "--fanout=push")
			scene.other.Act("follow", scene.author.ID)
			server.Warm(scene.other, nil)
			scene.write()
			scene.requireWarmAndExact()
			assert.Zero(t, server.Count(t, "pulled"), "every fan-out was pushed")
			assert.Zero(t, server.Metric("feedline_handled_errors_total", "change windows"))
		})
	}
}

func TestDeploySentinelUserWithoutInfo(t *testing.T) {
	t.Parallel()
	master, sentinel := testenv.NewRedis(t), testenv.NewRedis(t, "--sentinel")
	host, port, err := net.SplitHostPort(master.Addr)
	require.NoError(t, err)
	faultRedisDo(t, sentinel, "SENTINEL", "MONITOR", "feeds", host, port, 1)
	faultRedisDo(t, sentinel, "ACL", "SETUSER", "app", "on", ">secret", "allchannels", "+@all", "-info")
	startFaultScene(t, clusterStorage(t, "redis+sentinel://app:secret@"+sentinel.Addr+"?master_name=feeds"))
}

func TestDeployRedisUserThatMayNotSubscribe(t *testing.T) {
	t.Parallel()
	storage := apptest.NewStorage(t)
	faultRedisDo(t, storage.Redis, "ACL", "SETUSER", "app", "on", ">secret", "~feedline:*", "allchannels", "+@all", "-subscribe")
	server, scene := startFaultScene(t, storage, "--redis-url", "redis://app:secret@"+storage.Redis.Addr)
	apptest.Eventually(t, "the log says so", func() bool { return strings.Contains(server.Log(), "NOPERM") })

	faultRedisDo(t, storage.Redis, "ACL", "SETUSER", "app", "+subscribe")
	scene.requireLive(faultSubscribe(t, scene.reader))
}
