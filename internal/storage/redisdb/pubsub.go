package redisdb

import (
	"context"
	"time"

	"github.com/redis/go-redis/v9"
)

// inboundBuffer holds messages while the receiver is busy.
const inboundBuffer = 4096

func (c *client) Publish(ctx context.Context, channel string, payload []byte) error {
	if !c.Up() && !c.anonymous.Load() {
		return ErrDown
	}
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	return c.redis.Publish(ctx, channel, payload).Err()
}

func (c *client) Listen(ctx context.Context, channel string, receive func(payloads []string)) {
	for ctx.Err() == nil {
		c.listen(ctx, channel, receive)
	}
}

// listen returns when a master has been replaced. go-redis subscribes again by itself when its
// connection breaks, but one to the old master may stay open and silent for good.
func (c *client) listen(ctx context.Context, channel string, receive func(payloads []string)) {
	pubsub := c.redis.Subscribe(ctx, channel)
	defer pubsub.Close()
	// Channel would drop a refusal, such as that of a user who may not subscribe.
	if _, err := pubsub.ReceiveTimeout(ctx, timeout); isReply(err) {
		c.opts.Fallback(ctx, "subscribe to live events", err)
		select {
		case <-time.After(verifyEvery):
		case <-ctx.Done():
		}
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
		case <-c.replaced:
			return
		case <-ctx.Done():
			return
		}
	}
}
