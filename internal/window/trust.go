package window

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/redis/go-redis/v9"
)

const verifyEvery = 500 * time.Millisecond

// ErrDown means that Redis is not in use just now.
var ErrDown = errors.New("Redis is not answering") //nolint:staticcheck // A proper noun.

// Up reports whether Redis answers, and is the Redis that the generation began with.
func (c *Cache) Up() bool { return c.up.Load() }

// distrust stops all use of Redis until the next Verify, so that requests do not each wait for it.
func (c *Cache) distrust() {
	if c.up.Swap(false) {
		select {
		case c.recheck <- struct{}{}:
		default:
		}
	}
}

// Verify asks every master who it is. One that has restarted or taken over may have forgotten
// deliveries, which no window can tell by itself, so the fingerprint decides the generation.
func (c *Cache) Verify(ctx context.Context) error {
	fingerprint, err := c.fingerprint(ctx)
	if err != nil {
		c.up.Store(false)
		return fmt.Errorf("cannot reach Redis: %w", err)
	}
	if *c.known.Swap(&fingerprint) != fingerprint {
		c.up.Store(false)
	}
	err = c.opts.Record(ctx, fingerprint)
	c.up.Store(err == nil)
	return err
}

func (c *Cache) fingerprint(ctx context.Context) (string, error) {
	ctx, cancel := context.WithTimeout(ctx, 2*timeout)
	defer cancel()
	var mu sync.Mutex
	var masters []string
	err := c.eachMaster(ctx, func(ctx context.Context, client *redis.Client) error {
		info, err := client.Info(ctx).Result()
		if err != nil {
			return err
		}
		if infoField(info, "cluster_enabled") == "1" && !c.cluster {
			return errors.New("it is a cluster; start REDIS_URL with redis+cluster://")
		}
		if infoField(info, "role") != "master" || infoField(info, "loading") == "1" {
			return errors.New("it is a replica, or still loading")
		}
		mu.Lock()
		defer mu.Unlock()
		masters = append(masters, identity(info))
		return nil
	})
	slices.Sort(masters)
	return strings.Join(masters, " "), err
}

// onConnect catches a restart that broke no command, before the new server answers a read.
func (c *Cache) onConnect(ctx context.Context, conn *redis.Conn) error {
	info, err := conn.Info(ctx).Result()
	// Sentinels and replicas are connected to as well, but hold nothing that is read.
	if err == nil && infoField(info, "role") == "master" && !strings.Contains(*c.known.Load(), identity(info)) {
		c.distrust()
	}
	return err
}

func identity(info string) string {
	return infoField(info, "run_id") + "/" + infoField(info, "master_replid")
}

func infoField(info, name string) string {
	_, rest, _ := strings.Cut(info, "\n"+name+":")
	value, _, _ := strings.Cut(rest, "\r")
	return value
}

func (c *Cache) watch(ctx context.Context) {
	for down := false; ; {
		select {
		case <-time.After(verifyEvery):
		case <-c.recheck:
		case <-ctx.Done():
			return
		}
		err := c.Verify(ctx)
		switch {
		case err != nil && !down && ctx.Err() == nil:
			c.opts.Log.Warn("not using Redis for now", "error", err)
		case err == nil && down:
			c.opts.Log.Info("using Redis again")
		}
		down = err != nil
	}
}
