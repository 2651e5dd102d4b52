package redisdb

import (
	"context"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/feedline/feedline/internal/base/pace"
	"github.com/feedline/feedline/internal/base/tracing"
)

// inboundBuffer holds messages while the receiver is busy.
const inboundBuffer = 4096

func (c *client) Publish(ctx context.Context, channel string, payload []byte) error {
	if !c.Up() && !c.anonymous.Load() {
		return ErrDown
	}
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	ctx, span := tracing.From(ctx).StartCall(ctx, "redis", "PUBLISH")
	err := c.redis.Publish(ctx, c.Prefix()+channel, payload).Err()
	span.End(err)
	return err
}

func (c *client) Listen(ctx context.Context, channel string, receive func(payloads []string)) {
	for ctx.Err() == nil {
		c.listen(ctx, channel, receive)
	}
}

// resubscribe makes every Listen subscribe again. That is needed when the prefix has changed, and when a
// master has been replaced: go-redis reconnects by itself when its connection breaks, but one to the old
// master may stay open and silent for good.
func (c *client) resubscribe() {
	close(*c.subscriptionsEnded.Swap(new(make(chan struct{}))))
}

// listen subscribes once, and returns at the next resubscribe.
func (c *client) listen(ctx context.Context, channel string, receive func(payloads []string)) {
	ended := *c.subscriptionsEnded.Load()
	pubsub := c.redis.Subscribe(ctx, c.Prefix()+channel)
	defer pubsub.Close()
	// Channel would drop a refusal, such as that of a user who may not subscribe.
	if _, err := pubsub.ReceiveTimeout(ctx, timeout); isReply(err) {
		c.opts.Fallback(ctx, "subscribe to live events", err)
		c.opts.Pace.Wake() // No message from another process could wake this one.
		pace.Sleep(ctx, verifyEvery)
		return
	}
	messages := pubsub.Channel(redis.WithChannelSize(inboundBuffer), redis.WithChannelHealthCheckInterval(time.Second))
	for {
		select {
		case first := <-messages:
			payloads := []string{first.Payload}
			for range len(messages) {
				payloads = append(payloads, (<-messages).Payload)
			}
			receive(payloads)
		case <-ended:
			return
		case <-ctx.Done():
			return
		}
	}
}
