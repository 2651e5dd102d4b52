package discover

import (
	"cmp"
	"maps"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/feedline/feedline/internal/base/collect"
	"github.com/feedline/feedline/internal/base/memory"
	"github.com/feedline/feedline/internal/social"
	"github.com/feedline/feedline/internal/storage/postgres/discovery"
)

func TestATallyAgreesWithItsLists(t *testing.T) {
	const now, posts = 10 * endorsedFor, 300
	type act struct {
		user social.ID
		at   social.Millis
	}
	random := rand.New(rand.NewPCG(1, 2))
	for range 100 {
		stride := []social.ID{1, 1024, social.MaxID / posts}[random.IntN(3)]
		endorsers := collect.Map(random.Perm(random.IntN(40)), func(n int) social.ID { return social.ID(n + 1) })
		acts, span := map[social.ID][]act{}, []int{5, 500}[random.IntN(2)]
		lists := collect.Map(endorsers, func(user social.ID) *discovery.Endorsed {
			ids := collect.Map(random.Perm(posts)[:random.IntN(50)], func(n int) social.ID { return social.ID(n+1) * stride })
			times := collect.Map(ids, func(post social.ID) social.Millis {
				at := now - endorsedFor + social.Millis(random.IntN(span)-2)
				acts[post] = append(acts[post], act{user, at})
				return at
			})
			return &discovery.Endorsed{Posts: memory.Pack(ids), Times: memory.Pack(times)}
		})

		tally := newTally(endorsers, lists, now)
		for n := range social.ID(posts) {
			post := (n + 1) * stride
			slices.SortFunc(acts[post], func(a, b act) int { return cmp.Or(cmp.Compare(b.at, a.at), cmp.Compare(b.user, a.user)) })
			users := collect.Map(acts[post], func(a act) social.ID { return a.user })
			require.Equal(t, len(users), tally.count(post))
			require.True(t, slices.Equal(users[:min(len(users), 3)], tally.latest(post, 3)))
		}
		require.Greater(t, tally.expiresAt, now)
		for later := now; later < min(tally.expiresAt, now+20); later++ {
			recent := map[social.ID]int{}
			for post, all := range acts {
				for _, a := range all {
					if a.at > later-endorsedFor {
						recent[post]++
					}
				}
			}
			want := slices.SortedFunc(maps.Keys(recent), func(a, b social.ID) int { return cmp.Or(cmp.Compare(recent[b], recent[a]), cmp.Compare(b, a)) })
			tally = tally.asOf(later)
			require.True(t, slices.Equal(want, tally.recentPosts()))
		}
	}
}
