package window

import (
	"context"
	"slices"

	"github.com/feedline/feedline/internal/base/collect"
	"github.com/feedline/feedline/internal/social"
	"github.com/feedline/feedline/internal/storage/redisdb"
)

// Apply applies a committed write's changes to their windows, in one round trip.
// A window that misses a change stays behind, and is rebuilt on its next read.
func (c *Cache) Apply(ctx context.Context, changes []social.ListChange) error {
	var calls []redisdb.Call
	for together := range slices.Chunk(changes, c.redis.KeysPerCall()) {
		call := redisdb.Call{Args: []any{c.opts.Size}}
		for _, change := range together {
			member, err := encodeMember(change.Entry)
			if err != nil {
				return err
			}
			verb := "add"
			if change.Removed {
				verb = "remove"
			}
			call.Keys = append(call.Keys, key(change.Generation, change.List))
			call.Args = append(call.Args, change.Version, int64(change.Entry.Time), member, verb)
		}
		calls = append(calls, call)
	}
	_, err := c.redis.Run(ctx, c.scripts.apply, calls...)
	return err
}

// Push is an entry for the inboxes of some readers.
type Push struct {
	Entry   social.Entry
	Readers []social.ID
}

// Redis runs one script at a time, so every command waits for the pushes that were sent before it. These
// two limits keep that wait well within its time-out.
const (
	inboxesPerTrip = 2_000
	tripsAtOnce    = 4
)

// Deliver adds entries to the inboxes of those readers who have one.
func (c *Cache) Deliver(ctx context.Context, generation string, pushes ...Push) error {
	var calls []redisdb.Call
	inboxes := 0
	for i, push := range pushes {
		member, err := encodeMember(push.Entry)
		if err != nil {
			return err
		}
		args := []any{c.opts.Size, int64(push.Entry.Time), member}
		for together := range slices.Chunk(push.Readers, c.redis.KeysPerCall()) {
			keys := collect.Map(together, func(reader social.ID) string { return key(generation, social.List{Name: social.Inbox, Owner: reader}) })
			calls, inboxes = append(calls, redisdb.Call{Keys: keys, Args: args}), inboxes+len(keys)
		}
		if inboxes == 0 || (inboxes < inboxesPerTrip && i < len(pushes)-1) {
			continue
		}
		if err := c.sendPushes(ctx, generation, calls); err != nil {
			return err
		}
		calls, inboxes = nil, 0
	}
	return nil
}

// sendPushes waits for its turn, and makes one round trip.
func (c *Cache) sendPushes(ctx context.Context, generation string, calls []redisdb.Call) error {
	select {
	case c.pushTrips <- struct{}{}:
		defer func() { <-c.pushTrips }()
	case <-ctx.Done():
		return ctx.Err()
	}
	if !c.redis.Holds(ctx, generation) {
		return redisdb.ErrDown
	}
	_, err := c.redis.Run(ctx, c.scripts.deliver, calls...)
	return err
}

// Discard deletes a window, which its next read rebuilds.
func (c *Cache) Discard(ctx context.Context, generation string, list social.List) error {
	return c.redis.Delete(ctx, key(generation, list))
}
