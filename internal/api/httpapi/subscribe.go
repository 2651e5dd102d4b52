package httpapi

import (
	"cmp"
	"context"

	"github.com/99designs/gqlgen/graphql"
	"github.com/vektah/gqlparser/v2/gqlerror"

	"github.com/feedline/feedline/internal/api/httpapi/budget"
	"github.com/feedline/feedline/internal/api/query"
	"github.com/feedline/feedline/internal/social"
)

// subscription is an open subscription's side of a transport.
type subscription struct {
	started func()                                       // no event from now on is missed
	send    func(*graphql.Response, *budget.Share) error // fails if the client does not take the event in time
	// ended is called once and last, with the errors that end the subscription for good. With none,
	// the client should reconnect if it is still there.
	ended func(gqlerror.List)
}

// subscribe starts a subscription, which runs until ctx ends, send fails or its source lets go of it.
//
// Each event is awaited by a new goroutine. A stack that has grown to resolve one stays large, and
// would be most of the memory of a subscription that is idle.
func (s *Server) subscribe(ctx context.Context, c *call, op *query.Operation, to subscription) {
	ctx, cancel := context.WithCancel(social.WithCaller(ctx, c.caller))
	events, errs := s.openSubscription(ctx, c, op)
	s.record(ctx, c, op, errs)
	if events == nil {
		cancel()
		to.ended(errs)
		return
	}
	s.metrics.subscriptions.Inc()
	to.started()

	var await func()
	await = func() {
		more, errs := s.sendEvent(c, events, to)
		if more {
			go await()
			return
		}
		if errs == nil {
			errs = tokenErrors(ctx)
		}
		cancel()
		s.metrics.subscriptions.Dec()
		s.subscriptions.release(clientKey(c.caller, c.address))
		s.log(ctx, "subscription ended", c, op, errs)
		to.ended(errs)
	}
	go await()
}

// openSubscription returns nil if the subscription is refused or ctx has ended. Otherwise it has taken
// from the client's quota.
func (s *Server) openSubscription(ctx context.Context, c *call, op *query.Operation) (opened *eventSource, errs gqlerror.List) {
	defer recoverInto(ctx, &errs)
	if err := cmp.Or(c.authErr, c.caller.CheckNotSuspended()); err != nil {
		return nil, presentAll(err)
	}
	if len(graphql.CollectFields(op.OperationContext, op.Operation.SelectionSet, nil)) != 1 {
		return nil, presentAll(social.BadInput("query", "a subscription must select exactly one field, and not skip it"))
	}
	key := clientKey(c.caller, c.address)
	if err := s.subscriptions.take(key, s.cfg.MaxSubscriptions, "subscriptions"); err != nil {
		return nil, presentAll(err)
	}
	defer func() {
		if opened == nil {
			s.subscriptions.release(key)
		}
	}()

	events := s.openEvents(ctx, op)
	// With a context that has ended, the handler gives the resolver's refusal if there was one, and
	// otherwise nil without waiting for an event.
	ended, end := context.WithCancel(events.ctx)
	end()
	if refusal := events.next(ended); ctx.Err() != nil {
		return nil, tokenErrors(ctx)
	} else if refusal != nil {
		return nil, refusal.Errors
	}
	return events, nil
}

// sendEvent waits for one event and sends it. It reports whether the subscription goes on.
func (s *Server) sendEvent(c *call, events *eventSource, to subscription) (more bool, panicked gqlerror.List) {
	defer recoverInto(events.ctx, &panicked)
	share := s.replies.ForEvent()
	defer share.Release()
	event := events.resolve(share, s.cfg.RequestTimeout)
	if event == nil {
		return false, nil
	}
	if len(event.Errors) > 0 {
		s.log(events.ctx, "subscription event", c, events.op, event.Errors)
	}
	// An event that found no room is not lost to a client that reconnects.
	return !event.Errors.Is(budget.ErrFull) && to.send(event, share) == nil, nil
}

// recoverInto, when deferred, turns a panic into errors.
func recoverInto(ctx context.Context, errs *gqlerror.List) {
	if value := recover(); value != nil {
		*errs = presentAll(recovered(ctx, value))
	}
}

// tokenErrors gives the error with which watch has ended ctx, if it has.
func tokenErrors(ctx context.Context) gqlerror.List {
	if cause := context.Cause(ctx); endsAccess(cause) {
		return presentAll(cause)
	}
	return nil
}
