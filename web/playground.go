package web

import (
	"embed"
	"encoding/json"
	"io/fs"
	"net/http"
	"net/http/httptest"
	"strings"

	gqlgen "github.com/99designs/gqlgen/graphql/playground"
)

//go:embed playground/examples/*.graphql
var examples embed.FS

//go:embed playground/fallback.js
var fallbackScript string

// Playground gives GraphiQL, to mount at "/playground" and "/playground/". demo is nil where the
// demo community is not loaded. Without a bundle it is gqlgen's page, which needs the internet.
func Playground(demo *Demo) http.Handler { return playground(dist, demo) }

func playground(files fs.FS, demo *Demo) http.Handler {
	c := config{Demo: demo, Tabs: exampleTabs(demo)}
	var shell http.Handler
	if index, err := fs.ReadFile(files, "dist/playground/index.html"); err == nil {
		shell = page(string(index), c, bundlePolicy)
	} else {
		shell = page(fallbackPage(), c, fallbackPolicy)
	}
	mux := http.NewServeMux()
	mux.Handle("GET /playground", shell)
	mux.Handle("GET /playground/{$}", shell)
	mux.Handle("GET /playground/assets/{name}", assets(files, "dist/playground/assets"))
	return mux
}

// tab is an entry of GraphiQL's defaultTabs.
type tab struct {
	Query     string `json:"query"`
	Variables string `json:"variables,omitempty"`
}

// exampleTabs gives a tab for each example, in the order of their file names.
func exampleTabs(demo *Demo) []tab {
	var tabs []tab
	for _, name := range must(fs.Glob(examples, "playground/examples/*")) {
		t := tab{Query: string(must(examples.ReadFile(name)))}
		if demo != nil && strings.HasSuffix(name, "sign-in.graphql") {
			t.Variables = string(must(json.MarshalIndent(demo, "", "  "))) //nolint:gosec // The demo's password is meant to be known.
		}
		tabs = append(tabs, t)
	}
	return tabs
}

// fallbackPage is gqlgen's page with our GraphiQL props spliced in, since it has no option for tabs.
func fallbackPage() string {
	rendered := httptest.NewRecorder()
	gqlgen.Handler("Feedline playground", "/graphql")(rendered, nil)
	return strings.NewReplacer(
		"</head>", "<script>"+fallbackScript+"</script></head>",
		"fetcher: fetcher,", "...feedlineProps(url, subscriptionUrl),",
	).Replace(rendered.Body.String())
}
