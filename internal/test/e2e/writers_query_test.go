package e2e

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"

	"github.com/vektah/gqlparser/v2/ast"
)

// randomQuery makes one valid query from the schema.
type randomQuery struct {
	*rand.Rand
	schema *ast.Schema
	ids    []string // for arguments

	fieldsVary bool // whether directives take variables, which keeps plans from being used again

	room      int // for more fields
	declared  []string
	values    vars
	fragments []randomFragment
	aliases   map[string]string
}

type randomFragment struct{ on, text string }

func drawQuery(random *rand.Rand, schema *ast.Schema, ids []string) (string, vars) {
	q := &randomQuery{Rand: random, schema: schema, ids: ids, values: vars{}, aliases: map[string]string{}}
	q.fieldsVary = q.oneIn(2)
	text := q.selection(schema.Query, 6)
	if len(q.declared) > 0 {
		text = "(" + strings.Join(q.declared, ", ") + ") " + text
	}
	for i, f := range q.fragments {
		text += fmt.Sprintf("\nfragment F%d on %s %s", i, f.on, f.text)
	}
	return "query Random" + text, q.values
}

func (q *randomQuery) oneIn(n int) bool { return q.IntN(n) == 0 }

func choose[T any](q *randomQuery, among ...T) T { return among[q.IntN(len(among))] }

func (q *randomQuery) selection(parent *ast.Definition, depth int) string {
	var parts []string
	for range 2 + q.IntN(3) {
		if parent != q.schema.Query && q.room > 0 && q.oneIn(4) {
			parts = append(parts, q.fragment(parent, depth))
		} else {
			parts = append(parts, q.field(parent, depth))
		}
	}
	return "{ " + strings.Join(parts, " ") + " }"
}

// fragment is on one of the parent's possible types, or on an interface of that.
func (q *randomQuery) fragment(parent *ast.Definition, depth int) string {
	q.room--
	object := choose(q, q.schema.PossibleTypes[parent.Name]...)
	on := q.schema.Types[choose(q, append([]string{object.Name}, object.Interfaces...)...)]
	switch known := slices.IndexFunc(q.fragments, func(f randomFragment) bool { return f.on == on.Name }); {
	case known >= 0 && len(q.fragments[known].text) < 100 && q.oneIn(2):
		return fmt.Sprint("...F", known, q.directive())
	case q.oneIn(2):
		text := q.selection(on, depth)
		q.fragments = append(q.fragments, randomFragment{on.Name, text})
		return fmt.Sprint("...F", len(q.fragments)-1, q.directive())
	case q.oneIn(4):
		return "..." + q.directive() + " " + q.selection(parent, depth)
	}
	return "... on " + on.Name + q.directive() + " " + q.selection(on, depth)
}

func (q *randomQuery) field(parent *ast.Definition, depth int) string {
	q.room--
	// A connection is of little use without its nodes, nor an edge without its node.
	isNode := parent.Fields.ForName("id") != nil
	wantsLeaf := parent != q.schema.Query && (depth == 0 || q.room <= 0 || (isNode && q.oneIn(2)) || q.oneIn(5))
	fields := slices.DeleteFunc(slices.Clone(parent.Fields), func(f *ast.FieldDefinition) bool {
		return strings.HasPrefix(f.Name, "__") || f.Name == "rankedFeed" || f.Name == "explainRanking" // Their cursors and ages are new each time.
	})
	isWanted := func(f *ast.FieldDefinition) bool { return q.schema.Types[f.Type.Name()].IsLeafType() == wantsLeaf }
	if wantsLeaf || slices.ContainsFunc(fields, isWanted) {
		fields = slices.DeleteFunc(fields, func(f *ast.FieldDefinition) bool { return !isWanted(f) })
	}
	if len(fields) == 0 || q.oneIn(10) {
		return "__typename"
	}
	f := choose(q, fields...)
	if parent == q.schema.Query { // Many of the other lists are empty.
		f, q.room = choose(q, f, f, f, fields.ForName("feed"), fields.ForName("posts")), 40
	}
	text := f.Name + q.arguments(f)
	// Only fields with the same arguments and type may share a key, and those are merged.
	if text != f.Name || f.Name == "externalId" || parent.Name == "Deleted" || q.oneIn(5) {
		key := text + f.Type.String()
		if q.aliases[key] == "" {
			q.aliases[key] = fmt.Sprint(f.Name, len(q.aliases))
		}
		text = q.aliases[key] + ": " + text
	}
	text += q.directive()
	if of := q.schema.Types[f.Type.Name()]; !of.IsLeafType() {
		text += " " + q.selection(of, depth-1)
	}
	return text
}

// arguments are now and then out of range, so that fields fail at every depth.
func (q *randomQuery) arguments(f *ast.FieldDefinition) string {
	var given []string
	for _, a := range f.Arguments {
		var value any
		switch of := q.schema.Types[a.Type.Name()]; {
		case a.Name == "first" || a.Name == "length":
			if value = 2 + q.IntN(3); q.oneIn(20) {
				value = -1
			}
		case a.Name == "id":
			value = choose(q, slices.DeleteFunc(slices.Clone(q.ids), func(id string) bool {
				return f.Name != "node" && !strings.HasPrefix(id, f.Name)
			})...)
		case a.Name == "references":
			value = []vars{{"id": choose(q, q.ids...)}, {"topic": "topic"}, {"user": "nobody"}}
		case a.Name == "text":
			value = choose(q, "t", "o", "user", "club")
		case a.Name == "reaction" && q.oneIn(3):
			value = choose(q, "like", "love")
		case a.Name == "after" && q.oneIn(40):
			value = "not a cursor"
		case of.Name == "Boolean" && q.oneIn(3):
			value = q.oneIn(2)
		case of.Kind == ast.Enum && q.oneIn(3):
			given = append(given, a.Name+": "+choose(q, of.EnumValues...).Name)
		}
		if value != nil {
			given = append(given, a.Name+": "+q.value(a.Type.String(), value))
		}
	}
	if len(given) == 0 {
		return ""
	}
	return "(" + strings.Join(given, ", ") + ")"
}

func (q *randomQuery) directive() string {
	if !q.oneIn(8) {
		return ""
	}
	condition := fmt.Sprint(q.oneIn(2))
	if q.fieldsVary {
		condition = q.value("Boolean!", q.oneIn(2))
	}
	return " @" + choose(q, "skip", "include") + "(if: " + condition + ")"
}

// value writes a literal, or declares a variable.
func (q *randomQuery) value(typ string, value any) string {
	if _, isList := value.([]vars); !isList && q.oneIn(2) {
		literal, _ := json.Marshal(value)
		return string(literal)
	}
	name := fmt.Sprint("v", len(q.values))
	q.declared, q.values[name] = append(q.declared, "$"+name+": "+typ), value
	return "$" + name
}
