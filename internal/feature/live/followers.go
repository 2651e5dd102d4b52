package live

import (
	"slices"

	"github.com/feedline/feedline/internal/social"
)

// followerIndex has, for each source, the ids of the connected readers who follow it. A reader is in it
// once for each follow, so these are sorted slices, which take a quarter of the memory of sets.
type followerIndex map[social.ID][]social.ID

// replace moves a reader from the sources of one filter to those of another.
func (index followerIndex) replace(old, fresh *social.FeedFilter) {
	for _, source := range old.Followed {
		if !fresh.Follows(source) {
			index.remove(source, old.Reader)
		}
	}
	for _, source := range fresh.Followed {
		index.add(source, fresh.Reader)
	}
}

func (index followerIndex) add(source, reader social.ID) {
	readers := index[source]
	i, found := slices.BinarySearch(readers, reader)
	if found {
		return
	}
	if n := len(readers); n == cap(readers) { // Insert would double it.
		readers = append(make([]social.ID, 0, n+n/8+1), readers...)
	}
	index[source] = slices.Insert(readers, i, reader)
}

func (index followerIndex) remove(source, reader social.ID) {
	readers := index[source]
	if i, found := slices.BinarySearch(readers, reader); found {
		readers = slices.Delete(readers, i, i+1)
	}
	if index[source] = readers; len(readers) == 0 {
		delete(index, source)
	}
}

// withFollowers returns some sources and their followers, each once.
func (index followerIndex) withFollowers(sources []social.ID) []social.ID {
	ids := slices.Clone(sources)
	for _, source := range sources {
		ids = append(ids, index[source]...)
	}
	slices.Sort(ids)
	return slices.Compact(ids)
}
