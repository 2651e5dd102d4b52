package feed

import (
	"slices"

	"github.com/feedline/feedline/internal/social"
)

// merge joins stretches of one span, newest first and each entry once. The result goes down only as
// far as every input does: below that, one of them may have entries that it did not give.
func merge(stretches []social.Stretch) social.Stretch {
	if len(stretches) == 1 {
		return stretches[0]
	}
	merged, floor := social.Stretch{End: true}, social.Bottom()
	for _, s := range stretches {
		if !s.End {
			if len(s.Entries) == 0 {
				return social.Stretch{}
			}
			merged.End = false
			if last := s.Entries[len(s.Entries)-1].Position; floor.OlderThan(last) {
				floor = last
			}
		}
		merged.Entries = append(merged.Entries, s.Entries...)
	}
	merged.Entries = slices.DeleteFunc(merged.Entries, func(e social.Entry) bool { return e.OlderThan(floor) })
	slices.SortFunc(merged.Entries, func(a, b social.Entry) int { return b.Compare(a.Position) })
	merged.Entries = slices.Compact(merged.Entries)
	return merged
}

// fromStart takes a stretch, newest first, and returns as much as a span asks for from its start.
func fromStart(s social.Stretch, span social.Span) social.Stretch {
	if span.OldestFirst {
		if !s.End { // The oldest entries of a span are known only if all of it is.
			return social.Stretch{}
		}
		slices.Reverse(s.Entries)
	}
	if len(s.Entries) > span.Limit {
		return social.Stretch{Entries: s.Entries[:span.Limit]}
	}
	return s
}
