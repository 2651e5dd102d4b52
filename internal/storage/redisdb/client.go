// Package redisdb is the connection to Redis, and decides when the data in Redis may be used.
//
// A fingerprint names the Redis servers that hold the keys. It changes whenever one of them may have lost
// a write. PostgreSQL then starts a new generation, which is part of every window's key, so that the
// older windows are never read again.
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

	"github.com/feedline/feedline/internal/base/pace"
)

// Client is one Redis: a server, a cluster or a Sentinel's master.
//
// It is an interface so that importers cannot reach go-redis's types, for whose thousands of methods
// Go would compile wrappers again in each of them.
type Client interface {
	// Up reports whether Redis answers, and is the Redis that the generation began with.
	Up() bool
	// Verify takes the fingerprint and has it recorded. A master that has restarted or taken over may
	// have forgotten deliveries, and no window can tell that by itself.
	Verify(ctx context.Context) error
	// Watch verifies twice a second until ctx ends.
	Watch(ctx context.Context)
	// Holds reports whether a generation's windows are on the servers that this process talks to. In a
	// failover, another process may have moved to the new master, and begun a generation there, first.
	Holds(ctx context.Context, generation string) bool

	// UseDatabase names the database that this process serves. Call it before any use of Prefix, and
	// again whenever the database may have lost commits, which has Redis verified again.
	UseDatabase(instance string)
	// Prefix returns the start of that database's keys. It keeps databases that share a Redis apart.
	Prefix() string

	// Run makes some calls of a script in one round trip, and returns their replies. It does not stop
	// when ctx does: a client that hangs up must neither cost a connection nor look like a fault.
	Run(ctx context.Context, script Script, calls ...Call) ([]any, error)
	// KeysPerCall returns how many keys one call may have.
	KeysPerCall() int
	// Keys returns every key with a prefix. It scans all of Redis.
	Keys(ctx context.Context, prefix string) ([]string, error)
	Delete(ctx context.Context, key string) error

	// Publish sends a message to the processes of the same database. It also works on a Redis that is
	// not Up only because it has no run_id.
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
	Pace   *pace.Pace // needed by Watch and Listen
	// Fallback hears of the errors that Watch does not log. It may be nil.
	Fallback func(ctx context.Context, step string, err error)
}

type client struct {
	opts    Options
	redis   redis.UniversalClient
	cluster bool

	up         atomic.Bool
	anonymous  atomic.Bool            // it answers, but has no run_id
	sharded    atomic.Bool            // it takes only one key in a call
	known      atomic.Pointer[string] // the last fingerprint
	generation atomic.Pointer[string] // that goes with known
	prefix     atomic.Pointer[string]
	verifying  sync.Mutex
	recheck    chan struct{} // has Watch verify at once

	subscriptionsEnded atomic.Pointer[chan struct{}] // closed and replaced by resubscribe
}

// quiet drops go-redis's own lines, one for each failed dial. Watch reports an outage once, with its cause.
var quiet = sync.OnceFunc(logging.Disable)

// Open prepares a client for the Redis at url. Redis is not used until Verify or Watch has seen it.
func Open(url string, opts Options) (Client, error) {
	quiet()
	if opts.Fallback == nil {
		opts.Fallback = func(context.Context, string, error) {}
	}
	c := &client{opts: opts, recheck: make(chan struct{}, 1)}
	c.known.Store(new(""))
	c.generation.Store(new(""))
	c.prefix.Store(new(""))
	c.subscriptionsEnded.Store(new(make(chan struct{})))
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
