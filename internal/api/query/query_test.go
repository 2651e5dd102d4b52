package query

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/99designs/gqlgen/graphql"
	"github.com/99designs/gqlgen/graphql/executor"
	"github.com/99designs/gqlgen/graphql/introspection"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/vektah/gqlparser/v2"
	"github.com/vektah/gqlparser/v2/ast"
	"github.com/vektah/gqlparser/v2/gqlerror"

	"github.com/feedline/feedline/internal/social"
)

// fixedSchema is enough to prepare an operation, but not to run one.
type fixedSchema struct {
	graphql.ExecutableSchema
	schema *ast.Schema
}

func (f fixedSchema) Schema() *ast.Schema { return f.schema }

func newPreparer(t testing.TB) *Preparer {
	t.Helper()
	sdl, err := os.ReadFile("../../../schema.graphqls")
	require.NoError(t, err)
	schema := gqlparser.MustLoadSchema(&ast.Source{Input: string(sdl)})
	return NewPreparer(executor.New(fixedSchema{schema: schema}))
}

func prepare(t testing.TB, p *Preparer, text, variables string) (*Operation, error) {
	t.Helper()
	request := Request{Query: text}
	if variables != "" {
		require.NoError(t, unmarshal("variables", []byte(variables), &request.Variables))
	}
	return p.Prepare(t.Context(), request)
}

func codeOf(err error) social.Code {
	if list, ok := errors.AsType[gqlerror.List](err); ok {
		return list[0].Extensions["code"].(social.Code)
	}
	return social.CodeOf(err)
}

func repeat(n int, format string) string {
	var b strings.Builder
	for i := range n {
		fmt.Fprintf(&b, format, i, i+1)
	}
	return b.String()
}

func TestCost(t *testing.T) {
	t.Parallel()
	p := newPreparer(t)
	const page = pageCost + 1
	for _, c := range []struct {
		name, query, variables string
		want                   int64
	}{
		{"objects and leaves", `{ viewer { id name } }`, ``, 3},
		{"literal size", `{ posts(first: 5) { nodes { id } } }`, ``, page + 5*2},
		{"schema's default", `{ posts { nodes { id } } }`, ``, page + 20*2},
		{"no default", `{ feed { nodes { id } } }`, ``, page + 20*2},
		{"last", `{ feed(last: 70) { nodes { id } } }`, ``, page + 70*2},
		{"pageInfo counts once", `{ posts(first: 50) { pageInfo { hasNextPage } } }`, ``, page + 2},
		{"edges and nodes", `{ posts(first: 5) { edges { node { id } } nodes { id } } }`, ``, page + 5*3 + 5*2},
		{"size through a fragment", `{ posts(first: 5) { ...F } } fragment F on PostConnection { nodes { id } }`, ``, page + 5*2},
		{"variable", `query($n: Int) { posts(first: $n) { nodes { id } } }`, `{"n": 90}`, page + 90*2},
		{"variable, cached query", `query($n: Int) { posts(first: $n) { nodes { id } } }`, `{"n": 1}`, page + 2},
		{"variable not sent", `query($n: Int) { posts(first: $n) { nodes { id } } }`, ``, page + 20*2},
		{"null", `query($n: Int) { posts(first: $n) { nodes { id } } }`, `{"n": null}`, page + 20*2},
		{"variable's default", `query($n: Int = 60) { posts(first: $n) { nodes { id } } }`, ``, page + 60*2},
		{"too large", `{ posts(first: 1000000) { nodes { id } } }`, ``, page + 100*2},
		{"negative", `{ posts(first: -1000) { nodes { id } } }`, ``, page},
		{"actors", `{ notifications(first: 2) { nodes { actors(first: 50) { id } } } }`, ``, page + 2*(1+pageCost+50*2)},
		{"list without a size", `mutation { markNotificationsRead { notifications { id } } }`, ``, 1 + 100*2},
		{"dearest type", `{ node(id: "1") { id ... on Blog { title content } ... on Post { likeCount } ... on User { name } } }`, ``, 1 + 4},
		{"nested", `{ viewer { followers(first: 10) { nodes { followers(first: 10) { nodes { id } } } } } }`, ``, 1 + page + 10*(1+page+10*2)},
	} {
		op, err := prepare(t, p, c.query, c.variables)
		require.NoError(t, err, c.name)
		assert.Equal(t, c.want, op.Cost, c.name)
	}
}

