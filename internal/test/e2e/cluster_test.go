package e2e

import (
	"crypto/ed25519"
	"crypto/rand"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/pem"
	"fmt"
	"net"
	"net/url"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/feedline/feedline/internal/test/apptest"
	"github.com/feedline/feedline/internal/test/testenv"
)

const clusterPassword = "p@ss/word"

// clusterCert is a self-signed certificate for 127.0.0.1, which servers and clients both show.
type clusterCert struct{ file, keyFile string }

func newClusterCert(t *testing.T) clusterCert {
	public, private, err := ed25519.GenerateKey(nil)
	require.NoError(t, err)
	template := &x509.Certificate{
		Subject: pkix.Name{CommonName: "test"}, IPAddresses: []net.IP{net.IPv4(127, 0, 0, 1)},
		NotBefore: time.Now().Add(-time.Hour), NotAfter: time.Now().Add(time.Hour), IsCA: true, BasicConstraintsValid: true,
	}
	cert, err := x509.CreateCertificate(rand.Reader, template, template, public, private)
	require.NoError(t, err)
	key, err := x509.MarshalPKCS8PrivateKey(private)
	require.NoError(t, err)
	c := clusterCert{filepath.Join(t.TempDir(), "cert.pem"), filepath.Join(t.TempDir(), "key.pem")}
	require.NoError(t, os.WriteFile(c.file, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: cert}), 0o600))
	require.NoError(t, os.WriteFile(c.keyFile, pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: key}), 0o600))
	return c
}

// url gives a REDIS_URL with the password and the certificate.
func (c clusterCert) url(scheme string, nodes []clusterNode, query url.Values) string {
	query.Set("tls_ca_file", c.file)
	query.Set("tls_cert_file", c.file)
	query.Set("tls_key_file", c.keyFile)
	for _, node := range nodes[1:] {
		query.Add("addr", "127.0.0.1:"+node.tlsPort)
	}
	u := url.URL{Scheme: scheme, User: url.UserPassword("", clusterPassword), Host: "127.0.0.1:" + nodes[0].tlsPort, RawQuery: query.Encode()}
	return u.String()
}

// clusterNode is a Redis that Feedline and its peers reach by TLS, and the test on a plain port.
type clusterNode struct {
	*testenv.Redis
	tlsPort string
}

func (c clusterCert) node(t *testing.T, args ...string) clusterNode {
	port := strconv.Itoa(testenv.FreePort(t))
	redis := testenv.NewRedis(t, append([]string{
		"--tls-port", port, "--tls-cert-file", c.file, "--tls-key-file", c.keyFile, "--tls-ca-cert-file", c.file,
		"--tls-replication", "yes", "--requirepass", clusterPassword,
	}, args...)...)
	redis.Client.Options().Password = clusterPassword
	return clusterNode{redis, port}
}

func (c clusterCert) dataNode(t *testing.T, args ...string) clusterNode {
	return c.node(t, append([]string{"--masterauth", clusterPassword, "--repl-diskless-sync-delay", "0"}, args...)...)
}

func (n clusterNode) await(t *testing.T, text string, command ...any) {
	t.Helper()
	apptest.Eventually(t, fmt.Sprint(command, " says ", text), func() bool {
		return strings.Contains(fmt.Sprint(n.Client.Do(t.Context(), command...).Val()), text)
	})
}

// cluster starts three masters that share the slots, and then some nodes that have none.
func (c clusterCert) cluster(t *testing.T, spares int) (nodes []clusterNode) {
	const slots = 16384
	for i := range 3 + spares {
		bus := strconv.Itoa(testenv.FreePort(t))
		node := c.dataNode(t, "--cluster-enabled", "yes", "--tls-cluster", "yes", "--cluster-port", bus, "--cluster-node-timeout", "3000")
		if i < 3 {
			faultRedisDo(t, node.Redis, "CLUSTER", "ADDSLOTSRANGE", i*slots/3, (i+1)*slots/3-1)
		}
		faultRedisDo(t, node.Redis, "CLUSTER", "SET-CONFIG-EPOCH", i+1)
		for _, earlier := range nodes {
			faultRedisDo(t, earlier.Redis, "CLUSTER", "MEET", "127.0.0.1", node.tlsPort, bus)
		}
		nodes = append(nodes, node)
	}
	for _, node := range nodes {
		node.await(t, "cluster_state:ok", "CLUSTER", "INFO")
	}
	return nodes
}

func clusterStorage(t *testing.T, redisURL string) *apptest.Storage {
	storage := apptest.StorageOn(t, testenv.Database(t), nil)
	storage.RedisURL = redisURL
	return storage
}

