package discover

import (
	"cmp"
	"math/bits"
	"slices"

	"github.com/feedline/feedline/internal/base/collect"
	"github.com/feedline/feedline/internal/base/memory"
	"github.com/feedline/feedline/internal/social"
	"github.com/feedline/feedline/internal/storage/postgres/discovery"
)

// tally is the endorsements of one viewer's followees, found by post. A cached tally is never changed.
//
// It has thousands of endorsements, and is asked about every candidate, so it is a packed hash table. The lowest
// bits of a post's id choose its bucket, and only the other bits are stored.
type tally struct {
	endorsers memory.Packed[social.ID]
	// recent has the post of each endorsement within endorsedFor, in the order of mostFrequentFirst.
	recent memory.Packed[social.ID]
	// oldest has up to maxOldest of those endorsements, oldest first, so that they can be dropped when their time is up.
	oldest []endorsement

	bucketBits int
	starts     memory.Packed[int32]     // Bucket b has the endorsements from starts[b] up to starts[b+1], the latest first.
	highBits   memory.Packed[social.ID] // of each endorsed post's id
	by         memory.Packed[int32]     // indexes in endorsers

	expiresAt   social.Millis // when the time is up for a recent endorsement that is not among the oldest
	changesSeen int64         // Discovery.EndorsedChanges().Now() from before the endorsers' lists were read
}

const maxOldest = 8

type endorsement struct {
	post social.ID
	at   social.Millis
	by   int32
}

// newTally takes a list for each endorser.
func newTally(endorsers []social.ID, lists []*discovery.Endorsed, now social.Millis) *tally {
	total := 0
	for _, list := range lists {
		total += list.Posts.Len()
	}
	t := &tally{endorsers: memory.Pack(endorsers), bucketBits: bits.Len(uint(total / 8)), expiresAt: social.MaxMillis}

	starts := make([]int32, 1<<t.bucketBits+1)
	for _, list := range lists {
		for i := range list.Posts.Len() {
			starts[t.bucketOf(list.Posts.At(i))+1]++
		}
	}
	for bucket := 1; bucket < len(starts); bucket++ {
		starts[bucket] += starts[bucket-1]
	}
	all, next := make([]endorsement, total), slices.Clone(starts)
	var recent []endorsement
	for by, list := range lists {
		for i := range list.Posts.Len() {
			e := endorsement{post: list.Posts.At(i), at: list.Times.At(i), by: int32(by)}
			all[next[t.bucketOf(e.post)]] = e
			next[t.bucketOf(e.post)]++
			if e.at+endorsedFor > now {
				recent = append(recent, e)
			}
		}
	}
	for bucket := range len(starts) - 1 {
		slices.SortFunc(all[starts[bucket]:starts[bucket+1]], func(a, b endorsement) int {
			return cmp.Or(cmp.Compare(b.at, a.at), cmp.Compare(endorsers[b.by], endorsers[a.by]))
		})
	}

	t.setRecent(recent)
	t.starts = memory.Pack(starts)
	t.highBits = memory.Pack(collect.Map(all, func(e endorsement) social.ID { return e.post >> t.bucketBits }))
	t.by = memory.Pack(collect.Map(all, func(e endorsement) int32 { return e.by }))
	return t
}

func (t *tally) setRecent(recent []endorsement) {
	slices.SortFunc(recent, func(a, b endorsement) int { return cmp.Compare(a.at, b.at) })
	t.oldest = slices.Clone(recent[:min(len(recent), maxOldest)])
	if len(recent) > maxOldest {
		t.expiresAt = recent[maxOldest].at + endorsedFor
	}
	t.recent = memory.Pack(mostFrequentFirst(collect.Map(recent, func(e endorsement) social.ID { return e.post })))
}

// asOf returns a tally in which an endorsement is no longer recent if its time is up at now, which must be
// before expiresAt. If that changes nothing, it returns the tally itself.
func (t *tally) asOf(now social.Millis) *tally {
	if len(t.oldest) == 0 || t.oldest[0].at+endorsedFor > now {
		return t
	}
	later, posts := *t, t.recent.Unpack()
	for ; len(later.oldest) > 0 && later.oldest[0].at+endorsedFor <= now; later.oldest = later.oldest[1:] {
		i := slices.Index(posts, later.oldest[0].post)
		posts = slices.Delete(posts, i, i+1)
	}
	later.recent = memory.Pack(mostFrequentFirst(posts))
	return &later
}

// recentPosts returns the posts of the recent endorsements. The most often endorsed come first, and then the newest.
func (t *tally) recentPosts() []social.ID { return slices.Compact(t.recent.Unpack()) }

func (t *tally) bucketOf(post social.ID) int { return int(post & (1<<t.bucketBits - 1)) }

// forEach calls found with the index of each endorsement of a post, the latest first.
func (t *tally) forEach(post social.ID, found func(i int)) {
	bucket, stored := t.bucketOf(post), post>>t.bucketBits
	for i, end := int(t.starts.At(bucket)), int(t.starts.At(bucket+1)); i < end; i++ {
		if t.highBits.At(i) == stored {
			found(i)
		}
	}
}

// count returns how many of the followees endorse a post.
func (t *tally) count(post social.ID) (n int) {
	t.forEach(post, func(int) { n++ })
	return n
}

// latest returns up to limit of the followees who endorse a post, the latest first.
func (t *tally) latest(post social.ID, limit int) (users []social.ID) {
	t.forEach(post, func(i int) {
		if len(users) < limit {
			users = append(users, t.endorsers.At(int(t.by.At(i))))
		}
	})
	return users
}

func (t *tally) bytes() int {
	return t.endorsers.Bytes() + t.recent.Bytes() + 24*len(t.oldest) + t.starts.Bytes() + t.highBits.Bytes() + t.by.Bytes()
}

// mostFrequentFirst returns some ids with the equal ones side by side, the most frequent first.
// Of two that occur equally often, the higher comes first.
func mostFrequentFirst(ids []social.ID) []social.ID {
	slices.Sort(ids)
	var byCount [][]social.ID // The index is one less than the count.
	for end := len(ids); end > 0; {
		start := end - 1
		for start > 0 && ids[start-1] == ids[start] {
			start--
		}
		for len(byCount) < end-start {
			byCount = append(byCount, nil)
		}
		byCount[end-start-1], end = append(byCount[end-start-1], ids[start:end]...), start
	}
	slices.Reverse(byCount)
	return slices.Concat(byCount...)
}
