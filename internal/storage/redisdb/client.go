// Package redisdb is the connection to Redis, and decides when Redis may be believed.
package redisdb

import (
	"context"
	"fmt"
	"log/slog"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/redis/go-redis/v9"
	"github.com/redis/go-redis/v9/logging"
)

// Client is one Redis: a server, a cluster or a Sentinel's master.
//
// It is an interface so that importers cannot reach go-redis's types, for whose thousands of methods
// Go would compile wrappers again in each of them.
type Client interface {
	// Up reports whether Redis answers, and is the Redis that the generation began with.
	Up() bool
	// Verify asks every master who it is. One that has restarted or taken over may have forgotten
	// deliveries, which no window can tell by itself, so the answers decide the generation.
	Verify(ctx context.Context) error
	// Watch calls Verify twice a second until ctx ends.
	Watch(ctx context.Context)
	// Holds reports whether a generation's windows are on the servers that this process talks to. In a
	// failover, another process may have moved to the new master, and begun a generation there, first.
	Holds(ctx context.Context, generation string) bool

	// Run makes some calls of a script in one round trip, and returns their replies. It does not stop
	// when ctx does: a client that hangs up must neither cost a connection nor look like a fault.
	Run(ctx context.Context, script Script, calls ...Call) ([]any, error)
	// KeysPerCall returns how many keys one call may have.
	KeysPerCall() int
	// Keys returns every key with a prefix. It scans all of Redis.
	Keys(ctx context.Context, prefix string) ([]string, error)
	Delete(ctx context.Context, key string) error

	// Publish also works on a Redis that is not Up only because it has no run_id.
	Publish(ctx context.Context, channel string, payload []byte) error
	// Listen calls receive with the messages of a channel, all that have come at a time, until ctx ends.
	Listen(ctx context.Context, channel string, receive func(payloads []string))

	Close() error
}

// Options set up a Client.
type Options struct {
	// Record must start a new generation unless the current one began with this fingerprint,
	// and return the generation that goes with it, if that is still current.
	Record func(ctx context.Context, fingerprint string) (generation string, err error)
	Log    *slog.Logger
	// Fallback hears of the errors that Watch does not log. It may be nil.
	Fallback func(ctx context.Context, step string, err error)
}

type client struct {
	opts    Options
	redis   redis.UniversalClient
	cluster bool

	up                atomic.Bool
	anonymous         atomic.Bool            // it answers, but has no run_id
	sharded           atomic.Bool            // it takes only one key in a call
	known             atomic.Pointer[string] // the last fingerprint
	generation        atomic.Pointer[string] // that goes with known
	verifying         sync.Mutex
	recheck, replaced chan struct{}
}

// quiet drops go-redis's own lines, one for each failed dial. Watch reports an outage once, with its cause.
var quiet = sync.OnceFunc(logging.Disable)

// Open prepares a client for the Redis at url. Redis is not used until Verify or Watch has seen it.
func Open(url string, opts Options) (Client, error) {
	quiet()
	if opts.Fallback == nil {
		opts.Fallback = func(context.Context, string, error) {}
	}
	c := &client{opts: opts, recheck: make(chan struct{}, 1), replaced: make(chan struct{}, 1)}
	c.known.Store(new(""))
	c.generation.Store(new(""))
	var err error
	if c.redis, err = connect(url, c.onConnect); err != nil {
		return nil, fmt.Errorf("REDIS_URL: %w", err)
	}
	_, c.cluster = c.redis.(*redis.ClusterClient)
	c.sharded.Store(c.cluster)
	return c, nil
}

func (c *client) Close() error { return c.redis.Close() }

func (c *client) Delete(ctx context.Context, key string) error { return c.redis.Del(ctx, key).Err() }

func (c *client) Keys(ctx context.Context, prefix string) ([]string, error) {
	var mu sync.Mutex
	var keys []string
	err := c.eachMaster(ctx, func(ctx context.Context, master *redis.Client) error {
		scan := master.Scan(ctx, 0, prefix+"*", 1000).Iterator()
		for key := range scan.Vals(ctx) {
			mu.Lock()
			keys = append(keys, key)
			mu.Unlock()
		}
		return scan.Err()
	})
	slices.Sort(keys)
	return slices.Compact(keys), err // A scan may find a key twice.
}
