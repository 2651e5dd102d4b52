package operation

import (
	"context"
	"time"

	"github.com/99designs/gqlgen/graphql"

	"github.com/feedline/feedline/graph/push"
	"github.com/feedline/feedline/internal/api/limit"
	"github.com/feedline/feedline/internal/api/query"
	"github.com/feedline/feedline/internal/base/allowance"
)

// eventSource is a subscription that the executor has started.
type eventSource struct {
	endpoint *endpoint
	op       *query.Operation
	opened   context.Context // what the executor was given
	loaded   *limit.Loaded   // counts only while an event is being built
	channel  any             // what the subscription's resolver returned
	source   push.Source

	next graphql.ResponseHandler
	ctx  context.Context // for next
}

// openEvents runs the subscription's resolver.
func (r *Runner) openEvents(ctx context.Context, c *Call, op *query.Operation) *eventSource {
	loaded := r.Limits.NewLoaded(true)
	e := &eventSource{endpoint: c.endpoint, op: op, loaded: loaded}
	e.opened = push.Expect(allowance.With(ctx, loaded), &e.source)
	loaded.Start() // The resolver loads the entries that the client has missed.
	defer loaded.Release()
	e.dispatch()
	return e
}

// dispatch starts the operation. When it is called again it reuses the channel that the resolver
// returned the first time, so no event is lost.
func (e *eventSource) dispatch() {
	inner := e.op.ResolverMiddleware
	defer func() { e.op.ResolverMiddleware = inner }()
	e.op.ResolverMiddleware = func(ctx context.Context, next graphql.Resolver) (_ any, err error) {
		if e.channel == nil {
			e.channel, err = inner(ctx, next)
		}
		return e.channel, err
	}
	e.next, e.ctx = e.endpoint.executor.DispatchOperation(e.opened, e.op.OperationContext)
}

// resolve builds the event that is in the resolver's channel, within a request's limits on size and time. It
// returns nil when the subscription has ended.
func (e *eventSource) resolve(share *limit.Share, timeout time.Duration) *graphql.Response {
	m := e.endpoint.newMeter(e.ctx, e.op, &replySize{share: share})
	e.loaded.Start()
	defer e.loaded.Release()
	defer m.stop(nil)
	defer time.AfterFunc(timeout, func() { m.stop(context.DeadlineExceeded) }).Stop()
	e.op.ResolverMiddleware = m.resolveField
	event := e.next(m.ctx)
	e.op.ResolverMiddleware = m.extensions
	if event == nil || e.ctx.Err() != nil {
		return nil
	}
	// gqlgen writes all of a subscription's events into one buffer, which never shrinks. Starting the
	// operation again lets go of a buffer that has grown large.
	if cap(event.Data) > limit.SmallReply && e.channel != nil {
		e.dispatch()
	}
	return m.finish(event)
}
