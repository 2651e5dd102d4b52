package query

import (
	"github.com/vektah/gqlparser/v2/ast"

	"github.com/feedline/feedline/internal/social"
)

// checkPayloads refuses a mutation whose reply asks for an invalid page size, cursor or excerpt length. The
// resolvers would refuse those too, but only after the write, and a failed mutation must change nothing.
func checkPayloads(set ast.SelectionSet, variables map[string]any) error {
	for _, selection := range set {
		var inner ast.SelectionSet
		switch selection := selection.(type) {
		case *ast.Field:
			if err := checkArguments(selection, variables); err != nil {
				return err
			}
			inner = selection.SelectionSet
		case *ast.InlineFragment:
			inner = selection.SelectionSet
		case *ast.FragmentSpread:
			inner = selection.Definition.SelectionSet
		}
		if err := checkPayloads(inner, variables); err != nil {
			return err
		}
	}
	return nil
}

func checkArguments(field *ast.Field, variables map[string]any) (err error) {
	for _, argument := range field.Arguments {
		if argument.Name != "first" && argument.Name != "after" && argument.Name != "length" {
			continue
		}
		value, _ := argument.Value.Value(variables) // checkTokens has refused the numbers that fail here
		switch value := value.(type) {
		case string:
			_, err = social.ParseCursor(argument.Name, value, social.Top())
		case int64:
			if argument.Name == "length" {
				err = social.CheckExcerptLength(int(value))
			} else {
				err = social.CheckPageSize(argument.Name, int(value))
			}
		}
		if err != nil {
			return err
		}
	}
	return nil
}
