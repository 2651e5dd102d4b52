package e2e

import (
	"cmp"
	"maps"
	"slices"

	"pgregory.net/rapid"
)

// toggleRepost undoes a repost, or makes an undone one again. Picking users and posts at random would seldom do either.
func (m *feedMachine) toggleRepost(t *rapid.T) {
	pairs := slices.AppendSeq(slices.Collect(maps.Keys(m.model.reposts)), maps.Keys(m.model.undone))
	pairs = slices.DeleteFunc(pairs, func(p modelPair) bool {
		post := m.model.find(p.object)
		return post == nil || m.backend.removed[p.user] || m.model.suspended[p.user] || !m.model.sees("nobody", p.object) || m.model.blocked(p.user, post.author)
	})
	pairs = slices.DeleteFunc(pairs, func(p modelPair) bool { return !m.model.sees(p.user, p.object) })
	if len(pairs) == 0 {
		t.Skip("there is no repost")
	}
	slices.SortFunc(pairs, func(a, b modelPair) int {
		return cmp.Or(m.model.born[a.user]-m.model.born[b.user], m.model.born[a.object]-m.model.born[b.object])
	})
	pair := pairs[rapid.IntRange(0, len(pairs)-1).Draw(t, "repost")]
	if _, stands := m.model.reposts[pair]; stands {
		m.client(pair.user).Act("unrepost", pair.object)
		m.model.unrepost(pair.user, pair.object, m.now)
	} else {
		m.client(pair.user).Act("repost", pair.object)
		m.model.repost(pair.user, pair.object, m.now)
	}
}
