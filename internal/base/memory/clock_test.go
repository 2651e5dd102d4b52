package memory

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestAChangeClockMissesNoChange(t *testing.T) {
	var clock ChangeClock[int64]
	ids, random := []int64{0, 1, 2, 3, 4, 5, slots - 3, slots - 2, slots - 1, slots, 1<<53 - 1}, rand.New(rand.NewPCG(1, 1))
	pick := func() int64 { return ids[random.IntN(len(ids))] }
	for range 10_000 {
		id, changed, others := pick(), pick(), make([]int64, random.IntN(7))
		for i := range others {
			others[i] = pick()
		}
		since, watch := clock.Now(), NewWatch(others...)
		require.False(t, clock.Changed(since, id, watch))
		clock.Mark(changed)
		if changed == 0 || changed == id || slices.Contains(others, changed) {
			require.True(t, clock.Changed(since, id, watch), "%d changed, for %d with %v", changed, id, others)
		}
	}
}

func TestAChangeClockTellsNearbyIDsApart(t *testing.T) {
	var clock ChangeClock[int64]
	clock.Mark(5)
	assert.False(t, clock.Changed(0, 1, NewWatch[int64](2, 0, 3, 2, 4, 3)))
	assert.True(t, clock.Changed(0, 1, NewWatch[int64](2, 3, 4, 6)), "a fourth id does not fit")
}
