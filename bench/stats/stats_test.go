package stats

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestPercentileIsTheNearestRank(t *testing.T) {
	var values []int
	for n := 200; n > 0; n-- {
		values = append(values, n)
	}
	assert.Equal(t, 1, Percentile(values, 0))
	assert.Equal(t, 100, Percentile(values, 50))
	assert.Equal(t, 198, Percentile(values, 99))
	assert.Equal(t, 200, values[0], "the input keeps its order")
	assert.Equal(t, 9, Percentile([]int{9, 1, 2}, 99))
	assert.Zero(t, Percentile([]int(nil), 50))
}

func TestMedian(t *testing.T) {
	assert.Equal(t, 2.0, Rounds{9, 1, 2}.Median())
	assert.Equal(t, 3.0, Rounds{9, 1, 2, 4}.Median())
}

func TestRatiosPairTheRounds(t *testing.T) {
	assert.Equal(t, Rounds{2, 2, 5}, Rounds{10, 100, 50}.Over(Rounds{5, 50, 10}))
}
