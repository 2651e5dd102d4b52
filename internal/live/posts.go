package live

import (
	"context"
	"maps"
	"slices"

	"github.com/feedline/feedline/internal/social"
)

const circlesPerQuery = 200

// reader is a user with at least one feed subscription.
type reader struct {
	circle *social.Circle
	feeds  map[chan social.ID]social.Feed
}

// Posts gives the id of each new post that belongs in a feed. The channel is closed when ctx ends,
// or when the subscriber has fallen too far behind.
func (h *Hub) Posts(ctx context.Context, feed social.Feed) <-chan social.ID {
	ch := make(chan social.ID, backlog)
	h.mu.Lock()
	defer h.mu.Unlock()
	r := h.readers[feed.Reader]
	if r == nil {
		r = &reader{circle: &social.Circle{Reader: feed.Reader}, feeds: map[chan social.ID]social.Feed{}}
		h.readers[feed.Reader] = r
		h.markStale(feed.Reader)
	}
	r.feeds[ch] = feed
	context.AfterFunc(ctx, func() {
		h.mu.Lock()
		defer h.mu.Unlock()
		h.dropPosts(r, ch)
	})
	return ch
}

func (h *Hub) dropPosts(r *reader, ch chan social.ID) {
	if _, open := r.feeds[ch]; !open {
		return
	}
	close(ch)
	if delete(r.feeds, ch); len(r.feeds) == 0 {
		id := r.circle.Reader
		h.setCircle(r, &social.Circle{Reader: id})
		delete(h.readers, id)
		delete(h.stale, id)
	}
}

func (h *Hub) setCircle(r *reader, circle *social.Circle) {
	for _, source := range r.circle.Sources {
		removeFrom(h.followers, source, r)
	}
	r.circle = circle
	for _, source := range circle.Sources {
		addTo(h.followers, source, r)
	}
}

func (h *Hub) circleChanged(id social.ID) {
	h.mu.Lock()
	defer h.mu.Unlock()
	if id == 0 {
		for id := range h.readers {
			h.markStale(id)
		}
	} else if h.readers[id] != nil {
		h.markStale(id)
	}
}

func (h *Hub) markStale(id social.ID) {
	h.stale[id] = struct{}{}
	select {
	case h.wake <- struct{}{}:
	default:
	}
}

func (h *Hub) loadStaleCircles(ctx context.Context) error {
	h.mu.Lock()
	stale := slices.Collect(maps.Keys(h.stale))
	clear(h.stale)
	h.mu.Unlock()

	for ids := range slices.Chunk(stale, circlesPerQuery) {
		circles, err := h.store.Circles(ctx, ids)
		h.mu.Lock()
		for _, circle := range circles {
			if r := h.readers[circle.Reader]; r != nil {
				h.setCircle(r, circle)
			}
		}
		if err != nil {
			for _, id := range stale {
				h.stale[id] = struct{}{}
			}
		}
		h.mu.Unlock()
		if err != nil {
			return err
		}
	}
	return nil
}

// dispatchPosts first catches up with PostgreSQL, so that a follow, mute or block that was
// acknowledged before a post counts for it, whichever process took either.
func (h *Hub) dispatchPosts(ctx context.Context, posts []*social.PostEvent) error {
	h.mu.Lock()
	idle := len(h.readers) == 0
	h.mu.Unlock()
	if idle || len(posts) == 0 {
		return nil
	}
	if err := h.store.SyncChanges(ctx); err != nil {
		return err
	}
	if err := h.loadStaleCircles(ctx); err != nil {
		return err
	}

	h.mu.Lock()
	defer h.mu.Unlock()
	for _, post := range posts {
		if author := h.readers[post.Author]; author != nil {
			h.offerPost(author, post)
		}
		for r := range h.followers[post.Author] {
			h.offerPost(r, post)
		}
		for r := range h.followers[post.Question] {
			if r.circle.Reader != post.Author && !r.circle.Follows(post.Author) {
				h.offerPost(r, post)
			}
		}
	}
	return nil
}

func (h *Hub) offerPost(r *reader, post *social.PostEvent) {
	for ch, feed := range r.feeds {
		wanted := slices.Contains(feed.Kinds, post.Kind) && r.circle.Admits(post.Author, post.Question, feed.IncludeOwn)
		if wanted && !offer(ch, post.ID) {
			h.dropPosts(r, ch)
		}
	}
}
