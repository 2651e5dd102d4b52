package live

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/feedline/feedline/internal/social"
	"github.com/feedline/feedline/internal/storage/postgres"
)

// reader is a user with at least one feed subscription.
type reader struct {
	filter *social.FeedFilter
	queues []*Queue[Offer]
}

// Offer is a new entry from a source that a reader follows, or their own. The feed rule has yet to admit it.
type Offer struct {
	social.News
	Filter *social.FeedFilter // the reader's, as it was once the entry had been stored
	// RepeatsOwn is set for a repost that repeats the reader's own. One that repeats a followee's is not offered.
	RepeatsOwn bool
}

const (
	// lookEvery is how often a hub with subscribers looks for news that it has not been told of.
	lookEvery = time.Second
	newsBatch = 1_000
)

// Posts queues an Offer for each new post or repost that may be in a user's feed, in the order of their
// arrival. It leaves out none that arrives after it returns. The queue closes when ctx ends, or when the
// subscriber has fallen too far behind.
func (h *Hub) Posts(ctx context.Context, user social.ID) (*Queue[Offer], error) {
	q := h.addReader(ctx, user)
	if h.offeredUpTo() != 0 {
		return q, nil
	}
	state, err := h.store.FeedState(ctx, user)
	h.mu.Lock()
	defer h.mu.Unlock()
	if len(h.readers) > 0 {
		h.offered = cmp.Or(h.offered, state.NewestArrival)
	}
	return q, err
}

func (h *Hub) offeredUpTo() social.Arrival {
	h.mu.Lock()
	defer h.mu.Unlock()
	return h.offered
}

func (h *Hub) addReader(ctx context.Context, user social.ID) *Queue[Offer] {
	q := &Queue[Offer]{}
	h.mu.Lock()
	defer h.mu.Unlock()
	r := h.readers[user]
	if r == nil {
		r = &reader{filter: &social.FeedFilter{Reader: user}}
		h.readers[user] = r
		h.stale.add(user)
	}
	r.queues = append(r.queues, q)
	context.AfterFunc(ctx, func() {
		q.close()
		h.mu.Lock()
		defer h.mu.Unlock()
		if r.queues = slices.DeleteFunc(r.queues, func(other *Queue[Offer]) bool { return other == q }); len(r.queues) == 0 {
			h.setFilter(r, &social.FeedFilter{Reader: user})
			delete(h.readers, user)
		}
		if len(h.readers) == 0 {
			h.offered = 0
		}
	})
	return q
}

// followNews offers the news to subscribers until ctx ends. LookForNews only makes it look sooner.
func (h *Hub) followNews(ctx context.Context) {
	for {
		select {
		case <-h.maybeNews:
		case <-time.After(lookEvery):
		case <-ctx.Done():
			return
		}
		h.fallback(ctx, "dispatch live events", h.offerNews(ctx))
	}
}

// offerNews offers all that has arrived since it last did. It catches up with PostgreSQL after reading the
// news, so that a follow, mute or block that was acknowledged before a post counts for it.
func (h *Hub) offerNews(ctx context.Context) error {
	for after := h.offeredUpTo(); after != 0; after = h.offeredUpTo() {
		news, err := h.store.AllNews(ctx, after, newsBatch)
		if err != nil || len(news) == 0 {
			return err
		}
		if err := h.store.SyncChanges(ctx); err != nil {
			return err
		}
		if err := h.loadStaleFilters(ctx); err != nil {
			return err
		}
		for _, n := range news {
			earlier, err := h.earlierReposters(ctx, n)
			if err != nil {
				return err
			}
			h.offer(n, earlier)
		}
		if len(news) < newsBatch {
			break
		}
	}
	return nil
}

// offer gives an entry to the followers of its sources, and to the user who made it.
func (h *Hub) offer(news postgres.SourcedNews, earlier reposters) {
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.offered != 0 {
		h.offered = max(h.offered, news.Arrival)
	}
	var rounds []func()
	for _, id := range h.followers.withFollowers(news.Sources) {
		if r := h.readers[id]; r != nil && !earlier.reach(r.filter) { // A source need not be a connected user.
			for _, q := range r.queues {
				if round := q.add(Offer{News: news.News, Filter: r.filter, RepeatsOwn: earlier[id]}); round != nil {
					rounds = append(rounds, round)
				}
			}
		}
	}
	if len(rounds) > 0 {
		go runRounds(rounds)
	}
}
