package redisdb

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/url"
	"strconv"
	"strings"
	"time"

	"github.com/redis/go-redis/v9"
	"github.com/redis/go-redis/v9/maintnotifications"
)

// timeout bounds each use of Redis. Only the requests under way when Redis starts to hang wait that long.
const timeout = 500 * time.Millisecond

// connect picks the client by the URL's scheme: redis, rediss or unix for one server, with
// +cluster or +sentinel after the first two for several.
//
// Commands are not retried: PostgreSQL can answer instead, at once.
func connect(rawURL string, onConnect func(context.Context, *redis.Conn) error) (redis.UniversalClient, error) {
	scheme, rest, _ := strings.Cut(rawURL, "://")
	scheme, topology, _ := strings.Cut(scheme, "+")
	u, err := url.Parse(scheme + "://" + rest)
	if err != nil || rest == "" {
		// The parser's message would repeat the URL with its password.
		return nil, errors.New("not a Redis URL such as redis://:password@host:6379/0")
	}
	files := takeTLSFiles(u)
	noMaintenance := &maintnotifications.Config{Mode: maintnotifications.ModeDisabled}

	switch topology {
	case "":
		o, err := redis.ParseURL(u.String())
		if err != nil {
			return nil, err
		}
		if err := files.loadInto(o.TLSConfig); err != nil {
			return nil, err
		}
		o.OnConnect, o.ContextTimeoutEnabled, o.MaxRetries, o.DialerRetries = onConnect, true, -1, 1
		o.MaintNotificationsConfig = noMaintenance
		return redis.NewClient(o), nil
	case "cluster":
		o, err := redis.ParseClusterURL(u.String())
		if err != nil {
			return nil, err
		}
		if o.ReadOnly || o.RouteByLatency || o.RouteRandomly {
			return nil, errReplicaReads
		}
		if err := files.loadInto(o.TLSConfig); err != nil {
			return nil, err
		}
		o.OnConnect, o.ContextTimeoutEnabled, o.MaxRetries, o.DialerRetries = onConnect, true, -1, 1
		o.MaintNotificationsConfig = noMaintenance
		return redis.NewClusterClient(o), nil
	case "sentinel":
		o, err := redis.ParseFailoverURL(u.String())
		switch {
		case err != nil:
			return nil, err
		case o.MasterName == "":
			return nil, errors.New("a Sentinel URL needs ?master_name=NAME")
		case o.ReplicaOnly || o.RouteByLatency || o.RouteRandomly:
			return nil, errReplicaReads
		case o.TLSConfig != nil:
			o.TLSConfig.ServerName = "" // Check each server by its own name, not by the first Sentinel's.
		}
		if err := files.loadInto(o.TLSConfig); err != nil {
			return nil, err
		}
		o.OnConnect, o.ContextTimeoutEnabled, o.MaxRetries, o.DialerRetries = onConnect, true, -1, 1
		return redis.NewFailoverClient(o), nil
	default:
		return nil, fmt.Errorf("unknown scheme %s+%s; use +cluster or +sentinel", scheme, topology)
	}
}

var errReplicaReads = errors.New("remove the option that reads from replicas; a replica lags, and would give stale feeds")

// eachMaster calls fn for every server that holds keys, perhaps concurrently.
func (c *client) eachMaster(ctx context.Context, fn func(context.Context, *redis.Client) error) error {
	switch server := c.redis.(type) {
	case *redis.ClusterClient:
		idle := withoutSlots(ctx, server)
		return server.ForEachMaster(ctx, func(ctx context.Context, master *redis.Client) error {
			if idle[master.Options().NodeAddress] {
				return nil
			}
			return fn(ctx, master)
		})
	case *redis.Client:
		return fn(ctx, server)
	default:
		return fmt.Errorf("unexpected Redis client %T", server)
	}
}

// withoutSlots returns the addresses of the nodes that serve no slot. A master that has failed and been
// replaced is one, and go-redis still counts it among the masters.
func withoutSlots(ctx context.Context, cluster *redis.ClusterClient) map[string]bool {
	idle := map[string]bool{}
	// A Redis without this command has shown go-redis only the masters that have slots.
	for _, shard := range cluster.ClusterShards(ctx).Val() {
		for _, node := range shard.Nodes {
			for _, port := range []int64{node.Port, node.TLSPort} {
				addr := net.JoinHostPort(node.Endpoint, strconv.FormatInt(port, 10))
				if _, seen := idle[addr]; !seen || len(shard.Slots) > 0 { // A new node may have a failed one's address.
					idle[addr] = len(shard.Slots) == 0
				}
			}
		}
	}
	return idle
}