// clusterRequireSharedRateLimit has a new user spend their limit on one of two new processes.
func clusterRequireSharedRateLimit(t *testing.T, storage *apptest.Storage) {
	t.Helper()
	const limit = 5
	flags := []string{"--no-workers", "--rate-limit=on", fmt.Sprint("--rate-limit-user=", limit)}
	first, second := storage.Start(t, flags...), storage.Start(t, flags...)
	user := first.User("hasty")
	for range limit - 1 {
		user.Must(`{ viewer { id } }`)
	}
	assert.Equal(t, "RATE_LIMITED", user.On(second.Endpoint).Do(`{ viewer { id } }`).Code())
}

func TestClusterOfThreeMasters(t *testing.T) {
	t.Parallel()
	cert := newClusterCert(t)
	nodes := cert.cluster(t, 0)
	storage := clusterStorage(t, cert.url("rediss+cluster", nodes, url.Values{}))
	server, scene := startFaultScene(t, storage, "--fanout=push")

	readers := []*apptest.Client{scene.reader}
	for i := range 30 {
		reader := server.User(fmt.Sprint("reader ", i))
		reader.Act("follow", scene.author.ID)
		server.Warm(reader, nil)
		readers = append(readers, reader)
	}
	for _, node := range nodes {
		assert.NotZero(t, node.Client.DBSize(t.Context()).Val(), "every master has windows")
	}
	faultRedisDo(t, nodes[1].Redis, "SCRIPT", "FLUSH")
	scene.write()
	scene.requireWarmAndExact()
	assert.Zero(t, storage.Count(t, "pulled"), "the fan-out reached every master")
	for _, reader := range readers {
		assert.Equal(t, storage.Oracle(t, reader.ID), reader.Scroll("after", 100))
	}
	operateRequireCheck(t, storage)
	scene.requireLive(faultSubscribe(t, scene.reader.On(storage.Start(t, "--no-workers").Endpoint)))
	clusterRequireSharedRateLimit(t, storage)
}

// The old master hangs and never closes a connection, as when its machine is cut off.
func TestClusterSentinelFailover(t *testing.T) {
	t.Parallel()
	cert := newClusterCert(t)
	master := cert.dataNode(t)
	replica := cert.dataNode(t, "--replicaof", "127.0.0.1", master.tlsPort)
	replica.await(t, "master_link_status:up", "INFO", "replication")
	sentinel := cert.node(t, "--sentinel")
	faultRedisDo(t, sentinel.Redis, "SENTINEL", "MONITOR", "feeds", "127.0.0.1", master.tlsPort, 1)
	faultRedisDo(t, sentinel.Redis, "SENTINEL", "SET", "feeds", "auth-pass", clusterPassword)

	storage := clusterStorage(t, cert.url("rediss+sentinel", []clusterNode{sentinel}, url.Values{"master_name": {"feeds"}, "password": {clusterPassword}}))
	_, scene := startFaultScene(t, storage, "--fanout=push")
	events := faultSubscribe(t, scene.reader)
	scene.requireLive(events)
	sentinel.await(t, "master-link-status:ok", "SENTINEL", "REPLICAS", "feeds")
	replica.await(t, ":inbox:", "KEYS", "*")

	// The replica misses the last deliveries.
	faultRedisDo(t, replica.Redis, "CONFIG", "SET", "masterauth", "wrong")
	faultRedisDo(t, master.Redis, "CLIENT", "KILL", "TYPE", "replica")
	scene.write()
	scene.requireWarmAndExact()

	master.Pause()
	faultRedisDo(t, sentinel.Redis, "SENTINEL", "FAILOVER", "feeds")
	scene.requireExact()
	sentinel.await(t, replica.tlsPort, "SENTINEL", "GET-MASTER-ADDR-BY-NAME", "feeds")
	scene.requireRecovery()
	scene.requireLive(events)
	operateRequireCheck(t, storage)
	clusterRequireSharedRateLimit(t, storage)
}

func TestClusterTLSToOneServer(t *testing.T) {
	t.Parallel()
	cert := newClusterCert(t)
	good := cert.url("rediss", []clusterNode{cert.node(t)}, url.Values{})
	storage := clusterStorage(t, good)
	operateRequireCheck(t, storage)

	for want, bad := range map[string]string{
		"unknown authority": strings.Replace(good, "tls_ca_file="+url.QueryEscape(cert.file)+"&", "", 1),
		"WRONGPASS":         strings.Replace(good, "word@", "ward@", 1),
		"tls_ca_file":       strings.Replace(good, "cert.pem", "absent.pem", 1),
		"rediss://":         strings.Replace(good, "rediss:", "redis:", 1),
	} {
		status, output := storage.Run("check", "--redis-url", bad)
		assert.Equal(t, 1, status)
		assert.Contains(t, output, want)
		assert.NotContains(t, output, "ss/w", "the password")
	}
}
