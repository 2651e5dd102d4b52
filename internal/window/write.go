package window

import (
	"context"
	"slices"

	"github.com/feedline/feedline/internal/social"
)

// Apply takes a committed write's changes to their windows, together where Redis allows it.
// It cannot fail: a window that misses a change stays behind, and is rebuilt on its next read.
func (c *Cache) Apply(ctx context.Context, changes []social.ListChange) {
	var calls []call
	for together := range slices.Chunk(changes, c.keysPerCall()) {
		one := call{args: []any{c.opts.Size}}
		for _, change := range together {
			verb := "add"
			if change.Removed {
				verb = "remove"
			}
			one.keys = append(one.keys, key(change.Generation, change.List))
			one.args = append(one.args, change.Version, int64(change.Entry.Time), member(change.Entry), verb)
		}
		calls = append(calls, one)
	}
	if len(calls) > 0 {
		_, _ = c.run(ctx, c.scripts.apply, calls...)
	}
}

// Deliver adds a post to the inboxes of those readers who have one, in one round trip.
func (c *Cache) Deliver(ctx context.Context, generation string, readers []social.ID, post social.Entry) error {
	if len(readers) == 0 {
		return nil
	}
	if !c.holds(ctx, generation) {
		return ErrDown
	}
	args := []any{c.opts.Size, int64(post.Time), member(post)}
	var calls []call
	for together := range slices.Chunk(readers, c.keysPerCall()) {
		keys := make([]string, len(together))
		for i, reader := range together {
			keys[i] = key(generation, social.List{Name: social.Inbox, Owner: reader})
		}
		calls = append(calls, call{keys, args})
	}
	_, err := c.run(ctx, c.scripts.deliver, calls...)
	return err
}

// Discard deletes a window, which its next read rebuilds.
func (c *Cache) Discard(ctx context.Context, generation string, list social.List) error {
	return c.client.Del(ctx, key(generation, list)).Err()
}
