// Package web serves the example app and the playground, from the bundles that `npm run build` left
// in dist when the binary was compiled.
package web

import (
	"embed"
	"io/fs"
	"net/http"
)

// The tracked .gitkeep lets this compile where npm has not run.
//
//go:embed all:dist
var dist embed.FS

// Demo is the sign-in of the demo community's user. It is shown to every visitor.
type Demo struct {
	Handle   string `json:"handle"`
	Password string `json:"password"`
}

// App gives the example app, to mount at "/". demo is nil where the demo community is not loaded.
// When built is false the binary holds no app, and h answers 404.
func App(demo *Demo) (h http.Handler, built bool) { return app(dist, demo) }

func app(files fs.FS, demo *Demo) (http.Handler, bool) {
	index, err := fs.ReadFile(files, "dist/app/index.html")
	if err != nil {
		return http.NotFoundHandler(), false
	}
	mux := http.NewServeMux()
	mux.Handle("GET /assets/{name}", assets(files, "dist/app/assets"))
	shell := page(string(index), config{Demo: demo}, bundlePolicy)
	// The routes of app/App.tsx. Any other path is a 404, so that a mistyped endpoint is not a page.
	mux.Handle("GET /{$}", shell)
	for _, route := range []string{
		"/questions", "/posts/{id}", "/users/{id}", "/users/{id}/followers", "/users/{id}/following",
		"/topics/{id}", "/groups", "/groups/{id}", "/search", "/bookmarks", "/notifications", "/settings", "/sign-in", "/sign-up",
	} {
		mux.Handle("GET "+route, shell)
		mux.Handle("GET "+route+"/{$}", shell)
	}
	return mux, true
}
