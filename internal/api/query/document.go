package query

import (
	"math"
	"slices"
	"strings"
	"sync"

	"github.com/vektah/gqlparser/v2/ast"
	"github.com/vektah/gqlparser/v2/gqlerror"
	"github.com/vektah/gqlparser/v2/parser"
	"github.com/vektah/gqlparser/v2/validator"

	"github.com/feedline/feedline/graph/writer"
)

// document is a parsed and valid query, with all that can be worked out from its text alone.
type document struct {
	tokens    int
	tree      *ast.QueryDocument
	templates []*template
}

// template is one operation of a document, before a request gives it values for its variables.
type template struct {
	definition *ast.OperationDefinition
	rootFields []*ast.Field
	neverNull  map[string]bool // the variables that are used where null is not allowed
	cost       int64
	costVaries bool      // whether the cost depends on a variable, such as a page size
	fieldsVary bool      // whether a @skip or an @include depends on a variable
	plans      sync.Pool // of *writer.Plans; the garbage collector frees them once the query is no longer used
}

func parseDocument(schema *ast.Schema, renamed Renamed, text string) (*document, error) {
	source := &ast.Source{Input: text}
	tokens, err := checkTokens(source)
	if err != nil {
		return nil, err
	}
	tree, err := parser.ParseQuery(source)
	if err != nil {
		return nil, withCode(CodeParseFailed, gqlerror.WrapIfUnwrapped(err))
	}
	if err := checkShape(tree); err != nil {
		return nil, err
	}
	if renamed == nil {
		err = validate(schema, tree)
	} else if err = validate(renamed.Shown(), tree); err == nil {
		renamed.Translate(tree)
	}
	if err != nil {
		return nil, err
	}

	doc := &document{tokens: tokens, tree: tree}
	templates := map[*ast.OperationDefinition]*template{}
	for _, definition := range tree.Operations {
		t := &template{definition: definition, rootFields: appendFields(nil, definition.SelectionSet), neverNull: map[string]bool{}}
		t.cost, t.costVaries = costOf(schema, definition, nil)
		t.plans.New = func() any { return new(writer.Plans) }
		templates[definition] = t
		doc.templates = append(doc.templates, t)
	}
	var events validator.Events
	events.OnValue(func(w *validator.Walker, v *ast.Value) {
		if v.Kind == ast.Variable && w.CurrentOperation != nil && v.ExpectedType != nil && v.ExpectedType.NonNull {
			templates[w.CurrentOperation].neverNull[v.Raw] = true
		}
	})
	events.OnDirective(func(w *validator.Walker, d *ast.Directive) {
		if condition := d.Arguments.ForName("if"); condition != nil && condition.Value.Kind == ast.Variable && w.CurrentOperation != nil {
			templates[w.CurrentOperation].fieldsVary = true
		}
	})
	runes := sync.OnceValue(func() []rune { return []rune(text) }) // positions count runes
	dedented := map[*ast.Value]bool{}                              // the walk visits a fragment once for each use
	events.OnValue(func(_ *validator.Walker, v *ast.Value) {
		if v.Kind == ast.BlockValue && !dedented[v] {
			dedented[v] = true
			dedentBlockString(v, runes())
		}
	})
	events.OnInlineFragment(func(_ *validator.Walker, f *ast.InlineFragment) { f.Directives = withoutDefer(f.Directives) })
	events.OnFragmentSpread(func(_ *validator.Walker, f *ast.FragmentSpread) { f.Directives = withoutDefer(f.Directives) })
	validator.Walk(schema, tree, &events)
	return doc, nil
}

// withoutDefer removes @defer, so that the fragment is part of the one reply, which the specification allows.
// gqlgen declares @defer in every schema, and would leave the deferred fields null.
func withoutDefer(directives ast.DirectiveList) ast.DirectiveList {
	return slices.DeleteFunc(directives, func(d *ast.Directive) bool { return d.Name == "defer" })
}

// appendFields appends the fields that set selects, directly or through fragments. It leaves out __typename, and
// any field whose key in the reply is already there.
func appendFields(fields []*ast.Field, set ast.SelectionSet) []*ast.Field {
	for _, selection := range set {
		switch selection := selection.(type) {
		case *ast.Field:
			merged := slices.ContainsFunc(fields, func(f *ast.Field) bool { return f.Alias == selection.Alias })
			if !merged && selection.Name != "__typename" {
				fields = append(fields, selection)
			}
		case *ast.InlineFragment:
			fields = appendFields(fields, selection.SelectionSet)
		case *ast.FragmentSpread:
			fields = appendFields(fields, selection.Definition.SelectionSet)
		}
	}
	return fields
}

// choose returns the operation with this name, or the only operation if the name is empty.
func (d *document) choose(name string) (*template, error) {
	if name == "" {
		if len(d.templates) != 1 {
			return nil, withCode(CodeValidationFailed,
				gqlerror.Errorf("the query has %d operations; send one, or choose one with operationName", len(d.templates)))
		}
		return d.templates[0], nil
	}
	for _, t := range d.templates {
		if t.definition.Name == name {
			return t, nil
		}
	}
	return nil, withCode(CodeValidationFailed, gqlerror.Errorf("the query has no operation named %q", name))
}

const (
	blockQuotes = `"""`
	indentation = " \t"
)

// dedentBlockString corrects the indentation of a block string that has text on its first line. gqlparser counts
// that line towards the common indent, which the specification does not, and so leaves the other lines indented.
func dedentBlockString(value *ast.Value, source []rune) {
	inside := source[value.Position.Start+len(blockQuotes):]
	first := inside[slices.IndexFunc(inside, func(r rune) bool { return !strings.ContainsRune(indentation, r) })]
	if first == '\n' || first == '\r' {
		return
	}
	lines, common := strings.Split(value.Raw, "\n"), math.MaxInt
	for _, line := range lines[1:] {
		if text := strings.TrimLeft(line, indentation); text != "" {
			common = min(common, len(line)-len(text))
		}
	}
	for i := 1; i < len(lines); i++ {
		lines[i] = lines[i][min(common, len(lines[i])):]
	}
	value.Raw = strings.Join(lines, "\n")
}
