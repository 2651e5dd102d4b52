package cli

import (
	"context"
	"fmt"
	"net"
	"net/http"
	"strings"

	"github.com/feedline/feedline/internal/feature/transfer"
	"github.com/feedline/feedline/web"
)

// Pages is what a server offers to a person with a browser.
type Pages struct {
	url             string
	hasSubgraph     bool
	app, playground http.Handler // nil when off
	demo            *web.Demo    // nil unless anyone may sign in to the demo account
}

func (a *App) pages(ctx context.Context, s ServeSettings, addr net.Addr) (Pages, error) {
	host, port, _ := net.SplitHostPort(addr.String())
	if net.ParseIP(host).IsUnspecified() {
		host = "localhost"
	}
	pages := Pages{url: "http://" + net.JoinHostPort(host, port), hasSubgraph: s.Subgraph.Prefix != ""}
	hasDemo, err := transfer.HasDemo(ctx, a.Store)
	if hasDemo && s.allowsDemo(addr) {
		pages.demo = &web.Demo{Handle: transfer.DemoHandle, Password: transfer.DemoPassword}
	}
	if app, built := web.App(pages.demo); built && s.App == "on" {
		pages.app = app
	}
	if s.Playground == "on" {
		pages.playground = web.Playground(pages.demo)
	}
	return pages, err
}

// String is the greeting that a starting server prints.
func (s Pages) String() string {
	var b strings.Builder
	fmt.Fprintf(&b, "Feedline is ready.\n  GraphQL      %s/graphql\n", s.url)
	if s.hasSubgraph {
		fmt.Fprintf(&b, "  Subgraph     %s/subgraph\n", s.url)
	}
	if s.playground != nil {
		fmt.Fprintf(&b, "  Playground   %s/playground\n", s.url)
	}
	if s.app != nil {
		fmt.Fprintf(&b, "  Example app  %s/\n", s.url)
	}
	if s.demo != nil {
		fmt.Fprintf(&b, "  Demo sign-in handle %s, password %s (generated sample data)\n", s.demo.Handle, s.demo.Password)
	}
	return b.String()
}
