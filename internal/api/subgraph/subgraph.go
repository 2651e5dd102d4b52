// Package subgraph shows the schema as an Apollo Federation subgraph, in which each type and each root field has a
// prefix. It renames at the edges, so that the executor, the resolvers and the limits are those of /graphql:
//
//   - A query is validated against the prefixed schema, and then has the prefix taken off. Its aliases keep the
//     keys of the reply as the client wrote them.
//   - Each __typename gets the prefix as it is written, and loses it in a representation.
package subgraph

import (
	"context"

	"github.com/99designs/gqlgen/graphql"
	"github.com/99designs/gqlgen/plugin/federation/fedruntime"
	"github.com/vektah/gqlparser/v2/ast"
	"github.com/vektah/gqlparser/v2/gqlerror"

	"github.com/feedline/feedline/graph"
	"github.com/feedline/feedline/graph/generated"
	"github.com/feedline/feedline/graph/writer"
)

// Subgraph is the executable schema of /subgraph, and an extension that its executor must have.
type Subgraph struct {
	executable
	prefix   Prefix
	services *graph.Services
	sdl      string
	shown    *ast.Schema

	entityTypes                 []string
	plainTypes, plainRootFields map[string]string // by their names in shown
}

type executable = writer.Schema

// New returns the subgraph for a prefix that is valid and not empty.
func New(prefix Prefix, services graph.Services) (_ *Subgraph, err error) {
	s := &Subgraph{prefix: prefix, services: &services, entityTypes: prefix.entityTypes()}
	s.plainTypes, s.plainRootFields = map[string]string{}, map[string]string{}
	for name, t := range s.Schema().Types {
		s.plainTypes[prefix.typeName(name)] = name
		for _, field := range t.Fields {
			if isRootType(name) {
				s.plainRootFields[prefix.rootField(field.Name)] = field.Name
			}
		}
	}
	if s.sdl, err = prefix.SDL(); err != nil {
		return nil, err
	}
	if s.shown, err = prefix.load(s.sdl); err != nil {
		return nil, err
	}
	s.executable = graph.NewSchemaShownAs(services, s.shown)
	return s, nil
}

// Schema returns the schema in which operations run, which has no prefix.
func (*Subgraph) Schema() *ast.Schema { return generated.FederatedSchema() }

// Shown returns the schema that clients see.
func (s *Subgraph) Shown() *ast.Schema { return s.shown }

// ExtensionName is part of graphql.HandlerExtension.
func (*Subgraph) ExtensionName() string { return "Subgraph" }

// Validate is part of graphql.HandlerExtension.
func (*Subgraph) Validate(graphql.ExecutableSchema) error { return nil }

// MutateOperationContext applies the prefix to the reply, and to the two fields that a gateway calls. It is not a field
// interceptor, because that would turn the writers off.
func (s *Subgraph) MutateOperationContext(_ context.Context, op *graphql.OperationContext) *gqlerror.Error {
	writer.SetTypePrefix(op, string(s.prefix))
	inner := op.ResolverMiddleware
	op.ResolverMiddleware = func(ctx context.Context, next graphql.Resolver) (any, error) {
		switch field := graphql.GetFieldContext(ctx); field.Field.Name {
		case "_service":
			return fedruntime.Service{SDL: s.sdl}, nil
		case "_entities":
			representations := field.Args["representations"].([]map[string]any)
			if err := s.translateRepresentations(ctx, representations); err != nil {
				return nil, err
			}
			ctx = s.services.WithEntityBatch(ctx, len(representations))
		}
		return inner(ctx, next)
	}
	return nil
}
