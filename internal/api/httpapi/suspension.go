package httpapi

import (
	"context"

	"github.com/99designs/gqlgen/graphql"

	"github.com/feedline/feedline/internal/social"
)

// refuseSuspended fails each root field that a suspended caller may not use, so that a new field is
// closed to them without anyone thinking of it.
func refuseSuspended(caller social.Caller, inner graphql.FieldMiddleware) graphql.FieldMiddleware {
	return func(ctx context.Context, next graphql.Resolver) (any, error) {
		field := graphql.GetFieldContext(ctx)
		if isRoot := field.Object == "Query" || field.Object == "Mutation"; isRoot && readsToken(field.Field.Field) {
			if err := caller.CheckRootField(field.Field.Name); err != nil {
				return nil, err
			}
		}
		return inner(ctx, next)
	}
}
