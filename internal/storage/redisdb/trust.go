package redisdb

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/feedline/feedline/internal/base/pace"
)

const verifyEvery = 500 * time.Millisecond

// ErrDown means that Redis is not in use just now.
var ErrDown = errors.New("Redis is not answering") //nolint:staticcheck // A proper noun.

func (c *client) Up() bool { return c.up.Load() }

// distrust stops all use of Redis until the next Verify, so that requests do not each wait for it.
func (c *client) distrust() {
	if c.up.Swap(false) {
		pace.Nudge(c.recheck)
	}
}

func (c *client) UseDatabase(instance string) {
	prefix := "feedline:" + instance + ":"
	earlier := *c.prefix.Swap(&prefix)
	if earlier != prefix {
		c.resubscribe()
	}
	if earlier != "" {
		c.up.Store(false)
		pace.Nudge(c.recheck)
	}
}

func (c *client) Prefix() string { return *c.prefix.Load() }

func (c *client) Verify(ctx context.Context) error {
	c.verifying.Lock()
	defer c.verifying.Unlock()
	return c.verify(ctx, true)
}

// verify asks the masters who they are, and has the answer recorded. Unless alwaysRecord is set, it
// leaves PostgreSQL alone if the answer is the one that was recorded last.
func (c *client) verify(ctx context.Context, alwaysRecord bool) error {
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
		c.known.Store(&fingerprint)
		if last != "" {
			c.resubscribe()
		}
	}
	if c.Up() && !alwaysRecord {
		return nil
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
			c.opts.Fallback(ctx, "verify Redis", c.verify(ctx, true))
		}
	}
	return *c.generation.Load() == generation
}

func (c *client) Watch(ctx context.Context) {
	var wasDown, wasAnonymous bool
	for {
		alwaysRecord := true
		select {
		case <-time.After(verifyEvery):
			alwaysRecord = c.opts.Pace.Busy()
		case <-c.recheck:
		case <-ctx.Done():
			return
		}
		c.verifying.Lock()
		err := c.verify(ctx, alwaysRecord)
		c.verifying.Unlock()

		down, anonymous := err != nil, c.anonymous.Load()
		switch {
		case down && (!wasDown || anonymous != wasAnonymous) && ctx.Err() == nil:
			c.opts.Log.Warn("not using Redis for now", "error", err)
		case !down && wasDown:
			c.opts.Log.Info("using Redis again")
		}
		if down && !anonymous {
			c.opts.Pace.Wake() // No message from another process could wake this one.
		}
		wasDown, wasAnonymous = down, anonymous
	}
}
