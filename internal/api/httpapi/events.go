package httpapi

import (
	"context"
	"sync"
	"time"

	"github.com/99designs/gqlgen/graphql"

	"github.com/feedline/feedline/internal/api/httpapi/budget"
	"github.com/feedline/feedline/internal/api/query"
)

// eventSource is a subscription that the executor has started.
type eventSource struct {
	server  *Server
	op      *query.Operation
	opened  context.Context // what the executor was given
	channel any             // what the subscription's resolver returned

	next graphql.ResponseHandler
	ctx  context.Context // for next
}

// openEvents runs the subscription's resolver.
func (s *Server) openEvents(ctx context.Context, op *query.Operation) *eventSource {
	e := &eventSource{server: s, op: op, opened: ctx}
	e.dispatch()
	return e
}

// dispatch starts the operation. From the second time on it keeps the resolver's channel, so no event
// is lost.
func (e *eventSource) dispatch() {
	inner := e.op.ResolverMiddleware
	defer func() { e.op.ResolverMiddleware = inner }()
	e.op.ResolverMiddleware = func(ctx context.Context, next graphql.Resolver) (_ any, err error) {
		if e.channel == nil {
			e.channel, err = inner(ctx, next)
		}
		return e.channel, err
	}
	e.next, e.ctx = e.server.executor.DispatchOperation(e.opened, e.op.OperationContext)
}

// resolve waits for the next event, and builds it within a request's limits on size and time. It
// returns nil when the subscription has ended.
func (e *eventSource) resolve(share *budget.Share, timeout time.Duration) *graphql.Response {
	m := e.server.newMeter(e.ctx, e.op, &replySize{share: share})
	defer m.stop(nil)
	// The clock starts when the event has come, which its first field shows.
	startClock := sync.OnceValue(func() *time.Timer {
		return time.AfterFunc(timeout, func() { m.stop(context.DeadlineExceeded) })
	})
	defer func() { startClock().Stop() }()
	e.op.ResolverMiddleware = func(ctx context.Context, next graphql.Resolver) (any, error) {
		startClock()
		return m.resolveField(ctx, next)
	}
	event := e.next(m.ctx)
	e.op.ResolverMiddleware = m.inner
	if event == nil || e.ctx.Err() != nil {
		return nil
	}
	// gqlgen writes all of a subscription's events into one buffer, which never shrinks.
	if cap(event.Data) > budget.Small && e.channel != nil {
		e.dispatch()
	}
	startClock()
	return m.finish(event)
}
