package scalar

import (
	"cmp"
	"testing"

	"github.com/99designs/gqlgen/graphql"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/vektah/gqlparser/v2/ast"
	"github.com/vektah/gqlparser/v2/parser"
)

func TestJSONInsideAListIsReadAsItWasSent(t *testing.T) {
	const first, second = `{"z":1.10,"a":2}`, `{"y":12345678901234567890,"b":null}`
	change := func(metadata string) string { return `{"post": {"metadata": ` + metadata + `}}` }
	for _, c := range []struct {
		argument, variables string
		want                []string
	}{
		{`$changes`, `{"changes": [` + change(first) + `, ` + change(second) + `]}`, []string{first, second}},
		{`$changes`, `{"changes": ` + change(first) + `}`, []string{first}},
		{`[{post: {metadata: {z: 1.10, a: 2}}}, $change]`, `{"change": ` + change(second) + `}`, []string{first, second}},
	} {
		document, err := parser.ParseQuery(&ast.Source{Input: `mutation { sync(changes: ` + c.argument + `) }`})
		require.NoError(t, err)
		field := graphql.CollectedField{Field: document.Operations[0].SelectionSet[0].(*ast.Field)}
		mutation := graphql.WithFieldContext(WithRequest(t.Context(), []byte(`{"variables": `+cmp.Or(c.variables, "null")+`}`)), &graphql.FieldContext{Field: field})
		for i, want := range c.want {
			ctx := graphql.WithPathContext(mutation, graphql.NewPathWithField("changes"))
			ctx = graphql.WithPathContext(ctx, graphql.NewPathWithIndex(i))
			ctx = graphql.WithPathContext(ctx, graphql.NewPathWithField("post"))
			ctx = graphql.WithPathContext(ctx, graphql.NewPathWithField("metadata"))
			got, err := UnmarshalJSON(ctx, map[string]any{})
			require.NoError(t, err)
			assert.Equal(t, want, got)
		}
	}
}
