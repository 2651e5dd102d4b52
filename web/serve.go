package web

import (
	"encoding/json"
	"io/fs"
	"net/http"
	"path"
	"strings"
	"time"
)

const (
	// bundlePolicy runs only our own scripts. Users' pictures may be anywhere, and GraphiQL styles
	// its elements inline and carries its fonts as data URLs.
	bundlePolicy = "default-src 'self'; img-src * data:; style-src 'self' 'unsafe-inline'; font-src 'self' data:; " +
		"base-uri 'none'; form-action 'self'; frame-ancestors 'none'"
	// fallbackPolicy is looser, since gqlgen's page has inline scripts and loads others from a CDN.
	fallbackPolicy = "base-uri 'none'; frame-ancestors 'none'"
)

// config is what a page learns from the server, as JSON in the element #feedline-config.
type config struct {
	Demo *Demo `json:"demo"`
	Tabs []tab `json:"tabs,omitempty"`
}

// page serves html with c added to its head.
func page(html string, c config, policy string) http.Handler {
	// Marshal escapes "<", so no value can end the element.
	element := `<script type="application/json" id="feedline-config">` + string(must(json.Marshal(c))) + "</script>"
	html = strings.Replace(html, "</head>", element+"</head>", 1)
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Cache-Control", "no-cache")
		w.Header().Set("Content-Security-Policy", policy)
		w.Header().Set("Referrer-Policy", "same-origin")
		w.Header().Set("X-Content-Type-Options", "nosniff")
		http.ServeContent(w, r, "index.html", time.Time{}, strings.NewReader(html))
	})
}

// assets serves the file of dir that the route's {name} gives. Vite puts a hash of the content in
// each name, so browsers may keep them for good.
func assets(files fs.FS, dir string) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		name := path.Join(dir, r.PathValue("name"))
		if info, err := fs.Stat(files, name); err != nil || info.IsDir() || path.Dir(name) != dir {
			http.NotFound(w, r)
			return
		}
		w.Header().Set("Cache-Control", "public, max-age=31536000, immutable")
		w.Header().Set("X-Content-Type-Options", "nosniff")
		http.ServeFileFS(w, r, files, name)
	})
}

// must is for calls whose only input is compiled into the binary or cannot be refused.
func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}
