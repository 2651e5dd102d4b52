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

func pack(entries []candidateEntry) packedEntries {
	packed := make([]byte, 0, 24*len(entries))
	var last candidateEntry
	for _, e := range entries {
		var isComment int64
		if e.IsComment {
			isComment = 1
		}
		for _, n := range [...]int64{
			int64(e.ID - last.ID), int64(e.CreatedAt - last.CreatedAt), int64(e.AuthorID), int64(e.watched),
			int64(e.Likes), int64(e.Comments), int64(e.Reposts)<<1 | isComment,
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
			e.Likes, e.Comments, e.Reposts, e.IsComment = int32(fields[4]), int32(fields[5]), int32(fields[6]>>1), fields[6]&1 == 1
			if !yield(e) {
				return
			}
		}
	}
}
