package graph

import (
	"context"
	"fmt"
	"runtime/debug"

	"github.com/feedline/feedline/graph/push"
	"github.com/feedline/feedline/internal/social"
)

// stream is the events of one subscription.
type stream[Event any] struct {
	ctx      context.Context
	services *Services
	channel  chan *Event
	client   push.Client
}

func newStream[Event any](ctx context.Context, s *Services) *stream[Event] {
	return &stream[Event]{ctx: ctx, services: s, channel: make(chan *Event, 1)}
}

// open returns the resolver's channel. Once the subscription is open, start is called, and may use send and end.
func (s *stream[Event]) open(start func()) <-chan *Event {
	push.Register(s.ctx, func(client push.Client) {
		s.client = client
		start()
	})
	return s.channel
}

// send sends the event that load finds, if it finds one. It reports whether the stream may go on: an error
// ends it, so that the client reconnects and catches up.
func (s *stream[Event]) send(load func() (*Event, error)) (ok bool) {
	defer func() {
		if value := recover(); value != nil {
			s.services.Fallback(s.ctx, "load live events", fmt.Errorf("panic: %v\n%s", value, debug.Stack()))
		}
	}()
	// The transport ends a suspended user's stream, but may take a second to.
	var event *Event
	suspended, err := s.services.Accounts.IsSuspended(s.ctx, social.CallerFrom(s.ctx).UserID)
	if !suspended && err == nil {
		event, err = load()
	}
	if s.services.Fallback(s.ctx, "load live events", err); err != nil || event == nil {
		return err == nil && s.ctx.Err() == nil
	}
	select {
	case s.channel <- event:
		return s.client.Send()
	case <-s.ctx.Done():
		return false
	}
}

func (s *stream[Event]) end() { s.client.End() }
