package window

import (
	"context"
	"slices"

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

// Deliver adds a post to the inboxes of those readers who have one, in one round trip.
func (c *Cache) Deliver(ctx context.Context, generation string, readers []social.ID, post social.Entry) error {
	if len(readers) == 0 {
		return nil
	}
	if !c.redis.Holds(ctx, generation) {
		return redisdb.ErrDown
	}
	member, err := encodeMember(post)
	if err != nil {
		return err
	}
	args := []any{c.opts.Size, int64(post.Time), member}
	var calls []redisdb.Call
	for together := range slices.Chunk(readers, c.redis.KeysPerCall()) {
		keys := make([]string, len(together))
		for i, reader := range together {
			keys[i] = key(generation, social.List{Name: social.Inbox, Owner: reader})
		}
		calls = append(calls, redisdb.Call{Keys: keys, Args: args})
	}
	_, err = c.redis.Run(ctx, c.scripts.deliver, calls...)
	return err
}

// Discard deletes a window, which its next read rebuilds.
func (c *Cache) Discard(ctx context.Context, generation string, list social.List) error {
	return c.redis.Delete(ctx, key(generation, list))
}
