package e2e

import (
	"context"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/99designs/gqlgen/graphql"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/feedline/feedline/internal/test/apptest"
)

// everyField is an extension that intercepts fields, so gqlgen must resolve them all.
type everyField struct{ plain atomic.Int64 }

func (*everyField) ExtensionName() string                   { return "EveryField" }
func (*everyField) Validate(graphql.ExecutableSchema) error { return nil }

func (e *everyField) InterceptField(ctx context.Context, next graphql.Resolver) (any, error) {
	if !graphql.GetFieldContext(ctx).IsResolver {
		e.plain.Add(1)
	}
	return next(ctx)
}

func otherValues(variables vars) vars {
	others := maps.Clone(variables)
	for name, value := range others {
		switch value := value.(type) {
		case bool:
			others[name] = !value
		case int:
			others[name] = value + 2
		}
	}
	return others
}

func TestWritersGiveTheSameBytesAsGqlgen(t *testing.T) {
	t.Parallel()
	scene, schema := newLeakScene(t), newLeakPaths(t).Schema
	open := scene.viewers["open"]
	ids := []string{scene.topic, scene.group, scene.pinned, scene.public, open.ID, scene.viewers["owner"].ID, scene.secrets[1].id, scene.secrets[2].id}
	// The long text takes replies past the size up to which writers append text at once.
	ids = append(ids, open.Question("\"Quoted\"\n\ttext\\ \x01 小明 \u2028"), open.Must(
		`mutation($text: String!) { publishBlog(input: {content: $text, imageUrls: ["https://example.com/1", "https://example.com/2"]}) { blog { id } } }`,
		vars{"text": strings.Repeat("long\x02", 9_000)}).Get("publishBlog.blog.id").String())
	scene.Work()
	seen := &everyField{}
	plain := scene.StartExtended(t, []graphql.HandlerExtension{seen}, "--no-workers")

	var large, partial int
	rapid.Check(t, func(t *rapid.T) {
		// rapid's own choices favour the small, and most such queries would ask for next to nothing.
		random := rand.New(rand.NewPCG(rapid.Uint64().Draw(t, "seed"), rapid.Uint64().Draw(t, "stream")))
		for _, name := range slices.Repeat(leakViewers, 3) {
			query, variables := drawQuery(random, schema, ids)
			viewer := scene.viewers[name]
			// The writers' plans may be left from a run with other variables.
			scene.viewers["follower"].Do(query, otherValues(variables))
			got, want := viewer.Do(query, variables), viewer.On(plain.Endpoint).Do(query, variables)
			require.NotContains(t, []string{"GRAPHQL_PARSE_FAILED", "GRAPHQL_VALIDATION_FAILED", "INTERNAL_SERVER_ERROR"}, want.Code(), "%s\n%s", query, want.Raw)
			require.Equal(t, want.Get("data").Raw, got.Get("data").Raw, "%s\n%v", query, variables)
			// gqlgen lists errors in the order in which its goroutines meet them.
			require.ElementsMatch(t, apptest.Strings(want.Get("errors")), apptest.Strings(got.Get("errors")), "%s\n%v", query, variables)
			if viewer.ID != "" && random.IntN(4) == 0 {
				require.Equal(t, got.Get("data").Raw, scene.Service().AsUser(name).Do(query, variables).Get("data").Raw, "a service as %s: %s\n%v", name, query, variables)
			}
			if len(got.Raw) > 64<<10 {
				large++
			}
			if got.Get("errors.0.path.#").Int() > 2 && got.Get("data").IsObject() {
				partial++
			}
		}
	})
	t.Logf("%d plain fields, %d large replies, %d with an error deep inside", seen.plain.Load(), large, partial)
	assert.Positive(t, seen.plain.Load())
	assert.Positive(t, large)
	assert.Positive(t, partial)
}
