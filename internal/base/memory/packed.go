package memory

import (
	"encoding/binary"
	"math/bits"
	"slices"
)

// Packed is a list of numbers that cannot be changed, and takes little memory. It stores each as its distance
// from the lowest, in as many bits as the largest distance needs. The zero value is empty.
type Packed[N ~int64 | ~int32] struct {
	bits          []byte
	lowest        N
	width, length uint32
}

// Pack returns a list of some numbers, no two of which may be 2^56 or more apart.
func Pack[N ~int64 | ~int32](numbers []N) Packed[N] {
	if len(numbers) == 0 {
		return Packed[N]{}
	}
	p := Packed[N]{lowest: slices.Min(numbers), length: uint32(len(numbers))}
	p.width = uint32(bits.Len64(uint64(slices.Max(numbers)) - uint64(p.lowest)))
	p.bits = make([]byte, p.length*p.width/8+8) // Each number is read as eight whole bytes.
	for i, n := range numbers {
		start := uint32(i) * p.width
		word := p.bits[start/8:]
		binary.LittleEndian.PutUint64(word, binary.LittleEndian.Uint64(word)|(uint64(n)-uint64(p.lowest))<<(start%8))
	}
	return p
}

// Len returns how many numbers the list has.
func (p *Packed[N]) Len() int { return int(p.length) }

// At returns the number at an index, which must be below Len.
func (p *Packed[N]) At(i int) N {
	start := uint32(i) * p.width
	mask := uint64(1)<<(p.width%64) - 1 // The remainder changes nothing, but spares the compiler a check.
	return p.lowest + N(binary.LittleEndian.Uint64(p.bits[start/8:])>>(start%8)&mask)
}

// Unpack returns the numbers in a new slice.
func (p *Packed[N]) Unpack() []N {
	numbers := make([]N, p.Len())
	for i := range numbers {
		numbers[i] = p.At(i)
	}
	return numbers
}

// Equal reports whether the list has exactly some numbers, in their order.
func (p *Packed[N]) Equal(numbers []N) bool {
	equal := p.Len() == len(numbers)
	for i := 0; equal && i < len(numbers); i++ {
		equal = p.At(i) == numbers[i]
	}
	return equal
}

// Bytes returns how much memory the list takes.
func (p *Packed[N]) Bytes() int { return 40 + cap(p.bits) }
