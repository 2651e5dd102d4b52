package live

import (
	"context"
	"encoding/json"
	"slices"
	"time"

	"github.com/feedline/feedline/internal/social"
)

// gatherFor is how long after a round of notifications a subscriber gets no other, so that a burst of
// activities becomes few events.
const gatherFor = 250 * time.Millisecond

// Notifications queues the id of each of a user's notifications, some time after it last appeared,
// gained an activity or was read. The queue closes when ctx ends, or when the subscriber has fallen too far behind.
func (h *Hub) Notifications(ctx context.Context, user social.ID) *Queue[social.ID] {
	q := &Queue[social.ID]{gather: gatherFor}
	h.mu.Lock()
	defer h.mu.Unlock()
	h.recipients[user] = append(h.recipients[user], q)
	context.AfterFunc(ctx, func() {
		q.close()
		h.mu.Lock()
		defer h.mu.Unlock()
		h.recipients[user] = slices.DeleteFunc(h.recipients[user], func(other *Queue[social.ID]) bool { return other == q })
		if len(h.recipients[user]) == 0 {
			delete(h.recipients, user)
		}
	})
	return q
}

// Announce tells every process of changed notifications.
func (h *Hub) Announce(ctx context.Context, events []social.NotificationEvent) {
	payload, err := json.Marshal(events)
	if err == nil {
		err = h.redis.Publish(ctx, h.channel, payload)
	}
	h.fallback(ctx, "announce live events", err)
}

// offerNotifications takes messages of Announce to this process's subscribers.
func (h *Hub) offerNotifications(ctx context.Context, payloads []string) {
	for _, payload := range payloads {
		var events []social.NotificationEvent
		h.fallback(ctx, "decode live events", json.Unmarshal([]byte(payload), &events))
		h.mu.Lock()
		for _, event := range events {
			for _, q := range h.recipients[event.Recipient] {
				q.offer(event.ID)
			}
		}
		h.mu.Unlock()
	}
}
