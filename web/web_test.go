package web

import (
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"os"
	"regexp"
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/vektah/gqlparser/v2"
	"github.com/vektah/gqlparser/v2/ast"
)

func bundle() fstest.MapFS {
	return fstest.MapFS{
		"dist/app/index.html":             {Data: []byte("<head></head>the app")},
		"dist/app/assets/a-123.js":        {Data: []byte("app()")},
		"dist/playground/index.html":      {Data: []byte("<head></head>the playground")},
		"dist/playground/assets/p-123.js": {Data: []byte("playground()")},
	}
}

func request(t *testing.T, h http.Handler, method, target string) *httptest.ResponseRecorder {
	t.Helper()
	w := httptest.NewRecorder()
	h.ServeHTTP(w, httptest.NewRequestWithContext(t.Context(), method, target, nil))
	return w
}

func configOf(t *testing.T, w *httptest.ResponseRecorder) config {
	t.Helper()
	found := regexp.MustCompile(`id="feedline-config">(.*?)</script>`).FindSubmatch(w.Body.Bytes())
	require.NotNil(t, found, "the page has no config")
	var c config
	require.NoError(t, json.Unmarshal(found[1], &c))
	return c
}

func TestAppAnswersItsRoutesOnly(t *testing.T) {
	t.Parallel()
	h, built := app(bundle(), nil)
	require.True(t, built)

	for _, target := range []string{"/", "/questions", "/posts/blog_1", "/users/user_1/followers", "/topics/topic_1", "/groups/group_1", "/search?q=a", "/questions/", "/users/user_1/"} {
		w := request(t, h, http.MethodGet, target)
		assert.Contains(t, w.Body.String(), "the app", target)
		assert.Equal(t, "text/html; charset=utf-8", w.Header().Get("Content-Type"))
		assert.Equal(t, "no-cache", w.Header().Get("Cache-Control"))
		assert.Contains(t, w.Header().Get("Content-Security-Policy"), "default-src 'self'")
	}
	for _, target := range []string{"/query", "/playground", "/assets/", "/assets/gone.js", "/assets/..%2Findex.html"} {
		w := request(t, h, http.MethodGet, target)
		assert.Equal(t, http.StatusNotFound, w.Code, target)
		assert.Empty(t, w.Header().Get("Cache-Control"), target)
	}
	assert.Equal(t, http.StatusMethodNotAllowed, request(t, h, http.MethodPost, "/").Code)
}

func TestAssetsAreCachedForGood(t *testing.T) {
	t.Parallel()
	h, _ := app(bundle(), nil)
	for want, w := range map[string]*httptest.ResponseRecorder{
		"app()":        request(t, h, http.MethodGet, "/assets/a-123.js"),
		"playground()": request(t, playground(bundle(), nil), http.MethodGet, "/playground/assets/p-123.js"),
	} {
		assert.Equal(t, want, w.Body.String())
		assert.Contains(t, w.Header().Get("Content-Type"), "javascript")
		assert.Contains(t, w.Header().Get("Cache-Control"), "immutable")
	}
}

func TestPagesKnowTheDemoOnlyWhereItIsLoaded(t *testing.T) {
	t.Parallel()
	for _, demo := range []*Demo{nil, {Handle: "demo", Password: "</script>"}} {
		h, _ := app(bundle(), demo)
		assert.Equal(t, demo, configOf(t, request(t, h, http.MethodGet, "/")).Demo)

		assert.Equal(t, demo, configOf(t, request(t, playground(bundle(), demo), http.MethodGet, "/playground/")).Demo)
	}
}

func TestWithoutABundle(t *testing.T) {
	t.Parallel()
	h, built := app(fstest.MapFS{}, nil)
	assert.False(t, built)
	assert.Equal(t, http.StatusNotFound, request(t, h, http.MethodGet, "/").Code)

	w := request(t, playground(fstest.MapFS{}, nil), http.MethodGet, "/playground")
	assert.Equal(t, exampleTabs(), configOf(t, w).Tabs)
	// These fail when a new gqlgen changes the page that fallbackPage edits.
	assert.Contains(t, w.Body.String(), `import("/playground/common/setUp.js")`)
	assert.Contains(t, w.Body.String(), "...setUp(GraphiQL.createFetcher),")

	w = request(t, playground(fstest.MapFS{}, nil), http.MethodGet, "/playground/common/setUp.js")
	assert.Contains(t, w.Body.String(), "export function setUp")
}

func TestExamplesFitTheSchema(t *testing.T) {
	t.Parallel()
	sdl, err := os.ReadFile("../schema.graphqls")
	require.NoError(t, err)
	schema, err := gqlparser.LoadSchema(&ast.Source{Input: string(sdl)})
	require.NoError(t, err)

	tabs := exampleTabs()
	require.NotEmpty(t, tabs)
	for _, tab := range tabs {
		_, errs := gqlparser.LoadQueryWithRules(schema, tab.Query, nil)
		assert.Empty(t, errs, tab.Query)
	}
}
