package subgraph

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/vektah/gqlparser/v2"
	"github.com/vektah/gqlparser/v2/ast"
	"github.com/vektah/gqlparser/v2/formatter"
	"github.com/vektah/gqlparser/v2/parser"

	"github.com/feedline/feedline/graph/generated"
	"github.com/feedline/feedline/graph/writer"
	"github.com/feedline/feedline/internal/base/collect"
)

// Prefix is what the subgraph's names begin with, such as Feed. The empty prefix means that there is no subgraph.
type Prefix string

var validPrefix = regexp.MustCompile(`^([A-Z][A-Za-z0-9]{0,39})?$`)

// Check returns an error unless the prefix is empty or can begin a type's name.
func (p Prefix) Check() error {
	if !validPrefix.MatchString(string(p)) {
		return fmt.Errorf("FEEDLINE_SUBGRAPH_PREFIX is %q, and must be up to 40 letters and digits that begin with a capital, such as Feed", p)
	}
	return nil
}

// typeName returns a type's name in the subgraph. GraphQL's own scalars keep theirs.
func (p Prefix) typeName(name string) string {
	if generated.FederatedSchema().Types[name].BuiltIn {
		return name
	}
	return writer.TypeName(string(p), name)
}

// rootField returns a root field's name in the subgraph, such as feedViewer.
func (p Prefix) rootField(name string) string {
	return strings.ToLower(string(p[:1])) + string(p[1:]) + strings.ToUpper(name[:1]) + name[1:]
}

func isRootType(name string) bool {
	schema := generated.FederatedSchema()
	return slices.Contains([]*ast.Definition{schema.Query, schema.Mutation, schema.Subscription}, schema.Types[name])
}

// entityTypes returns the names of the entities in the subgraph.
func (p Prefix) entityTypes() []string {
	return collect.Map(generated.FederatedSchema().Types["_Entity"].Types, p.typeName)
}

const linkSDL = `extend schema @link(url: "https://specs.apollo.dev/federation/v2.0", import: ["@key"])` + "\n\n"

// SDL returns the subgraph's schema, as composition and registries take it.
func (p Prefix) SDL() (string, error) {
	document, err := parser.ParseSchema(generated.Source())
	if err != nil {
		return "", err
	}
	for _, t := range document.Definitions {
		for _, field := range t.Fields {
			renameType(field.Type, p.typeName)
			for _, argument := range field.Arguments {
				renameType(argument.Type, p.typeName)
			}
			if isRootType(t.Name) {
				field.Name = p.rootField(field.Name)
			}
		}
		t.Directives = append(t.Directives, generated.FederatedSchema().Types[t.Name].Directives.ForNames("key")...)
		t.Name, t.Interfaces, t.Types = p.typeName(t.Name), collect.Map(t.Interfaces, p.typeName), collect.Map(t.Types, p.typeName)
		if isRootType(t.Name) {
			t.Description = "" // The application's own root type has this name, and is the one to describe it.
		}
	}
	var sdl strings.Builder
	sdl.WriteString(linkSDL)
	formatter.NewFormatter(&sdl, formatter.WithIndent("  ")).FormatSchemaDocument(document)
	return sdl.String(), nil
}

func renameType(t *ast.Type, rename func(string) string) {
	for t.Elem != nil {
		t = t.Elem
	}
	t.NamedType = rename(t.NamedType)
}

// gatewaySDL is what the subgraph specification adds to a schema. Its verb takes the entities.
const gatewaySDL = `
	directive @link(url: String!, import: [link__Import]) repeatable on SCHEMA
	directive @key(fields: federation__FieldSet!) repeatable on OBJECT | INTERFACE
	scalar link__Import
	scalar federation__FieldSet
	scalar _Any
	union _Entity = %s
	type _Service { sdl: String }
	extend type Query {
		_entities(representations: [_Any!]!): [_Entity]!
		_service: _Service!
	}`

// load returns the schema that clients of the subgraph see.
func (p Prefix) load(sdl string) (*ast.Schema, error) {
	return gqlparser.LoadSchema(&ast.Source{Input: sdl + fmt.Sprintf(gatewaySDL, strings.Join(p.entityTypes(), " | "))})
}
