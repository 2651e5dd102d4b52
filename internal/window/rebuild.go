package window

import (
	"context"
	"crypto/rand"
	"errors"
	"slices"
	"time"

	"github.com/feedline/feedline/internal/social"
)

const (
	rebuilders   = 2
	rebuildQueue = 1024
	// A process that dies in a rebuild keeps others from that window for this long.
	buildingFor = 15 * time.Second
	// listLifetime is how long a window other than an inbox stays after it was built.
	listLifetime = 24 * time.Hour
)

type rebuild struct {
	list social.List
	run  func(context.Context) error
}

// Later has fn rebuild a list's window in the background, while the read that missed it goes on in
// SQL. It does nothing if that list is waiting or under way already, or if too many are.
func (c *Cache) Later(list social.List, fn func(context.Context) error) {
	if _, queued := c.queued.LoadOrStore(list, nil); queued {
		return
	}
	select {
	case c.rebuilds <- rebuild{list, fn}:
	default:
		c.queued.Delete(list)
	}
}

func (c *Cache) runRebuilds(ctx context.Context) {
	for {
		select {
		case r := <-c.rebuilds:
			err := r.run(ctx)
			c.queued.Delete(r.list)
			if err != nil && !errors.Is(err, ErrDown) && ctx.Err() == nil {
				c.opts.Log.Warn("could not rebuild a window", "list", r.list.Name, "owner", r.list.Owner, "error", err)
			}
		case <-ctx.Done():
			return
		}
	}
}

// RebuildList is Later and Build for a list other than an inbox. It builds at the list's latest
// version, not the one that a read asked for: the next change applies to no other.
func (c *Cache) RebuildList(truth Truth, list social.List) {
	c.Later(list, func(ctx context.Context) error {
		stamp, err := truth.Stamp(ctx, list)
		if err != nil {
			return err
		}
		return c.Build(ctx, stamp, listLifetime, truth.List(list))
	})
}

// Build fills a window from sql, unless it has reached the stamp or another build is taking it there.
//
// The window is marked before SQL is read, so a post is either in what SQL gives or delivered to the
// marked window. If the mark is lost meanwhile, so may deliveries be, and the build is dropped.
func (c *Cache) Build(ctx context.Context, stamp social.Stamp, lifetime time.Duration, sql social.Fetch) error {
	keys, token := []string{key(stamp.Generation, stamp.List)}, rand.Text()
	cmds, err := c.run(ctx, c.scripts.begin, call{keys, []any{stamp.Version, token, buildingFor.Milliseconds()}})
	if err != nil {
		return err
	}
	if begun, _ := cmds[0].Bool(); !begun {
		return nil
	}

	stretch, err := sql(ctx, social.Newest(c.opts.Size))
	if err != nil {
		return err
	}
	args := []any{stamp.Version, token, lifetime.Milliseconds(), c.opts.Size, ""}
	if stretch.End {
		args[4] = endMember
	}
	for _, entry := range slices.Backward(stretch.Entries) {
		args = append(args, int64(entry.Time), member(entry))
	}
	if _, err = c.run(ctx, c.scripts.finish, call{keys, args}); err == nil {
		c.built.WithLabelValues(string(stamp.Name)).Inc()
	}
	return err
}
