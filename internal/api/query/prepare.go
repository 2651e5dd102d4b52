package query

import (
	"cmp"
	"context"

	"github.com/99designs/gqlgen/graphql"
	"github.com/99designs/gqlgen/graphql/executor"
	"github.com/vektah/gqlparser/v2/ast"
	"github.com/vektah/gqlparser/v2/gqlerror"

	"github.com/feedline/feedline/graph/writer"
	"github.com/feedline/feedline/internal/social"
)

// These are the error codes that Apollo's clients know for a query that cannot run.
const (
	CodeParseFailed            social.Code = "GRAPHQL_PARSE_FAILED"
	CodeValidationFailed       social.Code = "GRAPHQL_VALIDATION_FAILED"
	CodePersistedQueryNotFound social.Code = "PERSISTED_QUERY_NOT_FOUND"
)

// Operation is a checked request that is ready for the executor. Other requests share its syntax tree, so that
// must not be changed.
type Operation struct {
	*graphql.OperationContext
	Type       ast.Operation
	RootFields []*ast.Field // one for each key of the reply except __typename; @skip is not applied
	Size       int          // the bytes of the request, with those of a query that was sent by its hash
	Sent       []byte       // the request as it was sent, if this is a mutation
	Cost       int64
	Plans      *writer.Plans

	tree     *ast.QueryDocument
	template *template
	lists    map[string]any // see takeLists
}

// Release lets a later request use the plans of an operation that has ended.
func (op *Operation) Release() {
	if !op.template.fieldsVary {
		op.template.plans.Put(op.Plans)
	}
}

type operationKey struct{}

// operationIn returns the Operation that Prepare is filling in.
func operationIn(ctx context.Context) *Operation {
	op, _ := ctx.Value(operationKey{}).(*Operation)
	return op
}

// Preparer prepares requests for one executor. It is safe for concurrent use.
type Preparer struct{ executor *executor.Executor }

// NewPreparer adds this package's extensions to exec, and the given ones too. The given ones see the full text of
// a persisted query, and a query that they rewrite is still checked.
func NewPreparer(exec *executor.Executor, extensions ...graphql.HandlerExtension) *Preparer {
	exec.Use(newPersistedQueries())
	exec.Use(introspectionBySpec{})
	for _, extension := range extensions {
		exec.Use(extension)
	}
	check := newChecker()
	exec.Use(check)
	exec.SetQueryCache(check)
	return &Preparer{exec}
}

// Prepare parses and checks a request. Its error is a *social.Error, or a gqlerror.List in which each error has a
// code.
func (p *Preparer) Prepare(ctx context.Context, r Request) (*Operation, error) {
	op := &Operation{}
	ctx = graphql.StartOperationTrace(context.WithValue(ctx, operationKey{}, op))
	var errs gqlerror.List
	op.OperationContext, errs = p.executor.CreateOperationContext(ctx, &graphql.RawParams{
		Query: r.Query, OperationName: r.OperationName, Variables: r.Variables, Extensions: r.Extensions, Headers: r.Headers,
	})
	switch {
	case errs == nil:
		op.Size = len(op.RawQuery) + max(len(r.sent)-len(r.Query), 0)
		if op.Type == ast.Mutation {
			op.Sent = r.sent
		}
		return op, nil
	case errs[0].Err != nil: // An extension must return a single *gqlerror.Error, so ours wrap the real error in one.
		return nil, errs[0].Err
	}
	code, _ := errs[0].Extensions["code"].(string)
	return nil, withCode(cmp.Or(social.Code(code), CodeValidationFailed), errs...)
}

func withCode(code social.Code, errs ...*gqlerror.Error) gqlerror.List {
	for _, err := range errs {
		err.Extensions = map[string]any{"code": code}
	}
	return errs
}
