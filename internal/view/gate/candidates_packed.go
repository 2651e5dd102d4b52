package gate

import (
	"github.com/feedline/feedline/internal/base/collect"
	"github.com/feedline/feedline/internal/base/memory"
	"github.com/feedline/feedline/internal/social"
)

// packedEntries holds entries with a packed list for each of their fields. An entry then takes about 15 bytes
// instead of 56, which decides how many readers' lists fit in the cache.
type packedEntries struct {
	ids, authors                    memory.Packed[social.ID]
	createdAt                       memory.Packed[social.Millis]
	likes, comments, reposts, flags memory.Packed[int32]
	watched                         memory.Packed[memory.Watch]
}

const commentFlag, shownFlag, newFlag = 1, 2, 4

func pack(entries []candidateEntry) packedEntries {
	return packedEntries{
		ids:       column(entries, func(e candidateEntry) social.ID { return e.ID }),
		authors:   column(entries, func(e candidateEntry) social.ID { return e.AuthorID }),
		createdAt: column(entries, func(e candidateEntry) social.Millis { return e.CreatedAt }),
		likes:     column(entries, func(e candidateEntry) int32 { return e.Likes }),
		comments:  column(entries, func(e candidateEntry) int32 { return e.Comments }),
		reposts:   column(entries, func(e candidateEntry) int32 { return e.Reposts }),
		flags:     column(entries, candidateEntry.flags),
		watched:   column(entries, func(e candidateEntry) memory.Watch { return e.watched }),
	}
}

func column[N ~int64 | ~int32](entries []candidateEntry, field func(candidateEntry) N) memory.Packed[N] {
	return memory.Pack(collect.Map(entries, field))
}

func (e candidateEntry) flags() (flags int32) {
	if e.IsComment {
		flags |= commentFlag
	}
	if e.isShown {
		flags |= shownFlag
	}
	if e.isNew {
		flags |= newFlag
	}
	return flags
}

// read sets a candidate in place. A ranked page reads hundreds, and returning each would copy it.
func (p *packedEntries) read(i int, c *social.Candidate) {
	c.ID, c.AuthorID, c.CreatedAt, c.IsComment = p.ids.At(i), p.authors.At(i), p.createdAt.At(i), p.has(i, commentFlag)
	c.Likes, c.Comments, c.Reposts = p.likes.At(i), p.comments.At(i), p.reposts.At(i)
}

func (p *packedEntries) has(i int, flag int32) bool { return p.flags.At(i)&flag != 0 }

func (p *packedEntries) unpack() []candidateEntry {
	entries := make([]candidateEntry, p.ids.Len())
	for i := range entries {
		entries[i] = candidateEntry{watched: p.watched.At(i), isShown: p.has(i, shownFlag), isNew: p.has(i, newFlag)}
		p.read(i, &entries[i].Candidate)
	}
	return entries
}

func (p *packedEntries) bytes() int {
	return p.ids.Bytes() + p.authors.Bytes() + p.createdAt.Bytes() + p.watched.Bytes() +
		p.likes.Bytes() + p.comments.Bytes() + p.reposts.Bytes() + p.flags.Bytes()
}
