package httpapi

import (
	"context"
	"slices"

	"github.com/99designs/gqlgen/graphql"
	"github.com/vektah/gqlparser/v2/ast"
	"github.com/vektah/gqlparser/v2/gqlerror"

	"github.com/feedline/feedline/graph/scalar"
	"github.com/feedline/feedline/internal/httpapi/query"
	"github.com/feedline/feedline/internal/social"
)

const (
	maxReplyText  = 64 << 20 // bytes
	longTextBytes = 256      // the cost limit is enough to bound shorter strings
)

// execute runs a query or a mutation. ctx has a deadline.
func (s *Server) execute(ctx context.Context, c *call, op *query.Operation) *graphql.Response {
	caller, authErr := c.caller, c.authErr
	if op.Definition.Operation == ast.Mutation {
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
	operation := operationContext(c, op)
	if authErr != nil {
		operation.RootResolverMiddleware = refuseRootFields(authErr)
	}
	next, ctx := s.executor.DispatchOperation(social.WithCaller(ctx, caller), operation)
	response := next(ctx)
	switch {
	case response == nil:
		return &graphql.Response{Errors: presentAll(ctx.Err())}
	case authErr != nil && len(op.RootFields) == 0:
		response.Errors = presentAll(authErr)
	}
	return c.checkSize(response)
}

func operationContext(c *call, op *query.Operation) *graphql.OperationContext {
	return &graphql.OperationContext{
		RawQuery:               op.Text,
		Doc:                    op.Document,
		Operation:              op.Definition,
		OperationName:          op.Definition.Name,
		Variables:              op.Variables,
		RecoverFunc:            recovered,
		ResolverMiddleware:     c.resolveField,
		RootResolverMiddleware: func(ctx context.Context, next graphql.RootResolver) graphql.Marshaler { return next(ctx) },
	}
}

// readsToken is false for the fields with which a client replaces a token that has gone bad.
func readsToken(root *ast.Field) bool { return root.Name != "signIn" && root.Name != "signUp" }

func refuseRootFields(authErr error) graphql.RootFieldMiddleware {
	return func(ctx context.Context, next graphql.RootResolver) graphql.Marshaler {
		root := graphql.GetRootFieldContext(ctx).Field.Field
		if !readsToken(root) {
			return next(ctx)
		}
		graphql.AddError(ctx, gqlerror.WrapPath(ast.Path{ast.PathName(root.Alias)}, authErr))
		return graphql.Null
	}
}

// resolveField stands where gqlgen always calls a function, and must stay as cheap as an empty one.
// The cost counts values, not bytes, and ten thousand long posts would take gigabytes to write out:
// so past maxReplyText it drops long text, and checkSize then refuses the reply.
func (c *call) resolveField(ctx context.Context, next graphql.Resolver) (any, error) {
	value, err := next(ctx)
	switch text := value.(type) {
	case string:
		if len(text) > longTextBytes && c.longText.Add(int64(len(text))) > maxReplyText {
			return "", err
		}
	case []string:
		for _, item := range text {
			if len(item) > longTextBytes && c.longText.Add(int64(len(item))) > maxReplyText {
				return []string{}, err
			}
		}
	}
	return value, err
}

func (c *call) checkSize(response *graphql.Response) *graphql.Response {
	if c.longText.Load() <= maxReplyText {
		return response
	}
	err := social.Errorf(social.CodeTooComplex,
		"the reply would hold more than %d MiB of text; ask for smaller pages, or for excerpt instead of content", maxReplyText>>20)
	return &graphql.Response{Data: []byte("null"), Errors: presentAll(err)}
}
