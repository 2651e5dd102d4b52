package query

import (
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/vektah/gqlparser/v2/ast"
	"github.com/vektah/gqlparser/v2/lexer"

	"github.com/feedline/feedline/internal/social"
)

// Limits on the size of a request. They are checked in linear time and before validation, parts of
// which are quadratic.
const (
	MaxBatch      = 10
	MaxDepth      = 15
	MaxAliases    = 100   // in one operation, with its fragments expanded
	MaxSelections = 2_000 // in one document, with its fragments expanded
	MaxTokens     = 15_000

	maxNesting    = 200 // of brackets, so also of literal values
	maxNameLength = 256
)

func tooComplex(format string, args ...any) error {
	return social.Errorf(social.CodeTooComplex, format, args...)
}

// checkTokens counts the tokens of a query, and refuses the literals that gqlparser cannot hand on
// unchanged. It leaves syntax errors to the parser.
func checkTokens(source *ast.Source) (int, error) {
	var runes []rune // positions count runes
	tokens, nesting := lexer.New(source), 0
	for count := 0; count <= MaxTokens; count++ {
		token, syntaxErr := tokens.ReadToken()
		if syntaxErr != nil || token.Kind == lexer.EOF {
			return count, nil //nolint:nilerr // The parser reports it.
		}
		var rangeErr error
		switch token.Kind {
		case lexer.BraceL, lexer.BracketL:
			if nesting++; nesting > maxNesting {
				return 0, tooComplex("the query nests more than %d brackets", maxNesting)
			}
		case lexer.BraceR, lexer.BracketR:
			nesting--
		case lexer.Name:
			if len(token.Value) > maxNameLength {
				return 0, tooComplex("a name in the query is longer than %d characters", maxNameLength)
			}
		case lexer.Int:
			_, rangeErr = strconv.ParseInt(token.Value, 10, 64)
		case lexer.Float:
			_, rangeErr = strconv.ParseFloat(token.Value, 64)
		case lexer.String:
			if !strings.ContainsRune(token.Value, utf8.RuneError) {
				break
			}
			if runes == nil {
				runes = []rune(source.Input)
			}
			if hasLoneSurrogate([]byte(string(runes[token.Pos.Start:token.Pos.End]))) {
				return 0, errLoneSurrogate("query")
			}
		default:
		}
		if rangeErr != nil {
			return 0, social.BadInput("query", "the number on line %d does not fit in 64 bits; send it in a variable", token.Pos.Line)
		}
	}
	return 0, tooComplex("the query has more than %d tokens; send long values as variables", MaxTokens)
}

// shape is the size that a selection set would have with its fragments written out.
type shape struct{ depth, selections, aliases int }

// add puts other beside s. The counts stop just past their limits, so that doubling cannot overflow them.
func (s *shape) add(other shape) {
	s.depth = max(s.depth, other.depth)
	s.selections = min(s.selections+other.selections, MaxSelections+1)
	s.aliases = min(s.aliases+other.aliases, MaxAliases+1)
}

// checkShape takes a document that may be invalid: an unknown fragment or a cycle counts as empty.
func checkShape(doc *ast.QueryDocument) error {
	m := measurer{byName: map[string]*ast.FragmentDefinition{}, measured: map[*ast.FragmentDefinition]shape{}}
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
		if _, used := m.measured[fragment]; !used {
			whole.add(m.fragment(fragment))
		}
	}
	switch {
	case whole.depth > MaxDepth:
		return tooComplex("the query is %d fields deep; the most allowed is %d", whole.depth, MaxDepth)
	case whole.selections > MaxSelections:
		return tooComplex("the query has more than %d selections once its fragments are expanded", MaxSelections)
	case aliases > MaxAliases:
		return tooComplex("the operation has more than %d aliases; split it", MaxAliases)
	}
	return nil
}

type measurer struct {
	byName   map[string]*ast.FragmentDefinition
	measured map[*ast.FragmentDefinition]shape
}

func (m measurer) selectionSet(set ast.SelectionSet) shape {
	var total shape
	for _, selection := range set {
		var s shape
		switch selection := selection.(type) {
		case *ast.Field:
			s = m.selectionSet(selection.SelectionSet)
			s.depth++
			if selection.Alias != selection.Name {
				s.aliases++
			}
		case *ast.InlineFragment:
			s = m.selectionSet(selection.SelectionSet)
		case *ast.FragmentSpread:
			s = m.fragment(m.byName[selection.Name])
		}
		s.selections++
		total.add(s)
	}
	return total
}

func (m measurer) fragment(fragment *ast.FragmentDefinition) shape {
	s, done := m.measured[fragment]
	if !done && fragment != nil {
		m.measured[fragment] = shape{}
		s = m.selectionSet(fragment.SelectionSet)
		m.measured[fragment] = s
	}
	return s
}
