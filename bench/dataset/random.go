package dataset

import (
	"maps"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
)

func seeded(stream uint64) *rand.Rand { return rand.New(rand.NewPCG(2025, stream)) }

func logNormal(rng *rand.Rand, median, spread float64) int {
	return int(median * math.Exp(spread*rng.NormFloat64()))
}

// skewed gives a source of ids from 1 to n. The higher the power, the more it favours a few of them.
func skewed(rng *rand.Rand, n int, power float64) func() int32 {
	ranked := rng.Perm(n)
	return func() int32 { return int32(1 + ranked[int(float64(n)*math.Pow(rng.Float64(), power))]) }
}

// distinct draws until it has n different ids, and sorts them.
func distinct(n int, draw func() int32) []int32 {
	ids := make(map[int32]struct{}, n)
	for len(ids) < n {
		ids[draw()] = struct{}{}
	}
	return slices.Sorted(maps.Keys(ids))
}

// prose is a long run of words, from which every text is cut.
type prose struct {
	rng  *rand.Rand
	text string
}

const maxText = 4_000

func newProse(rng *rand.Rand) prose {
	words := strings.Fields(`the a of and to in we it is that for on with was this you morning river bread train
		garden window finally walked built learned small quiet second weekend kitchen mountain library coffee
		because never again, today. why? "almost" café naïve 東京 🙂 project release evening photograph neighbour`)
	var text strings.Builder
	for text.Len() < 1<<20 {
		text.WriteString(words[rng.IntN(len(words))] + " ")
	}
	return prose{rng, text.String()}
}

// cut gives whole words, with a log-normal length in bytes.
func (p prose) cut(median, spread float64) string {
	length := min(max(logNormal(p.rng, median, spread), 10), maxText)
	_, text, _ := strings.Cut(p.text[p.rng.IntN(len(p.text)-2*maxText):], " ")
	return text[:length+strings.IndexByte(text[length:], ' ')]
}
