package live

import (
	"context"
	"runtime"
	"slices"

	"github.com/feedline/feedline/internal/social"
)

// reader is a user with at least one feed subscription.
type reader struct {
	filter *social.FeedFilter
	feeds  []openFeed
}

// openFeed is one subscription to a feed.
type openFeed struct {
	social.Feed
	queue *Queue
}

// Posts queues the id of each new post or repost that the reader's filter admits to a feed. The rest is
// for feed.Service.Announced to say. The queue closes when ctx ends, or when the subscriber has fallen too far behind.
func (h *Hub) Posts(ctx context.Context, feed social.Feed) *Queue {
	q := &Queue{}
	h.mu.Lock()
	defer h.mu.Unlock()
	r := h.readers[feed.Reader]
	if r == nil {
		r = &reader{filter: &social.FeedFilter{Reader: feed.Reader}}
		h.readers[feed.Reader] = r
		h.stale.add(feed.Reader)
	}
	r.feeds = append(r.feeds, openFeed{Feed: feed, queue: q})
	context.AfterFunc(ctx, func() {
		q.close()
		h.mu.Lock()
		defer h.mu.Unlock()
		if r.feeds = slices.DeleteFunc(r.feeds, func(open openFeed) bool { return open.queue == q }); len(r.feeds) == 0 {
			h.setFilter(r, &social.FeedFilter{Reader: feed.Reader})
			delete(h.readers, feed.Reader)
		}
	})
	return q
}

// dispatchPosts first catches up with PostgreSQL, so that a follow, mute or block that was
// acknowledged before a post counts for it, whichever process took either.
func (h *Hub) dispatchPosts(ctx context.Context, entries []social.Entry) error {
	h.mu.Lock()
	idle := len(h.readers) == 0
	h.mu.Unlock()
	if idle || len(entries) == 0 {
		return nil
	}
	if err := h.store.SyncChanges(ctx); err != nil {
		return err
	}
	if err := h.loadStaleFilters(ctx); err != nil {
		return err
	}
	postIDs, repostIDs := social.EntryIDs(entries), make([]social.ID, len(entries))
	for i, entry := range entries {
		if entry.Kind == social.KindRepost {
			postIDs[i], repostIDs[i] = 0, entry.ID
		}
	}
	reposts, err := h.store.Reposts(ctx, repostIDs)
	if err != nil {
		return err
	}
	for i, repost := range reposts {
		if repost != nil {
			postIDs[i] = repost.PostID
		}
	}
	posts, err := h.store.Posts(ctx, postIDs)
	for i, post := range posts {
		switch repost := reposts[i]; {
		case post == nil:
		case repost == nil:
			h.offerTo(post.Sources(), post.ID, func(f *social.FeedFilter, feed social.Feed) bool { return f.Admits(feed, post, nil) })
		default:
			h.offerTo([]social.Ref{social.UserRef(repost.UserID)}, repost.ID, func(f *social.FeedFilter, feed social.Feed) bool {
				return f.AdmitsRepost(feed, repost, post, nil)
			})
		}
	}
	return err
}

// wakeTogether is how many subscribers are woken before they get to run. Each needs a stack until then.
const wakeTogether = 64

// offerTo gives an id to the feeds that admit it, among those of the followers of some sources and
// of the first source themselves.
func (h *Hub) offerTo(sources []social.Ref, id social.ID, admits func(*social.FeedFilter, social.Feed) bool) {
	var queues []*Queue
	h.mu.Lock()
	for _, readerID := range h.followers.audience(sources) {
		r := h.readers[readerID]
		if r == nil { // an author who is not connected
			continue
		}
		for _, open := range r.feeds {
			if admits(r.filter, open.Feed) {
				queues = append(queues, open.queue)
			}
		}
	}
	h.mu.Unlock()
	for i, q := range queues {
		if q.offer(id); (i+1)%wakeTogether == 0 {
			runtime.Gosched()
		}
	}
}
