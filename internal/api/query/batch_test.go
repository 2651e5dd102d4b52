package query

import (
	"strings"
	"testing"

	"github.com/99designs/gqlgen/graphql/executor"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/vektah/gqlparser/v2"
	"github.com/vektah/gqlparser/v2/ast"
)

func TestABatchOfChangesInVariables(t *testing.T) {
	t.Parallel()
	schema := gqlparser.MustLoadSchema(&ast.Source{Input: `
		type Query { unused: Int }
		type Mutation { sync(changes: [Change!]!): [ChangeResult!]! }
		input Change { content: String! }
		type ChangeResult { changed: Boolean! }`})
	p := NewPreparer(executor.New(fixedSchema{schema: schema}))
	const text = `mutation($changes: [Change!]!) { sync(changes: $changes) { changed } }`
	batch := func(n int, last string) string {
		return `{"changes": [` + strings.Repeat(`{"content": "text"},`, n-1) + last + `]}`
	}

	for _, n := range []int{3, 1000} {
		op, err := prepare(t, p, text, batch(n, `{"content": "text"}`))
		require.NoError(t, err)
		assert.EqualValues(t, 2*n, op.Cost)
	}
	_, err := prepare(t, p, text, batch(700, `{"content": 7}`))
	assert.ErrorContains(t, err, "$changes[699].content must be a string")
}
