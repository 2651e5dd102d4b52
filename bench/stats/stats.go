// Package stats summarises measurements.
package stats

import (
	"cmp"
	"math"
	"slices"
)

// Percentile returns the smallest value that at least p percent of values do not exceed, or zero if there are none.
func Percentile[T cmp.Ordered](values []T, p float64) (value T) {
	if len(values) == 0 {
		return value
	}
	rank := int(math.Ceil(p * float64(len(values)) / 100))
	return slices.Sorted(slices.Values(values))[max(rank, 1)-1]
}

// Rounds is one figure, measured once in each round.
type Rounds []float64

// Median returns the middle figure, or the mean of the middle two. There must be at least one.
func (r Rounds) Median() float64 {
	sorted := slices.Sorted(slices.Values(r))
	return (sorted[(len(r)-1)/2] + sorted[len(r)/2]) / 2
}

// Over divides round by round, so that a slow spell of the machine touches both sides of a ratio.
func (r Rounds) Over(base Rounds) Rounds {
	ratios := make(Rounds, len(r))
	for i := range r {
		ratios[i] = r[i] / base[i]
	}
	return ratios
}
