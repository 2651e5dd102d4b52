package query

import (
	"github.com/vektah/gqlparser/v2/ast"
	"github.com/vektah/gqlparser/v2/gqlerror"
)

// shape is the size that a selection set would have with its fragments written out.
type shape struct {
	depth, selections, aliases int
	nodes                      int // selections, directives and values
}

// add adds the size of another selection at the same level. Each count stops just past its limit, so that
// fragments which double it again and again cannot make it overflow.
func (s *shape) add(other shape) {
	s.depth = max(s.depth, other.depth)
	s.selections = min(s.selections+other.selections, MaxSelections+1)
	s.aliases = min(s.aliases+other.aliases, MaxAliases+1)
	s.nodes = min(s.nodes+other.nodes, maxVisits+1)
}

// checkShape refuses a document that is too deep or too large once its fragments are expanded. It runs before
// validation, so the document may be invalid. It measures each fragment only once.
func checkShape(doc *ast.QueryDocument) error {
	m := &measurer{byName: map[string]*ast.FragmentDefinition{}, measured: map[*ast.FragmentDefinition]*shape{}}
	for _, fragment := range doc.Fragments {
		if m.byName[fragment.Name] == nil {
			m.byName[fragment.Name] = fragment
		}
	}
	var whole shape
	aliases := 0
	for _, operation := range doc.Operations {
		s := m.selectionSet(operation.SelectionSet)
		aliases = max(aliases, s.aliases)
		whole.add(s)
	}
	for _, fragment := range doc.Fragments {
		whole.add(shape{nodes: m.fragment(fragment).nodes}) // The validator also walks each fragment by itself.
	}
	switch {
	case m.cycle != nil:
		return withCode(CodeValidationFailed, gqlerror.ErrorPosf(m.cycle.Position, "Cannot spread fragment %q within itself.", m.cycle.Name))
	case whole.depth > MaxDepth:
		return tooComplex("the query is %d fields deep; the most allowed is %d", whole.depth, MaxDepth)
	case whole.selections > MaxSelections:
		return tooComplex("the query has more than %d selections once its fragments are expanded", MaxSelections)
	case aliases > MaxAliases:
		return tooComplex("the operation has more than %d aliases; split it", MaxAliases)
	case whole.nodes > maxVisits:
		return tooComplex("the query is too large once its fragments are expanded")
	}
	return nil
}

type measurer struct {
	byName   map[string]*ast.FragmentDefinition
	measured map[*ast.FragmentDefinition]*shape // nil while it is being measured
	cycle    *ast.FragmentDefinition
}

func (m *measurer) selectionSet(set ast.SelectionSet) shape {
	var total shape
	for _, selection := range set {
		var s shape
		switch selection := selection.(type) {
		case *ast.Field:
			s = m.selectionSet(selection.SelectionSet)
			s.depth++
			s.nodes += argumentNodes(selection.Arguments) + directiveNodes(selection.Directives)
			if selection.Alias != selection.Name {
				s.aliases++
			}
		case *ast.InlineFragment:
			s = m.selectionSet(selection.SelectionSet)
			s.nodes += directiveNodes(selection.Directives)
		case *ast.FragmentSpread:
			if fragment := m.byName[selection.Name]; fragment != nil {
				s = m.fragment(fragment)
			}
			s.nodes += directiveNodes(selection.Directives)
		}
		s.selections++
		s.nodes++
		total.add(s)
	}
	return total
}

func (m *measurer) fragment(fragment *ast.FragmentDefinition) shape {
	known, seen := m.measured[fragment]
	if known != nil {
		return *known
	}
	if seen {
		m.cycle = fragment
		return shape{}
	}
	m.measured[fragment] = nil
	s := m.selectionSet(fragment.SelectionSet)
	s.nodes += directiveNodes(fragment.Directives)
	m.measured[fragment] = &s
	return s
}

func directiveNodes(directives ast.DirectiveList) int {
	n := len(directives)
	for _, directive := range directives {
		n += argumentNodes(directive.Arguments)
	}
	return n
}

func argumentNodes(arguments ast.ArgumentList) int {
	n := 0
	for _, argument := range arguments {
		n += valueNodes(argument.Value)
	}
	return n
}

func valueNodes(value *ast.Value) int {
	n := 1
	for _, child := range value.Children {
		n += valueNodes(child.Value)
	}
	return n
}