func TestRefusedQueries(t *testing.T) {
	t.Parallel()
	p := newPreparer(t)
	deep := func(depth int) string {
		return `{ __type(name: "User") {` + strings.Repeat("ofType {", depth-2) + "name" + strings.Repeat("}", depth)
	}
	aliases := func(n int) string { return "{" + repeat(n, "a%[1]d: __typename ") + "}" }
	for _, text := range []string{deep(MaxDepth), aliases(MaxAliases), introspection.Query, `{ user(handle: "\uD83D\uDE00 \uFFFD \\uD83D") { id } }`} {
		_, err := prepare(t, p, text, "")
		require.NoError(t, err, text)
	}

	doubling := repeat(200, "fragment F%[1]d on Query { ...F%[2]d ...F%[2]d } ") + "fragment F200 on Query { __typename }"
	for name, c := range map[string]struct {
		query string
		want  social.Code
	}{
		"depth":                   {deep(MaxDepth + 1), social.CodeTooComplex},
		"depth through fragments": {`{ __type(name: "") { ...F0 } }` + repeat(14, "fragment F%d on __Type { ofType { ...F%d } }") + "fragment F14 on __Type { name }", social.CodeTooComplex},
		"brackets":                {strings.Repeat("{a", 5000), social.CodeTooComplex},
		"aliases":                 {aliases(MaxAliases + 1), social.CodeTooComplex},
		"repeated fields":         {"{" + strings.Repeat("__typename ", MaxSelections+1) + "}", social.CodeTooComplex},
		"one field many times":    {"{" + strings.Repeat("viewer { id } ", 500) + "}", social.CodeTooComplex},
		"many fragments at once":  {"{" + repeat(300, "...F%[1]d ") + "}" + repeat(300, "fragment F%[1]d on Query { viewer { id } }"), social.CodeTooComplex},
		"long list in many uses":  {repeat(100, "query Q%[1]d { ...F }") + "fragment F on Query { posts(kinds: [" + strings.Repeat("BLOG ", 5000) + "]) { __typename } }", social.CodeTooComplex},
		"conflict":                {`{ user(id: "1") { id } user(id: "2") { id } }`, CodeValidationFailed},
		"doubling":                {"{ ...F0 }" + doubling, social.CodeTooComplex},
		"unused doubling":         {"{ __typename }" + doubling, social.CodeTooComplex},
		"tokens":                  {"{ posts(kinds: [" + strings.Repeat("BLOG ", MaxTokens) + "]) { __typename } }", social.CodeTooComplex},
		"long name":               {"{" + strings.Repeat("a", 1000) + "}", social.CodeTooComplex},
		"cycle":                   {"{ ...A } fragment A on Query { ...B } fragment B on Query { ...A }", CodeValidationFailed},
		"unknown fragment":        {"{ ...A }", CodeValidationFailed},
		"unknown field":           {"{ nope }", CodeValidationFailed},
		"no operation":            {"# nothing", CodeValidationFailed},
		"two operations":          {"query A { __typename } query B { __typename }", CodeValidationFailed},
		"syntax":                  {"{ viewer {", CodeParseFailed},
		"lone surrogate":          {`{ user(handle: "é\uD83D") { id } }`, social.CodeBadUserInput},
		"huge number":             {`mutation { askQuestion(input: {title: "t", metadata: {n: 1e999}}) { __typename } }`, social.CodeBadUserInput},
	} {
		_, err := prepare(t, p, c.query, "")
		require.Error(t, err, name)
		assert.Equal(t, c.want, codeOf(err), "%s: %v", name, err)
	}
}

