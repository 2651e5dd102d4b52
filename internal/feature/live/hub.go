// Package live takes events to the subscribers of every server process. New feed entries are read from
// PostgreSQL in the order of their arrival, so none is lost. Notifications come through Redis, and what is
// announced while that is away is lost.
package live

import (
	"context"
	"slices"
	"sync"

	"github.com/feedline/feedline/internal/base/fallback"
	"github.com/feedline/feedline/internal/base/pace"
	"github.com/feedline/feedline/internal/social"
	"github.com/feedline/feedline/internal/storage/postgres"
	"github.com/feedline/feedline/internal/storage/redisdb"
)

// Hub holds this process's subscribers.
type Hub struct {
	store    *postgres.Store
	redis    redisdb.Client
	channel  string
	fallback fallback.Report

	maybeNews chan struct{} // has a value once there may be news
	stale     staleReaders
	loading   sync.Mutex // held while stale filters are loaded

	mu         sync.Mutex
	readers    map[social.ID]*reader
	followers  followerIndex
	offered    social.Arrival // the last that readers were offered; zero while there are no readers
	recipients map[social.ID][]*Queue[social.ID]
}

// New returns a Hub. Processes that name the same Redis channel hear each other.
func New(store *postgres.Store, redis redisdb.Client, channel string, report fallback.Report) *Hub {
	h := &Hub{
		store: store, redis: redis, channel: channel, fallback: report,
		stale:      staleReaders{ids: map[social.ID]bool{}, wake: make(chan struct{}, 1)},
		maybeNews:  make(chan struct{}, 1),
		readers:    map[social.ID]*reader{},
		followers:  followerIndex{},
		recipients: map[social.ID][]*Queue[social.ID]{},
	}
	store.OnListChanges(h.notePublished)
	return h
}

func (h *Hub) notePublished(_ context.Context, changes []social.ListChange) error {
	if slices.ContainsFunc(changes, func(c social.ListChange) bool { return c.Name == social.Outbox && !c.Removed }) {
		h.LookForNews()
	}
	return nil
}

// LookForNews has the hub read the new feed entries at once. Call it when another process may have stored some.
func (h *Hub) LookForNews() { pace.Nudge(h.maybeNews) }

// Run hands events to subscribers until ctx ends. Call it once.
func (h *Hub) Run(ctx context.Context) {
	h.store.OnFeedFilterChange(h.stale.add)
	var wg sync.WaitGroup
	wg.Go(func() { h.keepFiltersFresh(ctx) })
	wg.Go(func() { h.followNews(ctx) })
	h.redis.Listen(ctx, h.channel, func(payloads []string) { h.offerNotifications(ctx, payloads) })
	wg.Wait()
}
