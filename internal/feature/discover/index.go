package discover

import (
	"math/bits"

	"github.com/feedline/feedline/internal/social"
)

// index finds candidates by their ids. FOR_YOU looks up thousands of posts for each page.
// It is a hash table with linear probing, which is never over a quarter full.
type index struct {
	candidates []social.Candidate
	slots      []uint16 // Each has one more than a place in candidates, or zero.
}

// newIndex returns an index of none of some candidates, of which there must be fewer than 65,536.
func newIndex(candidates []social.Candidate) index {
	return index{candidates: candidates, slots: make([]uint16, 4<<bits.Len(uint(len(candidates))))}
}

// add adds the candidate at a place, and reports false instead if the index has one with the same id.
func (x index) add(place int) bool {
	slot := x.slotOf(x.candidates[place].ID)
	if *slot != 0 {
		return false
	}
	*slot = uint16(place + 1)
	return true
}

// find returns the place of the candidate with an id, or -1.
func (x index) find(id social.ID) int { return int(*x.slotOf(id)) - 1 }

// slotOf returns the slot that has an id, or else the empty one where it would go.
func (x index) slotOf(id social.ID) *uint16 {
	const scatter = 0x9e3779b97f4a7c15 // 2^64 divided by the golden ratio
	for i := uint64(id) * scatter >> 32; ; i++ {
		if slot := &x.slots[i&uint64(len(x.slots)-1)]; *slot == 0 || x.candidates[*slot-1].ID == id {
			return slot
		}
	}
}
