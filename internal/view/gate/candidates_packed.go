package gate

import (
	"encoding/binary"
	"iter"
	"slices"

	"github.com/feedline/feedline/internal/base/memory"
	"github.com/feedline/feedline/internal/social"
)

// packedEntries holds entries as varints, with each id and time as its distance from the one before. An entry
// then takes about 16 bytes instead of 48, which decides how many readers' lists fit in the cache.
type packedEntries []byte

// An entry's flags are the lowest bits of its count of reposts.
const (
	commentFlag, newFlag = 1, 2
	flagBits             = 2
)

func pack(entries []candidateEntry) packedEntries {
	packed := make([]byte, 0, 24*len(entries))
	var last candidateEntry
	for _, e := range entries {
		var flags int64
		if e.IsComment {
			flags |= commentFlag
		}
		if e.isNew {
			flags |= newFlag
		}
		for _, n := range [...]int64{
			int64(e.ID - last.ID), int64(e.CreatedAt - last.CreatedAt), int64(e.AuthorID), int64(e.watched),
			int64(e.Likes), int64(e.Comments), int64(e.Reposts)<<flagBits | flags,
		} {
			packed = binary.AppendVarint(packed, n)
		}
		last = e
	}
	return slices.Clone(packed) // The copy has no spare room.
}

func (p packedEntries) all() iter.Seq[candidateEntry] {
	return func(yield func(candidateEntry) bool) {
		var e candidateEntry
		var fields [7]int64
		for rest := p; len(rest) > 0; {
			for i := range fields {
				n, size := binary.Varint(rest)
				fields[i], rest = n, rest[size:]
			}
			e.ID, e.CreatedAt = e.ID+social.ID(fields[0]), e.CreatedAt+social.Millis(fields[1])
			e.AuthorID, e.watched = social.ID(fields[2]), memory.Watch(fields[3])
			e.Likes, e.Comments, e.Reposts = int32(fields[4]), int32(fields[5]), int32(fields[6]>>flagBits)
			e.IsComment, e.isNew = fields[6]&commentFlag != 0, fields[6]&newFlag != 0
			if !yield(e) {
				return
			}
		}
	}
}

// haveIDs reports whether the entries are exactly those of some ids, in their order.
func (p packedEntries) haveIDs(ids []social.ID) bool {
	for entry := range p.all() {
		if len(ids) == 0 || ids[0] != entry.ID {
			return false
		}
		ids = ids[1:]
	}
	return len(ids) == 0
}
