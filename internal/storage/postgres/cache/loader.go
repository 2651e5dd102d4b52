package cache

import (
	"context"
	"slices"
	"sync/atomic"
	"time"

	"github.com/graph-gophers/dataloader/v7"

	"github.com/feedline/feedline/internal/base/allowance"
	"github.com/feedline/feedline/internal/base/tracing"
	"github.com/feedline/feedline/internal/social"
)

// gatherFor is how long a batch stays open while the database is busy with an earlier one.
const gatherFor = time.Millisecond

// misses is one caller's ids. They are one key of a dataloader, so that the end of a batch cannot
// fall among them and cost a page a second statement.
type misses struct {
	ids  []social.ID
	span tracing.Span
}

// gather returns a Fetch that batches the ids of concurrent requests, through dataloaders that last
// as long as the process.
//
// A dataloader cannot be flushed, and a timer on an idle process takes a millisecond however short it
// is set. So there are two: a lone request goes through one that does not wait, and requests that
// come while another is loading gather in the other.
func gather[V any](fetch Fetch[V]) Fetch[V] {
	type rows = map[social.ID]*V
	batch := func(ctx context.Context, keys []*misses) []*dataloader.Result[rows] {
		var ids []social.ID
		var span tracing.Span
		for _, key := range keys {
			ids, span = append(ids, key.ids...), span.Join(key.span)
		}
		result := &dataloader.Result[rows]{}
		result.Data, result.Error = fetch(span.Into(ctx), ids)
		return slices.Repeat([]*dataloader.Result[rows]{result}, len(keys))
	}
	newLoader := func(wait time.Duration) *dataloader.Loader[*misses, rows] {
		return dataloader.NewBatchedLoader(batch,
			dataloader.WithWait[*misses, rows](wait),
			dataloader.WithInputCapacity[*misses, rows](16),
			dataloader.WithCache(&dataloader.NoCache[*misses, rows]{})) // Rows is the cache, and keeps no errors.
	}
	idle, busy := newLoader(0), newLoader(gatherFor)

	var loading atomic.Int32
	return func(ctx context.Context, ids []social.ID) (rows, error) {
		loader := busy
		if loading.Add(1) == 1 {
			loader = idle
		}
		defer loading.Add(-1)
		// A batch runs with its first caller's context, and must not end when that caller hangs up.
		thunk := loader.Load(allowance.Shared(ctx), &misses{ids, tracing.From(ctx)})
		done := make(chan dataloader.Result[rows], 1)
		go func() {
			data, err := thunk()
			done <- dataloader.Result[rows]{Data: data, Error: err}
		}()
		select {
		case result := <-done:
			return result.Data, result.Error
		case <-ctx.Done():
			return nil, ctx.Err()
		}
	}
}
