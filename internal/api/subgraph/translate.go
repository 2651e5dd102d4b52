package subgraph

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/99designs/gqlgen/graphql"
	"github.com/vektah/gqlparser/v2/ast"
	"github.com/vektah/gqlparser/v2/validator"

	"github.com/feedline/feedline/internal/social"
)

// MaxRepresentations bounds one _entities field, and with it the errors that its reply can have.
const MaxRepresentations = 5_000

// Translate takes the prefix off a document that is valid for Shown, and binds it to Schema.
func (s *Subgraph) Translate(document *ast.QueryDocument) {
	for _, operation := range document.Operations {
		for _, variable := range operation.VariableDefinitions {
			renameType(variable.Type, s.plainType)
		}
		s.translateSelections(operation.SelectionSet)
	}
	for _, fragment := range document.Fragments {
		fragment.TypeCondition = s.plainType(fragment.TypeCondition)
		s.translateSelections(fragment.SelectionSet)
	}
	validator.Walk(s.Schema(), document, &validator.Events{})
}

func (s *Subgraph) translateSelections(set ast.SelectionSet) {
	for _, selection := range set {
		switch selection := selection.(type) {
		case *ast.Field:
			if plain, renamed := s.plainRootFields[selection.Name]; renamed && isRootType(selection.ObjectDefinition.Name) {
				selection.Name = plain
			}
			s.translateSelections(selection.SelectionSet)
		case *ast.InlineFragment:
			selection.TypeCondition = s.plainType(selection.TypeCondition)
			s.translateSelections(selection.SelectionSet)
		}
	}
}

func (s *Subgraph) plainType(name string) string { return cmp.Or(s.plainTypes[name], name) }

// translateRepresentations replaces each representation by its type without the prefix, and its keys. One that
// is malformed gets an error here, because gqlgen would fail all of its type for it.
func (s *Subgraph) translateRepresentations(ctx context.Context, all []map[string]any) error {
	if len(all) > MaxRepresentations {
		return social.Errorf(social.CodeTooComplex, "_entities has %d representations; the most allowed is %d", len(all), MaxRepresentations)
	}
	for i, sent := range all {
		var err error
		if all[i], err = s.translateRepresentation(sent); err != nil {
			graphql.AddError(graphql.WithPathContext(ctx, graphql.NewPathWithIndex(i)), err)
		}
		if all[i] == nil {
			all[i] = map[string]any{"__typename": "User", "id": ""} // This names nothing, and keeps the others in their places.
		}
	}
	return nil
}

// translateRepresentation returns nil if the representation is malformed, or if its keys are null.
func (s *Subgraph) translateRepresentation(sent map[string]any) (map[string]any, error) {
	name, _ := sent["__typename"].(string)
	if !slices.Contains(s.entityTypes, name) {
		return nil, social.BadInput("__typename", "a representation must be an object whose __typename is one of %s", strings.Join(s.entityTypes, ", "))
	}
	hasKey := false
	for _, key := range []string{"id", "externalId"} {
		value, isSent := sent[key]
		if _, isText := value.(string); isText {
			return map[string]any{"__typename": s.plainType(name), key: value}, nil
		} else if value != nil {
			return nil, social.BadInput(key, "the %s of a representation must be a string", key)
		}
		hasKey = hasKey || isSent
	}
	if !hasKey {
		return nil, social.BadInput("id", "a representation must have an id or an externalId")
	}
	return nil, nil
}
