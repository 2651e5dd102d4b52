package query

import (
	"github.com/vektah/gqlparser/v2/ast"
	"github.com/vektah/gqlparser/v2/validator"
	"github.com/vektah/gqlparser/v2/validator/rules"
)

const maxValidationErrors = 20

// validate applies the specification's rules to a document that has passed checkShape. The rule that fields with
// the same name can be merged compares them in pairs, so it runs last, and only if the pairs are few.
func validate(schema *ast.Schema, doc *ast.QueryDocument) error {
	linear := rules.NewDefaultRules()
	linear.RemoveRule(rules.OverlappingFieldsCanBeMergedRule.Name)
	errs := validator.ValidateWithRules(schema, doc, linear)
	if len(errs) == 0 {
		pairs := 0
		for _, operation := range doc.Operations {
			pairs += overlaps(operation.SelectionSet)
		}
		if pairs > maxOverlaps {
			return tooComplex("the query repeats fields or fragments too often in one place")
		}
		errs = validator.ValidateWithRules(schema, doc, rules.NewRules(rules.OverlappingFieldsCanBeMergedRule))
	}
	if len(errs) > 0 {
		return withCode(CodeValidationFailed, errs[:min(len(errs), maxValidationErrors)]...)
	}
	return nil
}

// overlaps counts the pairs that the rule about merging compares: fields with the same key in the reply, and
// fragment spreads that select on the same object.
func overlaps(set ast.SelectionSet) int {
	type place struct {
		fields   int
		children ast.SelectionSet
	}
	places := map[string]place{}
	pairs, spreads := 0, 0
	var collect func(set ast.SelectionSet, rounds int)
	collect = func(set ast.SelectionSet, rounds int) {
		for _, selection := range set {
			switch selection := selection.(type) {
			case *ast.Field:
				p := places[selection.Alias]
				pairs += p.fields * rounds * max(1, argumentNodes(selection.Arguments))
				places[selection.Alias] = place{p.fields + 1, append(p.children, selection.SelectionSet...)}
			case *ast.InlineFragment:
				collect(selection.SelectionSet, rounds+1) // The rule compares the fields of each inline fragment once more.
			case *ast.FragmentSpread:
				pairs += spreads
				spreads++
				collect(selection.Definition.SelectionSet, rounds)
			}
		}
	}
	collect(set, 1)
	for _, p := range places {
		if len(p.children) > 0 {
			pairs += overlaps(p.children)
		}
	}
	return pairs
}
