package cache

import (
	"context"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/feedline/feedline/internal/social"
)

func TestMissesOfConcurrentRequestsShareABatch(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		batches := make(chan []social.ID, 100)
		load := gather(func(ctx context.Context, ids []social.ID) (map[social.ID]*social.ID, error) {
			batches <- ids
			time.Sleep(10 * gatherFor)
			rows := map[social.ID]*social.ID{}
			for _, id := range ids {
				rows[id] = &id
			}
			return rows, ctx.Err()
		})
		var wg sync.WaitGroup
		request := func(id social.ID) {
			wg.Go(func() {
				rows, err := load(t.Context(), []social.ID{id})
				assert.NoError(t, err)
				assert.Equal(t, &id, rows[id])
			})
		}

		start := time.Now()
		request(1)
		assert.Equal(t, []social.ID{1}, <-batches)
		assert.Zero(t, time.Since(start), "a lone request does not wait")

		// The caller who opens the next batch hangs up, which must not fail the others.
		gone, hangUp := context.WithCancel(t.Context())
		wg.Go(func() {
			_, err := load(gone, []social.ID{2})
			assert.ErrorIs(t, err, context.Canceled)
		})
		synctest.Wait()
		hangUp()
		for id := range social.ID(20) {
			request(100 + id)
		}
		wg.Wait()
		assert.Len(t, <-batches, 21)
		assert.Empty(t, batches)
	})
}
