package main

import (
	"errors"
	"fmt"
	"os"
	"regexp"
	"slices"
	"strings"

	"github.com/99designs/gqlgen/codegen/config"
	"github.com/vektah/gqlparser/v2/ast"
	"github.com/vektah/gqlparser/v2/parser"
)

// entityKeys returns the schema that makes an entity of each node that has an external id.
func entityKeys(schema *ast.Source) (*ast.Source, error) {
	document, err := parser.ParseSchema(schema)
	if err != nil {
		return nil, err
	}
	var keys strings.Builder
	for _, t := range document.Definitions {
		if t.Kind == ast.Object && slices.Contains(t.Interfaces, "Node") && t.Fields.ForName("externalId") != nil {
			fmt.Fprintf(&keys, "extend type %s @key(fields: \"id\") @key(fields: \"externalId\")\n", t.Name)
		}
	}
	return &ast.Source{Name: "keys.graphqls", Input: keys.String(), BuiltIn: true}, nil
}

// MutateConfig replaces the federation plugin's binding of _Any, which gqlgen.yml may not name. With that
// binding, one representation that is not an object would fail all the others.
func (plugin) MutateConfig(cfg *config.Config) error {
	cfg.Models["_Any"] = config.TypeMapEntry{Model: []string{"github.com/feedline/feedline/graph/scalar.Representation"}}
	return nil
}

var typenameCase = regexp.MustCompile(`(case "__typename":\s+out\.Values\[i\] = graphql\.MarshalString\()("\w+")\)`)

// prefixTypenames has the executor pass each __typename through typeName. gqlgen writes it as a constant, which
// neither middleware nor a setting can change.
func prefixTypenames(executorFile string) error {
	code, err := os.ReadFile(executorFile)
	if err != nil {
		return err
	}
	if found := len(typenameCase.FindAll(code, -1)); found == 0 || found != strings.Count(string(code), `case "__typename":`) {
		return errors.New("gqlgen's code for __typename has changed; adapt typenameCase")
	}
	return os.WriteFile(executorFile, typenameCase.ReplaceAll(code, []byte("${1}ec.typeName(${2}))")), 0o600)
}
