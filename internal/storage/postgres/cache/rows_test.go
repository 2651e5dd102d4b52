package cache

import (
	"context"
	"math"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/feedline/feedline/internal/base/memory"
	"github.com/feedline/feedline/internal/social"
)

func TestARowThatChangesDuringItsFetchIsNotKept(t *testing.T) {
	for name, c := range map[string]struct {
		changed social.ID
		fetches int
	}{"the row": {1, 2}, "all rows": {0, 2}, "another row": {2, 1}} {
		log := NewChangeLog(nil, nil, nil)
		log.freshUntil.Store(math.MaxInt64)
		var rows *Rows[int]
		fetches := 0
		rows = NewRows(log, memory.NewPool(1<<20), "posts", func(*int) int { return 8 }, func(context.Context, []social.ID) (map[social.ID]*int, error) {
			if fetches++; fetches == 1 {
				rows.drop(c.changed)
			}
			return map[social.ID]*int{1: new(int)}, nil
		})
		for range 3 {
			_, err := rows.Load(t.Context(), []social.ID{1})
			require.NoError(t, err)
		}
		assert.Equal(t, c.fetches, fetches, "after a change of %s", name)
	}
}
