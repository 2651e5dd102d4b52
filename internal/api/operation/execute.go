package operation

import (
	"context"
	"slices"

	"github.com/99designs/gqlgen/graphql"
	"github.com/vektah/gqlparser/v2/ast"

	"github.com/feedline/feedline/graph/scalar"
	"github.com/feedline/feedline/internal/api/query"
	"github.com/feedline/feedline/internal/base/allowance"
	"github.com/feedline/feedline/internal/social"
)

// execute runs a query or a mutation. ctx must have a deadline.
func (r *Runner) execute(ctx context.Context, c *Call, op *query.Operation) *graphql.Response {
	defer op.Release()
	caller, authErr := c.Caller, c.authErr
	if op.Type == ast.Mutation {
		// A write goes on even if its client disconnects.
		deadline, _ := ctx.Deadline()
		var cancel context.CancelFunc
		ctx, cancel = context.WithDeadline(context.WithoutCancel(ctx), deadline)
		defer cancel()
		ctx = scalar.WithRequest(ctx, op.Sent)
		if len(op.RootFields) > 0 && !slices.ContainsFunc(op.RootFields, readsToken) {
			caller, authErr = social.Caller{}, nil
		}
	}
	if authErr != nil {
		op.RootResolverMiddleware = refuseBadToken(authErr, op.RootResolverMiddleware)
	}
	if caller.Suspended {
		op.ResolverMiddleware = refuseSuspended(caller, op.ResolverMiddleware)
	}
	loaded := r.Limits.NewLoaded(false)
	loaded.Start()
	defer loaded.Release()
	m := c.endpoint.newMeter(allowance.With(social.WithCaller(ctx, caller), loaded), op, &c.reply)
	defer m.stop(nil)
	op.ResolverMiddleware = m.resolveField
	next, ctx := c.endpoint.executor.DispatchOperation(m.ctx, op.OperationContext)
	response := next(ctx)
	switch {
	case response == nil:
		return refusal(context.Cause(ctx))
	case authErr != nil && len(op.RootFields) == 0:
		response.Errors = presentAll(authErr)
	}
	return m.finish(response)
}
