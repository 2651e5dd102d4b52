package redisdb

import (
	"context"
	"errors"
	"fmt"
	"time"
)

const verifyEvery = 500 * time.Millisecond

// ErrDown means that Redis is not in use just now.
var ErrDown = errors.New("Redis is not answering") //nolint:staticcheck // A proper noun.

func (c *client) Up() bool { return c.up.Load() }

// distrust stops all use of Redis until the next Verify, so that requests do not each wait for it.
func (c *client) distrust() {
	if c.up.Swap(false) {
		signal(c.recheck)
	}
}

func signal(ch chan<- struct{}) {
	select {
	case ch <- struct{}{}:
	default:
	}
}

func (c *client) Verify(ctx context.Context) error {
	c.verifying.Lock()
	defer c.verifying.Unlock()
	return c.verify(ctx)
}

func (c *client) verify(ctx context.Context) error {
	fingerprint, err := c.fingerprint(ctx)
	c.anonymous.Store(errors.Is(err, ErrAnonymous))
	if err != nil {
		c.up.Store(false)
		if c.anonymous.Load() {
			return err
		}
		return fmt.Errorf("cannot reach Redis: %w", err)
	}
	if last := *c.known.Load(); last != fingerprint {
		c.up.Store(false)
		if c.known.Store(&fingerprint); last != "" {
			signal(c.replaced)
		}
	}
	generation, err := c.opts.Record(ctx, fingerprint)
	c.generation.Store(&generation)
	c.up.Store(err == nil)
	return err
}

func (c *client) Holds(ctx context.Context, generation string) bool {
	if c.Up() && *c.generation.Load() != generation {
		c.verifying.Lock()
		defer c.verifying.Unlock()
		if c.Up() && *c.generation.Load() != generation {
			c.opts.Fallback(ctx, "verify Redis", c.verify(ctx))
		}
	}
	return *c.generation.Load() == generation
}

func (c *client) Watch(ctx context.Context) {
	for down, anonymous := false, false; ; {
		select {
		case <-time.After(verifyEvery):
		case <-c.recheck:
		case <-ctx.Done():
			return
		}
		err := c.Verify(ctx)
		switch {
		case err != nil && (!down || anonymous != c.anonymous.Load()) && ctx.Err() == nil:
			c.opts.Log.Warn("not using Redis for now", "error", err)
		case err == nil && down:
			c.opts.Log.Info("using Redis again")
		}
		down, anonymous = err != nil, c.anonymous.Load()
	}
}
