package httpapi

import (
	"context"
	"slices"

	"github.com/99designs/gqlgen/graphql"
	"github.com/vektah/gqlparser/v2/ast"
	"github.com/vektah/gqlparser/v2/gqlerror"

	"github.com/feedline/feedline/graph/scalar"
	"github.com/feedline/feedline/internal/api/query"
	"github.com/feedline/feedline/internal/social"
)

// execute runs a query or a mutation. ctx has a deadline.
func (s *Server) execute(ctx context.Context, c *call, op *query.Operation) *graphql.Response {
	defer op.Release()
	caller, authErr := c.caller, c.authErr
	if op.Type == ast.Mutation {
		// A client that hangs up does not cut a write short.
		deadline, _ := ctx.Deadline()
		var cancel context.CancelFunc
		ctx, cancel = context.WithDeadline(context.WithoutCancel(ctx), deadline)
		defer cancel()
		ctx = scalar.WithVariables(ctx, op.SentVariables)
		if len(op.RootFields) > 0 && !slices.ContainsFunc(op.RootFields, readsToken) {
			caller, authErr = social.Caller{}, nil
		}
	}
	if authErr != nil {
		op.RootResolverMiddleware = refuseRootFields(authErr, op.RootResolverMiddleware)
	}
	if caller.Suspended {
		op.ResolverMiddleware = refuseSuspended(caller, op.ResolverMiddleware)
	}
	m := s.newMeter(social.WithCaller(ctx, caller), op, &c.reply)
	defer m.stop(nil)
	op.ResolverMiddleware = m.resolveField
	next, ctx := s.executor.DispatchOperation(m.ctx, op.OperationContext)
	response := next(ctx)
	switch {
	case response == nil:
		return &graphql.Response{Errors: presentAll(context.Cause(ctx))}
	case authErr != nil && len(op.RootFields) == 0:
		response.Errors = presentAll(authErr)
	}
	return m.finish(response)
}

// readsToken is false for the fields with which a client replaces a token that has gone bad.
func readsToken(root *ast.Field) bool { return root.Name != "signIn" && root.Name != "signUp" }

func refuseRootFields(authErr error, inner graphql.RootFieldMiddleware) graphql.RootFieldMiddleware {
	return func(ctx context.Context, next graphql.RootResolver) graphql.Marshaler {
		root := graphql.GetRootFieldContext(ctx).Field.Field
		if !readsToken(root) {
			return inner(ctx, next)
		}
		graphql.AddError(ctx, gqlerror.WrapPath(ast.Path{ast.PathName(root.Alias)}, authErr))
		return graphql.Null
	}
}
