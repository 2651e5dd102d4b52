package e2e

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/tidwall/gjson"

	"github.com/feedline/feedline/internal/test/apptest"
)

// These are the places where gqlgen or its parser departs from the GraphQL specification.
func TestHTTPFollowsTheSpecification(t *testing.T) {
	t.Parallel()
	ada := apptest.Start(t, "--no-workers").User("ada")

	t.Run("a type has only the fields of its kind", func(t *testing.T) {
		const parts = `fragment Parts on __Type { fields { name } interfaces { name } possibleTypes { name } enumValues { name } inputFields { name } isOneOf }`
		notNull := func(object gjson.Result) (names []string) {
			for name, value := range object.Map() {
				if value.Type != gjson.Null {
					names = append(names, name)
				}
			}
			return names
		}
		listed := ada.Must(`{ __schema { types { name ...Parts } } }` + parts)
		for name, want := range map[string][]string{
			"ID":         nil,
			"PageInfo":   {"fields", "interfaces"},
			"Node":       {"fields", "interfaces", "possibleTypes"},
			"PostKind":   {"enumValues"},
			"FeedCursor": {"inputFields", "isOneOf"},
		} {
			assert.ElementsMatch(t, want, notNull(ada.Must(`{ __type(name: "`+name+`") { ...Parts } }`+parts).Get("__type")), name)
			assert.ElementsMatch(t, append(want, "name"), notNull(listed.Get(`__schema.types.#(name=="`+name+`")`)), name)
		}
		wrapped := ada.Must(`{ __type(name: "Node") { fields { type { ...Parts } } } }` + parts)
		assert.Empty(t, notNull(wrapped.Get("__type.fields.0.type")))
	})

	t.Run("block strings lose their common indent", func(t *testing.T) {
		for written, want := range map[string]string{
			"first\n    second\n      third\n    ": "first\nsecond\n  third",
			"  first\r\n\t\t\tsecond":              "  first\nsecond",
			"é\n\n  second\n \n  \\\"\"\"":         "é\n\nsecond\n\n\"\"\"",
			"\n  first\n    second\n  ":            "first\n  second",
			" \t\r  first\n    second":             "first\n  second",
			"one line":                             "one line",
		} {
			const before, after = "\uFEFF# 😀\r\n", ` { updateProfile(input: {name: "é\u00e9\uD83D\uDE00\"", bio: `
			block := `"""` + written + `"""`
			for _, query := range []string{
				before + `mutation` + after + block + `}) { user { bio } } }`,
				before + `mutation($bio: String = ` + block + `)` + after + `$bio}) { user { bio } } }`,
			} {
				assert.Equal(t, want, ada.Must(query).Get("updateProfile.user.bio").String(), query)
			}
		}
	})
}
