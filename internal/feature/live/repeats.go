package live

import (
	"context"
	"maps"
	"slices"

	"github.com/feedline/feedline/internal/base/collect"
	"github.com/feedline/feedline/internal/social"
	"github.com/feedline/feedline/internal/storage/postgres"
)

// latestReposters is how many of a post's reposts the hub reads before it asks for particular users.
const latestReposters = 256

// reposters is a set of users who reposted the same post shortly before a new repost.
type reposters map[social.ID]bool

// reach reports whether a reader's feed has a repost by one of them, so that the new one is a repeat.
func (users reposters) reach(filter *social.FeedFilter) bool {
	if len(filter.Followed) < len(users) {
		return slices.ContainsFunc(filter.Followed, func(user social.ID) bool { return users[user] && filter.GetsRepostsOf(user) })
	}
	for user := range users {
		if filter.GetsRepostsOf(user) {
			return true
		}
	}
	return false
}

// earlierReposters returns enough users to tell for each subscriber whether a new entry is a repeat. That takes
// at most two statements however many subscribers there are, and none for an entry that is no repost.
func (h *Hub) earlierReposters(ctx context.Context, news postgres.SourcedNews) (reposters, error) {
	if news.Kind != social.KindRepost {
		return nil, nil
	}
	filters := h.filtersOfFollowers(news.Sources)
	if len(filters) == 0 {
		return nil, nil
	}
	latest, more, err := h.store.Repeats.EarlierReposters(ctx, news.ID, latestReposters)
	users := reposters(collect.Set(latest))
	if !more || err != nil {
		return users, err
	}
	unsure := map[social.ID]bool{}
	for _, filter := range filters {
		if !users.reach(filter) {
			unsure[filter.Reader] = true
			for _, source := range filter.Followed {
				unsure[source] = true
			}
		}
	}
	if len(unsure) == 0 {
		return users, nil
	}
	others, err := h.store.Repeats.EarlierRepostersAmong(ctx, news.ID, slices.Collect(maps.Keys(unsure)))
	return collect.Set(append(latest, others...)), err
}

func (h *Hub) filtersOfFollowers(sources []social.ID) (filters []*social.FeedFilter) {
	h.mu.Lock()
	defer h.mu.Unlock()
	for _, id := range h.followers.withFollowers(sources) {
		if r := h.readers[id]; r != nil {
			filters = append(filters, r.filter)
		}
	}
	return filters
}
