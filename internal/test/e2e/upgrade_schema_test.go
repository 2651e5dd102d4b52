package e2e

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/vektah/gqlparser/v2"
	"github.com/vektah/gqlparser/v2/ast"
)

func upgradeParse(t *testing.T, sdl string) *ast.Schema {
	schema, err := gqlparser.LoadSchema(&ast.Source{Input: sdl})
	require.NoError(t, err)
	return schema
}

// upgradeBreakingChanges lists the changes after which an operation could fail, or mean something else.
func upgradeBreakingChanges(t *testing.T, oldSDL, newSDL string) (changes []string) {
	report := func(format string, args ...any) { changes = append(changes, fmt.Sprintf(format, args...)) }
	compareInputs := func(owner string, was, now ast.ArgumentDefinitionList) {
		for _, old := range was {
			switch input := now.ForName(old.Name); {
			case input == nil:
				report("%s.%s is gone", owner, old.Name)
			case !upgradeFits(old.Type, input.Type):
				report("%s.%s no longer takes every %s", owner, old.Name, old.Type)
			case old.DefaultValue != nil && input.DefaultValue.String() != old.DefaultValue.String():
				report("%s.%s has another default", owner, old.Name)
			}
		}
		for _, input := range now {
			if was.ForName(input.Name) == nil && input.Type.NonNull && input.DefaultValue == nil {
				report("%s.%s is new and required", owner, input.Name)
			}
		}
	}

	current := upgradeParse(t, newSDL)
	for name, was := range upgradeParse(t, oldSDL).Types {
		now := current.Types[name]
		if now == nil || now.Kind != was.Kind {
			report("%s is gone", name)
			continue
		}
		for _, member := range upgradeMembers(was) {
			if !slices.Contains(upgradeMembers(now), member) {
				report("%s has lost %s", name, member)
			}
		}
		if was.Kind == ast.InputObject {
			compareInputs(name, upgradeInputFields(was), upgradeInputFields(now))
			continue
		}
		for _, old := range was.Fields {
			switch field := now.Fields.ForName(old.Name); {
			case field == nil:
				report("%s.%s is gone", name, old.Name)
			case !upgradeFits(field.Type, old.Type):
				report("%s.%s no longer gives %s", name, old.Name, old.Type)
			default:
				compareInputs(name+"."+old.Name, old.Arguments, field.Arguments)
			}
		}
	}
	return changes
}

// upgradeFits reports whether every value of one type is a value of another.
func upgradeFits(value, into *ast.Type) bool {
	if value == nil || into == nil {
		return value == into
	}
	return value.NamedType == into.NamedType && (value.NonNull || !into.NonNull) && upgradeFits(value.Elem, into.Elem)
}

// upgradeMembers gives a type's interfaces, a union's types or an enum's values.
func upgradeMembers(d *ast.Definition) []string {
	members := slices.Concat(d.Interfaces, d.Types)
	for _, value := range d.EnumValues {
		members = append(members, value.Name)
	}
	return members
}

func upgradeInputFields(d *ast.Definition) (inputs ast.ArgumentDefinitionList) {
	for _, field := range d.Fields {
		inputs = append(inputs, &ast.ArgumentDefinition{Name: field.Name, Type: field.Type, DefaultValue: field.DefaultValue})
	}
	return inputs
}

func TestUpgradeKnowsBreakingChanges(t *testing.T) {
	t.Parallel()
	const schema = `
		type Query { find(id: ID!, first: Int = 20, by: Filter): [Hit!] }
		input Filter { kind: Kind, tags: [String!] }
		enum Kind { A B }
		union Hit = Blog | User
		interface Node { id: ID! }
		type Blog implements Node { id: ID! title: String! note: String }
		type User { name: String }
		scalar Spare`
	for _, c := range []struct{ old, new, want string }{
		{"note: String", "note: String! more: Int", ""},
		{"id: ID!, first", "id: ID, after: String, last: Int! = 1, first", ""},
		{"[String!]", "[String], since: Int", ""},
		{"A B", "A B C", ""},
		{"scalar Spare", "", "Spare is gone"},
		{"scalar Spare", "enum Spare { X }", "Spare is gone"},
		{"note: String", "", "Blog.note is gone"},
		{"note: String", "note: Int", "Blog.note no longer gives String"},
		{"title: String!", "title: String", "Blog.title no longer gives String!"},
		{"[Hit!]", "[Hit]", "Query.find no longer gives [Hit!]"},
		{"[Hit!]", "Hit", "Query.find no longer gives [Hit!]"},
		{", by: Filter", "", "Query.find.by is gone"},
		{"by: Filter", "by: Filter!", "Query.find.by no longer takes every Filter"},
		{"by: Filter", "by: Filter, to: ID!", "Query.find.to is new and required"},
		{"= 20", "= 10", "Query.find.first has another default"},
		{"= 20", "", "Query.find.first has another default"},
		{"kind: Kind,", "", "Filter.kind is gone"},
		{"kind: Kind,", "kind: Kind, at: Int!", "Filter.at is new and required"},
		{"A B", "A", "Kind has lost B"},
		{"Blog | User", "Blog", "Hit has lost User"},
		{"implements Node", "", "Blog has lost Node"},
	} {
		require.Contains(t, schema, c.old)
		changes := upgradeBreakingChanges(t, schema, strings.Replace(schema, c.old, c.new, 1))
		assert.Equal(t, c.want, strings.Join(changes, "; "), "%q for %q", c.new, c.old)
	}
}
