package limit

import (
	"context"
	"sync"

	"github.com/feedline/feedline/internal/social"
)

const (
	// An operation that loads no more than this needs no share of the budget, so it never waits for one.
	smallLoad = 1 << 20
	// maxLoad is the most that one operation may load. It fits the 500 posts of a ranked feed, however long they are.
	maxLoad = 256 << 20
)

// Loaded counts the posts that one operation, or one event, loads to build its reply. Once they take more
// than smallLoad, they need a share of a budget for the whole process. It is safe for concurrent use.
type Loaded struct {
	mu       sync.Mutex
	share    Share
	counting bool
	bytes    int64
}

// NewLoaded returns a count that ignores what is loaded until Start is called.
func (l *Limits) NewLoaded(isSubscription bool) *Loaded {
	loaded := &Loaded{share: Share{budget: l.Posts, waitCount: 1, mayOverdraw: true}}
	if isSubscription {
		loaded.share.waitCount = 0
	}
	return loaded
}

// Start begins to count.
func (l *Loaded) Start() {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.counting = true
}

// Reserve waits until there is room for this many more bytes. It fails with UNAVAILABLE if none is found in
// time, and with TOO_COMPLEX past maxLoad.
func (l *Loaded) Reserve(ctx context.Context, bytes int64) error {
	l.mu.Lock()
	defer l.mu.Unlock()
	total := l.bytes + bytes
	switch {
	case !l.counting:
		return nil
	case total > maxLoad:
		return social.Errorf(social.CodeTooComplex, "the request would load more than %d MiB of posts; ask for smaller pages, or nest fewer of them", maxLoad>>20)
	case total > smallLoad:
		if err := l.share.Grow(ctx, total); err != nil {
			return err
		}
	}
	l.bytes = total
	return nil
}

// Release gives the room back, and stops counting until the next Start.
func (l *Loaded) Release() {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.share.Release()
	l.counting, l.bytes = false, 0
}
