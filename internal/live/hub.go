// Package live takes events from workers to the subscribers of every server process, through Redis.
// Delivery is best effort: what is announced while Redis is away is lost.
package live

import (
	"context"
	"encoding/json"
	"log/slog"
	"sync"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/feedline/feedline/internal/postgres"
	"github.com/feedline/feedline/internal/social"
	"github.com/feedline/feedline/internal/window"
)

const (
	announceTimeout = 500 * time.Millisecond
	// inboundBuffer holds events while the hub waits for PostgreSQL.
	inboundBuffer = 4096
)

// Hub is this process's subscribers.
type Hub struct {
	store   *postgres.Store
	windows *window.Cache
	channel string
	log     *slog.Logger

	mu         sync.Mutex
	readers    map[social.ID]*reader
	followers  map[social.ID]set[*reader] // the connected readers who follow each source
	stale      set[social.ID]             // readers whose circles must be loaded
	recipients map[social.ID]set[chan social.ID]
	wake       chan struct{}
}

type set[T comparable] map[T]struct{}

func addTo[T comparable](index map[social.ID]set[T], key social.ID, member T) {
	if index[key] == nil {
		index[key] = set[T]{}
	}
	index[key][member] = struct{}{}
}

func removeFrom[T comparable](index map[social.ID]set[T], key social.ID, member T) (removed bool) {
	_, removed = index[key][member]
	if delete(index[key], member); len(index[key]) == 0 {
		delete(index, key)
	}
	return removed
}

// New makes a Hub. Processes that name the same Redis channel hear each other.
func New(store *postgres.Store, windows *window.Cache, channel string, log *slog.Logger) *Hub {
	h := &Hub{
		store: store, windows: windows, channel: channel, log: log,
		readers:    map[social.ID]*reader{},
		followers:  map[social.ID]set[*reader]{},
		stale:      set[social.ID]{},
		recipients: map[social.ID]set[chan social.ID]{},
		wake:       make(chan struct{}, 1),
	}
	store.OnCircleChange(h.circleChanged)
	return h
}

// Announce tells every process of an event.
func (h *Hub) Announce(ctx context.Context, event social.Event) {
	client, up := h.windows.Client()
	if !up {
		return
	}
	ctx, cancel := context.WithTimeout(ctx, announceTimeout)
	defer cancel()
	payload, err := json.Marshal(event)
	if err == nil {
		err = client.Publish(ctx, h.channel, payload).Err()
	}
	if err != nil {
		h.log.WarnContext(ctx, "a live event was lost", "error", err)
	}
}

// Run hands events to subscribers until ctx ends.
func (h *Hub) Run(ctx context.Context) {
	for ctx.Err() == nil {
		h.listen(ctx)
	}
}

// listen returns when a master has been replaced. The Redis client subscribes again by itself when
// its connection breaks, but not when that merely falls silent.
func (h *Hub) listen(ctx context.Context) {
	client, _ := h.windows.Client()
	pubsub := client.Subscribe(ctx, h.channel)
	defer pubsub.Close()
	messages := pubsub.Channel(redis.WithChannelSize(inboundBuffer), redis.WithChannelHealthCheckInterval(time.Second))
	for {
		select {
		case first := <-messages:
			batch := []*redis.Message{first}
			for range len(messages) {
				batch = append(batch, <-messages)
			}
			h.dispatch(ctx, batch)
		case <-h.wake:
			_ = h.loadStaleCircles(ctx) // They stay stale, and the next post tries again.
		case <-h.windows.Replaced():
			return
		case <-ctx.Done():
			return
		}
	}
}

func (h *Hub) dispatch(ctx context.Context, batch []*redis.Message) {
	var posts []*social.PostEvent
	for _, message := range batch {
		var event social.Event
		if err := json.Unmarshal([]byte(message.Payload), &event); err != nil {
			h.log.Warn("ignoring a malformed live event", "error", err)
		} else if event.Post != nil {
			posts = append(posts, event.Post)
		} else if event.Notification != nil {
			h.dispatchNotification(*event.Notification)
		}
	}
	if err := h.dispatchPosts(ctx, posts); err != nil && ctx.Err() == nil {
		h.log.Warn("live events were lost", "count", len(posts), "error", err)
	}
}

// backlog is how far a subscriber may fall behind before it is dropped.
const backlog = 1024

// offer gives a subscriber an id, and reports whether it had room.
func offer(ch chan<- social.ID, id social.ID) bool {
	select {
	case ch <- id:
		return true
	default:
		return false
	}
}
