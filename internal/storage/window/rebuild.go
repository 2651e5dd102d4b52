package window

import (
	"context"
	"crypto/rand"
	"errors"
	"slices"
	"time"

	"github.com/feedline/feedline/internal/social"
	"github.com/feedline/feedline/internal/storage/redisdb"
)

const (
	rebuilders   = 2
	rebuildQueue = 1024
	// If a process dies during a rebuild, no other can rebuild that window for this long.
	buildingFor = 15 * time.Second
)

type rebuild struct {
	list social.List
	run  func(context.Context) error
}

// ScheduleRebuild calls run in the background to rebuild a list's window, while the read that missed it goes
// on in SQL. It does nothing, and returns false, if that list is already scheduled or if too many lists are.
func (c *Cache) ScheduleRebuild(list social.List, run func(context.Context) error) bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.scheduled[list] {
		return false
	}
	select {
	case c.rebuilds <- rebuild{list: list, run: run}:
		c.scheduled[list] = true
	default:
	}
	return c.scheduled[list]
}

// Rebuilding reports whether any rebuild is waiting or under way.
func (c *Cache) Rebuilding() bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	return len(c.scheduled) > 0
}

func (c *Cache) runRebuilds(ctx context.Context) {
	for {
		select {
		case r := <-c.rebuilds:
			err := r.run(ctx)
			c.mu.Lock()
			delete(c.scheduled, r.list)
			c.mu.Unlock()
			if err != nil && !errors.Is(err, redisdb.ErrDown) && ctx.Err() == nil {
				c.opts.Log.Warn("could not rebuild a window", "list", r.list.Name, "owner", r.list.Owner, "error", err)
			}
		case <-ctx.Done():
			return
		}
	}
}

// Build fills a window from SQL, unless it already has the version or another build is under way for it.
//
// Build first creates the window, empty and with a random token, and only then reads SQL. So every post is either
// in what SQL returns, or is delivered to the new window. If the token has gone by the end, deliveries may have
// been lost with it, and the result is thrown away.
func (c *Cache) Build(ctx context.Context, list social.ListVersion, lifetime time.Duration, readSQL func(social.Span) (social.Stretch, error)) error {
	keys, token := []string{key(list.Generation, list.List)}, rand.Text()
	begun, err := c.redis.Run(ctx, c.scripts.begin, redisdb.Call{Keys: keys, Args: []any{list.Version, token, buildingFor.Milliseconds()}})
	if err != nil || begun[0] != int64(1) {
		return err
	}

	stretch, err := readSQL(social.Newest(c.opts.Size))
	if err != nil {
		return err
	}
	if err := c.opts.AwaitPrimary(ctx); err != nil {
		return err
	}
	end := ""
	if stretch.End {
		end = endMember
	}
	args := []any{list.Version, token, lifetime.Milliseconds(), c.opts.Size, end}
	for _, entry := range slices.Backward(stretch.Entries) {
		member, err := encodeMember(entry)
		if err != nil {
			return err
		}
		args = append(args, int64(entry.Time), member)
	}
	if _, err = c.redis.Run(ctx, c.scripts.finish, redisdb.Call{Keys: keys, Args: args}); err == nil {
		c.countRebuild(string(list.Name))
	}
	return err
}