func TestVariables(t *testing.T) {
	t.Parallel()
	p := newPreparer(t)
	const feed = `query($first: Int, $kinds: [PostKind!], $cursor: FeedCursor, $own: Boolean, $show: Boolean = true) {
		feed(first: $first, kinds: $kinds, cursor: $cursor, includeOwn: $own) @include(if: $show) { offset } }`
	const edit = `mutation($input: EditPostInput!) { editPost(input: $input) { __typename } }`

	op, err := prepare(t, p, feed, `{"first": 5.0, "kinds": "BLOG", "cursor": {"minTime": 7, "__typename": "X"}, "own": null, "unused": 1}`)
	require.NoError(t, err)
	assert.Equal(t, map[string]any{
		"first": int64(5), "kinds": []any{"BLOG"}, "cursor": map[string]any{"minTime": json.Number("7")}, "own": nil, "show": true,
	}, op.Variables)

	for _, c := range []struct{ query, variables, field string }{
		{feed, `{"first": "100"}`, "first"},
		{feed, `{"first": 1.5}`, "first"},
		{feed, `{"first": 2147483648}`, "first"},
		{feed, `{"kinds": ["blog"]}`, "kinds"},
		{feed, `{"kinds": [null]}`, "kinds"},
		{feed, `{"own": "true"}`, "own"},
		{feed, `{"show": null}`, "show"},
		{feed, `{"cursor": 7}`, "cursor"},
		{feed, `{"cursor": {"offset": 1}}`, "minTime"},
		{feed, `{"cursor": {"minTime": 1, "offset": null}}`, "offset"},
		{edit, `{}`, "input"},
		{edit, `{"input": {"id": 1.5}}`, "id"},
		{edit, `{"input": {"id": "blog_1", "title": 7}}`, "title"},
		{edit, `{"input": {"id": "blog_1", "titel": "x"}}`, "titel"},
	} {
		_, err := prepare(t, p, c.query, c.variables)
		var refusal *social.Error
		require.ErrorAs(t, err, &refusal, c.variables)
		assert.Equal(t, social.CodeBadUserInput, refusal.Code, c.variables)
		assert.Equal(t, c.field, refusal.Field, c.variables)
	}
}

// FuzzPrepare checks that any body is refused with a client's error, or gets a cost.
func FuzzPrepare(f *testing.F) {
	for _, seed := range []string{
		`{"query": "query($n: Int = 3) { feed(last: $n) { nodes { ... on Blog @defer { title } } } }", "variables": {"n": 1e2}}`,
		`{"query": "{ ...A } fragment A on Query { viewer { followees { nodes { ...B } } } } fragment B on Node { id }"}`,
		`{"query": "{ user(handle: \"\\uD83D\\uDE00 \\uDE00\") { id } }", "operationName": "\ud83d\ude00"}`,
		`{"query": "mutation($i: PublishBlogInput!) { publishBlog(input: $i) { blog { id } } }", "variables": {"i": {"title": "", "content": "", "metadata": {}}}}`,
		`{"query": "# é\r\n{ user(handle: \"\"\" a\r  b\\\"\"\"\"\"\") { id } }"}`,
		`{"extensions": {"persistedQuery": {"version": 1, "sha256Hash": "00"}}}`,
		`{"query": "\ud83d\`,
	} {
		f.Add([]byte(seed))
	}
	p := newPreparer(f)
	f.Fuzz(func(t *testing.T, body []byte) {
		request, err := Decode(body)
		if err == nil {
			var op *Operation
			if op, err = p.Prepare(t.Context(), request); err == nil {
				require.GreaterOrEqual(t, op.Cost, int64(0))
				return
			}
		}
		require.NotEqual(t, social.CodeInternal, codeOf(err), err)
	})
}
