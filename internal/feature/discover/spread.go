package discover

import (
	"slices"

	"github.com/feedline/feedline/internal/social"
)

// In FOR_YOU, one author has at most maxInRun of any runLength posts in a row.
const (
	runLength = 10
	maxInRun  = 2
)

// spread fills places with some of the posts, which are sorted best first, so that no author crowds them. Each place goes
// to the best post whose author has room. If none has, it goes to the best of those whose authors have had the fewest.
// There must be no more places than posts.
func spread(sorted, places []placed) []placed {
	s := spreader{sorted: sorted, result: places[:0]}
	for len(s.result) < len(places) {
		s.result = append(s.result, sorted[s.next()])
	}
	return s.result
}

type spreader struct {
	sorted, result []placed
	unread         int // the index of the first post that is neither in result nor waiting
	// waiting has a queue for each author whose posts were passed over. It holds their indexes in sorted, and is never empty.
	waiting [][]int
}

// next returns the index of the post that gets the next place.
func (s *spreader) next() int {
	if i, found := s.takeWaiting(maxInRun); found {
		return i
	}
	for s.unread < len(s.sorted) {
		i, author := s.unread, s.sorted[s.unread].AuthorID
		if s.unread++; s.inRun(author) < maxInRun {
			return i
		}
		if queue := slices.IndexFunc(s.waiting, func(queue []int) bool { return s.sorted[queue[0]].AuthorID == author }); queue >= 0 {
			s.waiting[queue] = append(s.waiting[queue], i)
		} else {
			s.waiting = append(s.waiting, []int{i})
		}
	}
	for allowed := maxInRun + 1; ; allowed++ {
		if i, found := s.takeWaiting(allowed); found {
			return i
		}
	}
}

// takeWaiting takes the best waiting post whose author would have no more than allowed in the run with it.
func (s *spreader) takeWaiting(allowed int) (i int, found bool) {
	best := -1
	for n, queue := range s.waiting {
		if (best < 0 || queue[0] < s.waiting[best][0]) && s.inRun(s.sorted[queue[0]].AuthorID) < allowed {
			best = n
		}
	}
	if best < 0 {
		return 0, false
	}
	if i, s.waiting[best] = s.waiting[best][0], s.waiting[best][1:]; len(s.waiting[best]) == 0 {
		s.waiting = slices.Delete(s.waiting, best, best+1)
	}
	return i, true
}

// inRun counts an author's posts among those that would share a run with the next one.
func (s *spreader) inRun(author social.ID) (n int) {
	for _, p := range s.result[max(len(s.result)-(runLength-1), 0):] {
		if p.AuthorID == author {
			n++
		}
	}
	return n
}
