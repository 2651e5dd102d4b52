package e2e

import (
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"github.com/vektah/gqlparser/v2"
	"github.com/vektah/gqlparser/v2/ast"
)

// leakPaths derives from the schema the ways to a post or a user.
type leakPaths struct {
	t *testing.T
	*ast.Schema
	selections map[string]string // of the types of root fields
}

func newLeakPaths(t *testing.T) leakPaths {
	schema, err := gqlparser.LoadSchema(&ast.Source{Input: upgradeRead(t, "../../../schema.graphqls")})
	require.NoError(t, err)
	return leakPaths{t, schema, map[string]string{}}
}

// leadsToPeople reports whether a post or a user can be reached from a type.
func (p leakPaths) leadsToPeople(name string, seen map[string]bool) bool {
	if seen[name] {
		return false
	}
	seen[name] = true
	return name == "User" || name == "Post" || slices.ContainsFunc(p.PossibleTypes[name], func(object *ast.Definition) bool {
		return object.Name == "User" || slices.ContainsFunc(object.Fields, func(f *ast.FieldDefinition) bool { return p.leadsToPeople(f.Type.Name(), seen) })
	})
}

// rootFields returns those of a root type's fields that can lead to a post or a user.
func (p leakPaths) rootFields(root *ast.Definition) ast.FieldList {
	return slices.DeleteFunc(slices.Clone(root.Fields), func(f *ast.FieldDefinition) bool { return !p.leadsToPeople(f.Type.Name(), map[string]bool{}) })
}

// rootSelection is selection through one node, for the type of a root field.
func (p leakPaths) rootSelection(name string) string {
	if p.selections[name] == "" {
		p.selections[name] = p.selection(name, 1)
	}
	return p.selections[name]
}

// selection selects every field of a type that can hold text or lead to an object, through so many
// nodes. Of the nodes beyond those it selects the id, which is as secret as the rest.
func (p leakPaths) selection(name string, nodes int) string {
	objects := p.PossibleTypes[name]
	if isNode := slices.Contains(p.Implements[objects[0].Name], p.Types["Node"]); isNode && nodes == 0 {
		return "{ id }"
	} else if isNode {
		nodes--
	}
	var out strings.Builder
	typeOf := map[string]string{}
	for _, object := range objects {
		out.WriteString("... on " + object.Name + " { __typename ")
		for _, field := range object.Fields {
			inner := ""
			if p.leadsToPeople(field.Type.Name(), map[string]bool{}) {
				// Ids are enough for a connection's nodes, which its edges have in full, and for a notice, which
				// only a service reads. A query for events would otherwise be too large.
				idsOnly := field.Name == "nodes" || object.Name == "Notice"
				inner = p.selection(field.Type.Name(), map[bool]int{false: nodes}[idsOnly])
			} else if !slices.Contains([]string{"ID", "String", "JSON", "NotificationKind"}, field.Type.Name()) {
				continue
			}
			// Fields of one name and different types cannot be merged.
			if other, ok := typeOf[field.Name]; ok && other != field.Type.String() {
				out.WriteString(object.Name + "_" + field.Name + ": ")
			} else {
				typeOf[field.Name] = field.Type.String()
			}
			out.WriteString(field.Name + p.arguments(object, field) + inner + " ")
		}
		out.WriteString("} ")
	}
	return "{ " + out.String() + "}"
}

// arguments returns those that make a field show the most. It fails for one that it cannot call.
func (p leakPaths) arguments(object *ast.Definition, field *ast.FieldDefinition) string {
	var given []string
	for _, argument := range field.Arguments {
		require.False(p.t, argument.Type.NonNull && argument.DefaultValue == nil, "%s.%s needs a case in the leak test", object.Name, field.Name)
		switch {
		case argument.Name == "first":
			given = append(given, "first: 50")
		case argument.Name == "kind" && argument.Type.Name() == "FollowableKind":
			given = append(given, "kind: $kind")
		case strings.HasPrefix(argument.Name, "include"):
			given = append(given, argument.Name+": true")
		}
	}
	if len(given) == 0 {
		return ""
	}
	return "(" + strings.Join(given, ", ") + ")"
}
