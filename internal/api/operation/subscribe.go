package operation

import (
	"context"
	"errors"
	"sync"

	"github.com/99designs/gqlgen/graphql"
	"github.com/vektah/gqlparser/v2/gqlerror"

	"github.com/feedline/feedline/graph/push"
	"github.com/feedline/feedline/internal/api/limit"
	"github.com/feedline/feedline/internal/api/query"
	"github.com/feedline/feedline/internal/social"
)

// Subscriber is a transport's side of a subscription.
type Subscriber struct {
	// Started is called once the subscription is open. No later event is missed.
	Started func()
	// Send sends one event. It fails if the client does not take the event in time.
	Send func(*graphql.Response, *limit.Share) error
	// Ended is called once, after everything else. It gets the errors that end the subscription for good.
	// If there are none, the subscription was interrupted, and the client should reconnect.
	Ended func(gqlerror.List)
}

// Subscribe starts a subscription and returns. The subscription runs until ctx ends, Send fails, or the
// source of its events ends it.
func (r *Runner) Subscribe(ctx context.Context, c *Call, op *query.Operation, to Subscriber) {
	ctx, cancel := context.WithCancel(social.WithCaller(r.withSpan(ctx, c), c.Caller))
	events, errs := r.openSubscription(ctx, c, op)
	r.record(ctx, c, op, errs)
	c.endSpan() // One post can be an event for every subscriber, so events get no spans.
	if events == nil {
		cancel()
		to.Ended(errs)
		return
	}
	r.metrics.subscriptions.Inc()
	to.Started()

	var sending sync.Mutex // keeps Ended behind an event that is under way
	context.AfterFunc(ctx, func() {
		sending.Lock()
		defer sending.Unlock()
		r.metrics.subscriptions.Dec()
		r.Limits.Subscriptions.Release(c.client())
		r.log(ctx, "subscription ended", c, op, errs)
		to.Ended(errs)
	})
	go events.source(push.Client{End: cancel, Send: func() (more bool) {
		sending.Lock()
		defer sending.Unlock()
		if ctx.Err() == nil {
			more, errs = r.sendEvent(c, events, to)
		}
		if !more {
			cancel()
		}
		return more
	}})
}

// openSubscription returns nil if the subscription is refused or ctx has ended. Otherwise the
// subscription counts towards the client's quota.
func (r *Runner) openSubscription(ctx context.Context, c *Call, op *query.Operation) (opened *eventSource, errs gqlerror.List) {
	defer recoverInto(ctx, &errs)
	if err := c.AccessError(); err != nil {
		return nil, presentAll(err)
	}
	if len(graphql.CollectFields(op.OperationContext, op.Operation.SelectionSet, nil)) != 1 {
		return nil, presentAll(social.BadInput("query", "a subscription must select exactly one field, and not skip it"))
	}
	if err := r.Limits.Subscriptions.Take(c.client()); err != nil {
		return nil, presentAll(err)
	}
	defer func() {
		if opened == nil {
			r.Limits.Subscriptions.Release(c.client())
		}
	}()

	events := r.openEvents(ctx, c, op)
	// gqlgen reports a resolver's refusal as the first event. Asking for an event with a context that has
	// ended returns that refusal if there is one, and otherwise returns nil without waiting.
	ended, end := context.WithCancel(events.ctx)
	end()
	if refusal := events.next(ended); ctx.Err() != nil {
		return nil, nil
	} else if refusal != nil {
		return nil, refusal.Errors
	}
	if events.source == nil {
		return nil, presentAll(errors.New("the subscription's resolver did not call push.Register"))
	}
	return events, nil
}

// sendEvent sends the next event. It reports whether the subscription goes on.
func (r *Runner) sendEvent(c *Call, events *eventSource, to Subscriber) (more bool, panicked gqlerror.List) {
	defer recoverInto(events.ctx, &panicked)
	share := r.Limits.Replies.ForEvent()
	defer share.Release()
	event := events.resolve(share, r.Limits.RequestTimeout)
	if event == nil {
		return false, nil
	}
	if len(event.Errors) > 0 {
		r.log(events.ctx, "subscription event", c, events.op, event.Errors)
	}
	// If the event found no room, the subscription ends, and the client gets the event when it reconnects.
	return !event.Errors.Is(limit.ErrFull) && to.Send(event, share) == nil, nil
}

// recoverInto, when deferred, turns a panic into errors.
func recoverInto(ctx context.Context, errs *gqlerror.List) {
	if value := recover(); value != nil {
		*errs = presentAll(panicError(ctx, value))
	}
}
