package live

import (
	"context"
	"runtime"
	"slices"

	"github.com/feedline/feedline/internal/base/collect"
	"github.com/feedline/feedline/internal/social"
)

// reader is a user with at least one feed subscription.
type reader struct {
	filter *social.FeedFilter
	queues []*Queue[Offer]
}

// Offer is a new entry from a source that a reader follows, or their own. The feed rule has yet to admit it.
type Offer struct {
	Entry  social.Entry
	Filter *social.FeedFilter // the reader's, as it was once the entry had been stored
}

// Posts queues an Offer for each new post or repost that may be in a user's feed. The queue closes when ctx
// ends, or when the subscriber has fallen too far behind.
func (h *Hub) Posts(ctx context.Context, user social.ID) *Queue[Offer] {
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
	})
	return q
}

// dispatchPosts first catches up with PostgreSQL, so that a follow, mute or block that was
// acknowledged before a post counts for it, whichever process took either.
func (h *Hub) dispatchPosts(ctx context.Context, announced []social.DeliveredPost) error {
	h.mu.Lock()
	idle := len(h.readers) == 0
	h.mu.Unlock()
	if idle || len(announced) == 0 {
		return nil
	}
	if err := h.store.SyncChanges(ctx); err != nil {
		return err
	}
	if err := h.loadStaleFilters(ctx); err != nil {
		return err
	}
	posts, err := h.store.Posts(ctx, collect.Map(announced, func(a social.DeliveredPost) social.ID { return a.ID }))
	for i, post := range posts {
		sources := []social.Ref{social.UserRef(announced[i].Author)}
		if post != nil {
			sources = post.Sources()
		}
		h.offer(announced[i].Entry, sources)
	}
	return err
}

// wakeTogether is how many subscribers are woken before they get to run. Each needs a stack until then.
const wakeTogether = 64

// offer gives an entry to the followers of its sources, and to the first source, who made it.
func (h *Hub) offer(entry social.Entry, sources []social.Ref) {
	var queues []*Queue[Offer]
	var offers []Offer
	h.mu.Lock()
	for _, id := range h.followers.audience(sources) {
		if r := h.readers[id]; r != nil { // The author may not be connected.
			for _, q := range r.queues {
				queues, offers = append(queues, q), append(offers, Offer{Entry: entry, Filter: r.filter})
			}
		}
	}
	h.mu.Unlock()
	for i, q := range queues {
		if q.offer(offers[i]); (i+1)%wakeTogether == 0 {
			runtime.Gosched()
		}
	}
}
