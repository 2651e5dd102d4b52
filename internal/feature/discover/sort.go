package discover

import (
	"cmp"
	"math"
	"math/bits"
	"slices"
)

func bestFirst(a, b placed) int {
	switch {
	case a.score > b.score:
		return -1
	case a.score < b.score:
		return 1
	default:
		return cmp.Or(cmp.Compare(b.tie, a.tie), cmp.Compare(b.ID, a.ID))
	}
}

// sortBestFirst puts the best n elements first, in the order of bestFirst. It overwrites as much of spare as order is long.
// It is a radix sort: it deals the elements into buckets by their scores, and then sorts the buckets that are needed.
func sortBestFirst(order, spare []placed, n int) {
	const bucketBits, few = 8, 12
	lowest, highest := uint64(math.MaxUint64), uint64(0)
	for _, p := range order {
		lowest, highest = min(lowest, p.key()), max(highest, p.key())
	}
	if len(order) <= few || lowest == highest {
		slices.SortFunc(order, bestFirst)
		return
	}

	shift := max(bits.Len64(highest-lowest)-bucketBits, 0)
	bucket := func(p placed) uint8 { return uint8((highest - p.key()) >> shift) }
	var next [1<<bucketBits + 1]int // where the next element of each bucket goes
	for _, p := range order {
		next[int(bucket(p))+1]++
	}
	for i := 1; i < len(next); i++ {
		next[i] += next[i-1]
	}
	copy(spare, order)
	for _, p := range spare[:len(order)] {
		order[next[bucket(p)]] = p
		next[bucket(p)]++
	}
	start := 0
	for _, end := range next { // Each bucket is full now, so its next place is its end.
		if end-start > 1 && start < n {
			sortBestFirst(order[start:end], spare, n-start)
		}
		start = end
	}
}

// key returns an integer that rises with the score. The bits of a positive float already do.
func (p placed) key() uint64 {
	const sign = 1 << 63
	key := math.Float64bits(p.score)
	if key&sign != 0 {
		return sign - key&^sign
	}
	return sign + key
}
