package memory

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestAPackedListGivesBackItsNumbers(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	for width := range 57 {
		for length := range 20 {
			numbers, lowest := make([]int64, length), random.Int64N(1<<54)-1<<53
			for i := range numbers {
				numbers[i] = lowest + random.Int64N(1<<width)
			}
			packed := Pack(numbers)
			require.Equal(t, numbers, packed.Unpack())
			require.True(t, packed.Equal(numbers))
			require.False(t, packed.Equal(slices.Concat(numbers, []int64{lowest})))
			if length > 0 {
				numbers[length-1]++
				require.False(t, packed.Equal(numbers))
			}
			require.LessOrEqual(t, packed.Bytes(), 48+length*width/8)
		}
	}
}
