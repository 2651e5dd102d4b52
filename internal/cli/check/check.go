// Package check compares what Redis would answer, the stored counts, and the search and rank indexes with PostgreSQL's rows.
package check

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/feedline/feedline/internal/feature/feed"
	"github.com/feedline/feedline/internal/social"
	"github.com/feedline/feedline/internal/storage/postgres"
	"github.com/feedline/feedline/internal/storage/postgres/repair"
	"github.com/feedline/feedline/internal/storage/redisdb"
	"github.com/feedline/feedline/internal/storage/window"
	"github.com/feedline/feedline/internal/view/gate"
)

// A write can come between reading a window and reading SQL, so a difference must show this often.
const (
	looks        = 4
	betweenLooks = 50 * time.Millisecond
)

// Checker looks for differences. It is safe beside running servers.
type Checker struct {
	Store   *postgres.Store
	Redis   redisdb.Client
	Windows *window.Cache
	Feeds   *feed.Service
	Repair  bool
	Report  func(difference string)
}

// Result counts what a check saw.
type Result struct{ Windows, Differences int }

// Run checks every count, index and window.
func (c Checker) Run(ctx context.Context) (Result, error) {
	miscounts, err := c.repairs().Miscounts(ctx)
	if err != nil {
		return Result{}, err
	}
	for _, m := range miscounts {
		c.Report(fmt.Sprintf("%s of %s is %d, but should be %d", m.Column, m.Ref, m.Stored, m.Actual))
		if c.Repair {
			if err := c.repairs().Recount(ctx, m); err != nil {
				return Result{}, err
			}
		}
	}
	misindexed, err := c.indexes(ctx)
	if err != nil {
		return Result{}, err
	}
	result, err := c.windows(ctx)
	result.Differences += len(miscounts) + misindexed
	return result, err
}

func (c Checker) windows(ctx context.Context) (result Result, err error) {
	if err := c.Redis.Verify(ctx); errors.Is(err, redisdb.ErrAnonymous) {
		return result, nil // It has no windows.
	} else if err != nil {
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
	if list.Name == social.Inbox {
		return c.inboxDifference(ctx, list.Owner)
	}
	version, err := c.Store.ListVersion(ctx, list)
	if err != nil {
		return "", err
	}
	view, damage, err := c.read(ctx, version)
	if damage != "" || err != nil {
		return damage, err
	}
	var kept []social.Entry
	objects, err := c.gate().Load(ctx, social.EntryRefs(view.Entries)...)
	if err != nil {
		return "", err
	}
	for i, object := range objects {
		if object != nil {
			kept = append(kept, view.Entries[i])
		}
	}
	return compare(view.Stretch, kept, func(span social.Span) (social.Stretch, error) {
		return c.Store.List(ctx, social.Unrestricted(), social.WholeList(list.Name), list.Owner, span)
	})
}

func (c Checker) inboxDifference(ctx context.Context, reader social.ID) (string, error) {
	state, err := c.Store.FeedState(ctx, reader)
	if err != nil {
		return "", err
	}
	if _, damage, err := c.read(ctx, state.Inbox); damage != "" || err != nil {
		return damage, err
	}
	stretch, kept, err := c.Feeds.Cached(ctx, state)
	if err != nil {
		return "", err
	}
	return compare(stretch, kept, func(span social.Span) (social.Stretch, error) {
		return c.Store.Feed(ctx, social.Caller{UserID: reader}, social.WholeFeed(reader), span)
	})
}

// read returns a whole window, or says how it is damaged.
func (c Checker) read(ctx context.Context, list social.ListVersion) (view window.View, damage string, err error) {
	views, err := c.Windows.Read(ctx, social.Newest(1<<30), list)
	switch {
	case err != nil:
		return view, "", err
	case views[0].Damaged:
		return view, "has a member that Feedline did not write", nil
	case views[0].Version > list.Version:
		return view, "has a version that PostgreSQL has not reached", nil
	}
	return views[0], "", nil
}

func (c Checker) repairs() *repair.Store { return repair.New(c.Store.DB(), c.Store.Discovery) }

func (c Checker) gate() *gate.Gate { return gate.New(c.Store, social.Policy{}, social.Unrestricted()) }

func (c Checker) exists(ctx context.Context, owner social.ID) (bool, error) {
	var refs []social.Ref
	for _, kind := range social.SourceKinds() {
		refs = append(refs, social.Ref{Kind: kind, ID: owner})
	}
	objects, err := c.gate().Find(ctx, refs...)
	return slices.ContainsFunc(objects, func(o gate.Object) bool { return o != nil }), err
}

// compare sets the entries that a read keeps of a cached stretch against SQL's, down to the same depth.
func compare(cached social.Stretch, answer []social.Entry, readSQL func(social.Span) (social.Stretch, error)) (string, error) {
	span := social.Newest(len(cached.Entries) + 1)
	if !cached.End {
		if len(cached.Entries) == 0 {
			return "", nil
		}
		span.Older = cached.Entries[len(cached.Entries)-1].Position
		span.Older.ID--
	}
	truth, err := readSQL(span)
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
