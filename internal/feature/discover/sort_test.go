package discover

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/feedline/feedline/internal/social"
)

func TestTheRadixSortAgreesWithTheLibrarys(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	scores := []func() float64{
		random.NormFloat64,
		func() float64 { return float64(random.IntN(5) - 2) },
		func() float64 { return 1.7e12 + float64(random.IntN(1000)) },
		func() float64 { return math.Ldexp(random.NormFloat64(), random.IntN(2000)-1000) },
		func() float64 {
			return []float64{failedScore, math.MaxFloat64, 0, math.Copysign(0, -1), 5e-324, -5e-324}[random.IntN(6)]
		},
	}
	for range 300 {
		order, kinds := make([]placed, random.IntN(700)), [2]int{random.IntN(len(scores)), random.IntN(len(scores))}
		for i, id := range random.Perm(len(order)) {
			order[i] = placed{ID: social.ID(id), score: scores[kinds[random.IntN(2)]](), tie: random.Int64N(3)}
		}
		want := slices.Clone(order)
		slices.SortFunc(want, bestFirst)
		n := random.IntN(len(order) + 1)
		sortBestFirst(order, make([]placed, len(order)), n)
		require.True(t, slices.Equal(want[:n], order[:n]), "the best %d, kinds of score %v", n, kinds)
		sortBestFirst(order, make([]placed, len(order)), len(order))
		require.True(t, slices.Equal(want, order), "kinds of score %v", kinds)
	}
}
