// Package check compares what Redis would answer, and the stored counts, with PostgreSQL's rows.
package check

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/feedline/feedline/internal/postgres"
	"github.com/feedline/feedline/internal/social"
	"github.com/feedline/feedline/internal/window"
)

// A write can come between reading a window and reading SQL, so a difference must show this often.
const (
	looks        = 4
	betweenLooks = 50 * time.Millisecond
)

// Checker looks for differences. It is safe beside running servers.
type Checker struct {
	Store   *postgres.Store
	Windows *window.Cache
	// CachedFeed gives the newest stretch of a feed as Redis alone would, and its filter.
	CachedFeed func(ctx context.Context, reader social.ID) (social.Stretch, social.Hydrate[social.Post], error)
	Repair     bool
	Report     func(difference string)
}

// Result counts what a check saw.
type Result struct{ Windows, Differences int }

// Run checks every count and every window.
func (c Checker) Run(ctx context.Context) (Result, error) {
	miscounts, err := c.Store.Miscounts(ctx)
	if err != nil {
		return Result{}, err
	}
	for _, m := range miscounts {
		c.Report(fmt.Sprintf("%s of %s is %d, but should be %d", m.Counter(), m.Owner, m.Stored, m.Actual))
		if c.Repair {
			if _, err := c.Store.Write(ctx, func(tx *postgres.Tx) error { return tx.Recount(m) }); err != nil {
				return Result{}, err
			}
		}
	}
	result, err := c.windows(ctx)
	result.Differences += len(miscounts)
	return result, err
}

func (c Checker) windows(ctx context.Context) (result Result, err error) {
	if err := c.Windows.Verify(ctx); err != nil {
		return result, err
	}
	generation, err := c.Store.Generation(ctx)
	if err != nil {
		return result, err
	}
	lists, err := c.Windows.Lists(ctx, generation)
	if err != nil {
		return result, err
	}
	for _, list := range lists {
		result.Windows++
		difference, err := c.lastingDifference(ctx, list)
		if err != nil {
			return result, err
		}
		if difference == "" {
			continue
		}
		result.Differences++
		c.Report(fmt.Sprintf("the %s window of id %d %s", list.Name, list.Owner, difference))
		if c.Repair {
			if err := c.Windows.Discard(ctx, generation, list); err != nil {
				return result, err
			}
		}
	}
	return result, nil
}

func (c Checker) lastingDifference(ctx context.Context, list social.List) (difference string, err error) {
	for range looks {
		if difference, err = c.difference(ctx, list); difference == "" || err != nil {
			break
		}
		time.Sleep(betweenLooks)
	}
	return difference, err
}

// difference says how a window is wrong, or gives "". One that is merely behind is not believed, so not wrong.
func (c Checker) difference(ctx context.Context, list social.List) (string, error) {
	// The lists of an owner who is gone cannot be asked for.
	if alive, err := c.exists(ctx, list.Owner); !alive {
		return "", err
	}
	stamp, err := c.stamp(ctx, list)
	if err != nil {
		return "", err
	}
	views, err := c.Windows.Read(ctx, social.Newest(1<<30), stamp)
	switch {
	case err != nil:
		return "", err
	case views[0].Damaged:
		return "has a member that Feedline did not write", nil
	case views[0].Version > stamp.Version:
		return "has a version that PostgreSQL has not reached", nil
	case list.Name == social.Inbox:
		stretch, filter, err := c.CachedFeed(ctx, list.Owner)
		if err != nil {
			return "", err
		}
		return compare(ctx, stretch, filter, c.Store.Feed(social.WholeFeed(list.Owner)))
	}
	if list.Name == social.Followers || list.Name == social.FollowedUsers {
		return compare(ctx, views[0].Stretch, social.HydrateUsers(c.Store), c.Store.List(list))
	}
	return compare(ctx, views[0].Stretch, social.HydratePosts(c.Store, social.PostKinds()), c.Store.List(list))
}

func (c Checker) stamp(ctx context.Context, list social.List) (social.Stamp, error) {
	if list.Name != social.Inbox {
		return c.Store.Stamp(ctx, list)
	}
	state, err := c.Store.FeedState(ctx, list.Owner)
	return social.Stamp{List: list, Generation: state.Generation, Version: state.InboxVersion}, err
}

func (c Checker) exists(ctx context.Context, owner social.ID) (bool, error) {
	if user, err := c.Store.User(ctx, owner); user != nil || err != nil {
		return user != nil, err
	}
	question, err := c.Store.Post(ctx, social.Ref{Kind: social.KindQuestion, ID: owner})
	return question != nil, err
}

// compare sets what survives of a cached stretch against SQL's entries down to the same depth.
func compare[T any](ctx context.Context, cached social.Stretch, filter social.Hydrate[T], sql social.Fetch) (string, error) {
	span := social.Newest(len(cached.Entries) + 1)
	if !cached.End {
		if len(cached.Entries) == 0 {
			return "", nil
		}
		span.Older = cached.Entries[len(cached.Entries)-1].Position
		span.Older.ID--
	}
	values, err := filter(ctx, cached.Entries)
	if err != nil {
		return "", err
	}
	var answer []social.Entry
	for i, value := range values {
		if value != nil {
			answer = append(answer, cached.Entries[i])
		}
	}
	truth, err := sql(ctx, span)
	if err != nil {
		return "", err
	}
	for _, e := range truth.Entries {
		if !slices.Contains(answer, e) {
			return "lacks " + e.Ref().String() + ", or has it at another time", nil
		}
	}
	for _, e := range answer {
		if !slices.Contains(truth.Entries, e) {
			return "has " + e.Ref().String() + ", which does not belong there", nil
		}
	}
	return "", nil
}
