// Package push lets a subscription send each event on the goroutine that has loaded it. With only gqlgen's channel,
// every subscription would need a goroutine that waits, and each event would have to be handed over to that.
package push

import "context"

// Client is where a Source sends its events.
type Client struct {
	// Send takes one event from the resolver's channel, and sends it. It reports whether the subscription goes on.
	Send func() bool
	// End ends the subscription, so that the client connects again.
	End func()
}

// Source starts to send a subscription's events. It is called once the subscription is open, on a goroutine of its own.
type Source func(Client)

type sourceKey struct{}

// Expect returns the context for a subscription's resolver. Register stores into source.
func Expect(ctx context.Context, source *Source) context.Context {
	return context.WithValue(ctx, sourceKey{}, source)
}

// Register must be called by every subscription's resolver. The resolver's channel must have room for one event.
func Register(ctx context.Context, source Source) { *ctx.Value(sourceKey{}).(*Source) = source }
