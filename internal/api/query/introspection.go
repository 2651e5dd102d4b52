package query

import (
	"context"
	"slices"

	"github.com/99designs/gqlgen/graphql"
	"github.com/99designs/gqlgen/graphql/handler/extension"
	"github.com/99designs/gqlgen/graphql/introspection"
	"github.com/vektah/gqlparser/v2/ast"
	"github.com/vektah/gqlparser/v2/gqlerror"
)

// kindsWith has, for some fields of __Type, the kinds of type that have that field. For other kinds it is null.
var kindsWith = map[string][]ast.DefinitionKind{
	"fields":        {ast.Object, ast.Interface},
	"interfaces":    {ast.Object, ast.Interface},
	"possibleTypes": {ast.Interface, ast.Union},
	"enumValues":    {ast.Enum},
	"inputFields":   {ast.InputObject},
	"isOneOf":       {ast.InputObject},
}

// introspectionBySpec wraps gqlgen's extension, to return null where the specification asks for it and gqlgen
// returns an empty list or false. It is not a field interceptor, because that would slow every field of every
// query.
type introspectionBySpec struct{ extension.Introspection }

func (i introspectionBySpec) MutateOperationContext(ctx context.Context, op *graphql.OperationContext) *gqlerror.Error {
	introspects := func(root *ast.Field) bool { return root.Name == "__schema" || root.Name == "__type" }
	if slices.ContainsFunc(operationIn(ctx).RootFields, introspects) {
		inner := op.ResolverMiddleware
		op.ResolverMiddleware = func(ctx context.Context, next graphql.Resolver) (any, error) {
			if isForAnotherKind(graphql.GetFieldContext(ctx)) {
				return graphql.Null, nil
			}
			return inner(ctx, next)
		}
	}
	return i.Introspection.MutateOperationContext(ctx, op)
}

func isForAnotherKind(field *graphql.FieldContext) bool {
	t, isType := field.Parent.Result.(*introspection.Type)
	kinds := kindsWith[field.Field.Name]
	return isType && kinds != nil && !slices.Contains(kinds, ast.DefinitionKind(t.Kind()))
}
