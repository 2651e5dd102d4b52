package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"slices"
	"strings"
	"syscall"

	"github.com/99designs/gqlgen/graphql"
	"golang.org/x/sync/errgroup"

	"github.com/feedline/feedline/graph"
	"github.com/feedline/feedline/internal/api/httpapi"
	"github.com/feedline/feedline/internal/api/limit"
	"github.com/feedline/feedline/internal/api/operation"
	"github.com/feedline/feedline/internal/api/subgraph"
	"github.com/feedline/feedline/internal/feature/account"
	"github.com/feedline/feedline/internal/feature/transfer"
	"github.com/feedline/feedline/internal/social"
	"github.com/feedline/feedline/internal/storage/redisdb"
)

const defaultAddr = "127.0.0.1:8080"

type serveCmd struct {
	ServeSettings `embed:""`
	metricsFlags  `embed:""`
	Addr          string `name:"addr" env:"FEEDLINE_ADDR" placeholder:"HOST:PORT" help:"Where to listen. Default: 127.0.0.1:8080, or all interfaces if PORT is set."`
	Port          string `name:"port" env:"PORT" placeholder:"PORT" help:"Listen on all interfaces on this port, unless FEEDLINE_ADDR is set."`
}

// ServeSettings are the flags that shape a server.
type ServeSettings struct {
	NoWorkers  bool   `name:"no-workers" env:"FEEDLINE_NO_WORKERS" help:"Leave the background jobs to feedline worker."`
	App        string `name:"app" env:"FEEDLINE_APP" default:"on" enum:"on,off" help:"Whether to serve the example app at /, if it was built in: on or off."`
	Playground string `name:"playground" env:"FEEDLINE_PLAYGROUND" default:"on" enum:"on,off" help:"Whether to serve /playground: on or off."`
	Demo       string `name:"demo" env:"FEEDLINE_DEMO" default:"" enum:",on,off" placeholder:"on|off" help:"Whether an empty private database gets the demo community, and its published password works. Default: on, but off if the server listens beyond loopback."`

	Identity identityFlags `embed:"" group:"Identity"`

	ServiceOnly       []social.WriteClass `name:"service-only" env:"FEEDLINE_SERVICE_ONLY" placeholder:"CLASS" group:"Backend" help:"Writes that users' tokens may not make, out of profiles, posts, comments, follows and likes."`
	PublicExternalIDs string              `name:"public-external-ids" env:"FEEDLINE_PUBLIC_EXTERNAL_IDS" default:"off" enum:"on,off" group:"Backend" help:"Whether anyone may read and look up users' external ids: on or off."`

	Subgraph subgraphFlags  `embed:"" group:"Endpoint"`
	HTTP     httpapi.Config `embed:"" group:"Endpoint"`
	Limits   limit.Settings `embed:"" group:"Endpoint"`

	// Extensions are added to gqlgen's executor. No flag sets them.
	Extensions []graphql.HandlerExtension `kong:"-"`

	// Whether the servers, and the JWT secret, are Feedline's own and not the operator's.
	private, secretIsGenerated bool
}

type subgraphFlags struct {
	Prefix subgraph.Prefix `name:"subgraph-prefix" env:"FEEDLINE_SUBGRAPH_PREFIX" placeholder:"NAME" help:"Serve an Apollo Federation subgraph at /subgraph, whose names begin with this, such as Feed."`
}

// allowsDemo reports whether a server that listens on addr loads the demo community and lets anyone sign in
// to it. The demo's password is published, so by default that is only for a server that other machines cannot reach.
func (s ServeSettings) allowsDemo(addr net.Addr) bool {
	if s.Demo != "" {
		return s.Demo == "on"
	}
	tcp, ok := addr.(*net.TCPAddr)
	return ok && tcp.IP.IsLoopback()
}

func (s ServeSettings) policy() social.Policy {
	policy := social.Policy{PublicExternalIDs: s.PublicExternalIDs == "on"}
	for _, class := range s.ServiceOnly {
		policy.ServiceOnly = append(policy.ServiceOnly, social.WriteClass(strings.TrimSpace(string(class))))
	}
	return policy
}

// ParseServe reads the flags of serve, for a test that runs a server in its own process.
func ParseServe(args []string) (Settings, ServeSettings, error) {
	var line commandLine
	_, err := newParser(&line).Parse(append([]string{"serve"}, args...))
	return line.Settings, line.Serve.ServeSettings, err
}

// Validate is called by kong.
func (c *serveCmd) Validate() error {
	if err := cmp.Or(c.Identity.check(), c.Subgraph.Prefix.Check()); err != nil {
		return err
	}
	for _, class := range c.policy().ServiceOnly {
		if !slices.Contains(social.WriteClasses(), class) {
			return fmt.Errorf("FEEDLINE_SERVICE_ONLY has %q, which is not one of %s", class, social.WriteClasses())
		}
	}
	return nil
}

func (c *serveCmd) Run(ctx context.Context, e *env) error {
	addr := c.Addr
	if addr == "" {
		if addr = defaultAddr; c.Port != "" {
			addr = ":" + c.Port
		}
	}
	// Listening comes first, so that a busy port is reported before any server is started.
	ln, err := listen(ctx, addr, "FEEDLINE_ADDR")
	if err != nil {
		return err
	}
	defer ln.Close()
	defer collectGarbageLessOften()()
	c.private, c.secretIsGenerated = e.private(), e.JWTSecret == ""
	return c.withMetrics(ctx, e, func(app *App) error {
		if e.private() && c.allowsDemo(ln.Addr()) {
			if _, err := transfer.LoadDemo(ctx, app.Store, account.HashPassword(transfer.DemoPassword)); err != nil {
				return fmt.Errorf("load the demo community: %w", err)
			}
		}
		return app.Serve(ctx, c.ServeSettings, ln, func(pages Pages) { fmt.Fprint(e.Stdout, pages) })
	})
}

func listen(ctx context.Context, addr, setting string) (net.Listener, error) {
	ln, err := new(net.ListenConfig).Listen(ctx, "tcp", addr)
	switch {
	case errors.Is(err, syscall.EADDRINUSE):
		return nil, fmt.Errorf("%s is already in use; stop what listens there, or set %s to another address", addr, setting)
	case err != nil:
		return nil, fmt.Errorf("cannot listen on %s (%s): %w", addr, setting, err)
	}
	return ln, nil
}

// Serve answers on ln, and runs jobs unless told not to, until ctx ends. It calls ready once it can answer.
func (a *App) Serve(ctx context.Context, s ServeSettings, ln net.Listener, ready func(Pages)) error {
	accounts := a.accountOptions(s)
	if !s.allowsDemo(ln.Addr()) {
		accounts.LockedDemo = &account.Login{ExternalID: transfer.DemoExternalID(), Password: transfer.DemoPassword}
	}
	services := a.Services
	services.Policy, services.Accounts = s.policy(), account.New(a.Store, accounts)
	pages, err := a.pages(ctx, s, ln.Addr())
	if err != nil {
		return err
	}
	limits, err := limit.New(s.Limits, limit.NewCounter(a.Redis, "rate:", a.Fallback))
	if err != nil {
		return err
	}
	var federated *subgraph.Subgraph
	if s.Subgraph.Prefix != "" {
		if federated, err = subgraph.New(s.Subgraph.Prefix, services); err != nil {
			return fmt.Errorf("FEEDLINE_SUBGRAPH_PREFIX: %w", err)
		}
	}
	runner := operation.NewRunner(operation.Deps{
		Schema: graph.NewSchema(services), Subgraph: federated, Extensions: s.Extensions,
		Admit:        a.Store.CatchUp,
		Authenticate: services.Accounts.Authenticate,
		StandIn:      services.Accounts.StandIn,
		Limits:       limits, Log: a.log, Metrics: a.Metrics, Tracer: a.tracer,
	})
	server, err := httpapi.New(s.HTTP, httpapi.Deps{
		Runner: runner, Ready: a.ready, Usable: a.Store.Usable(), Log: a.log,
		ExportUser:     transfer.Downloads{Store: a.Store, Policy: services.Policy}.WriteZip,
		AllowLocalhost: s.private,
		App:            pages.app, Playground: pages.playground,
	})
	if err != nil {
		return err
	}

	afterWrites := []func(){a.Live.LookForNews}
	if !s.NoWorkers {
		afterWrites = append(afterWrites, a.Store.WakeWorkers)
	}
	defer a.keepUp(ctx, a.Live.Run, a.hearOfWrites(afterWrites...))()
	group, ctx := errgroup.WithContext(ctx)
	group.Go(func() error { return server.Serve(ctx, ln) })
	if !s.NoWorkers {
		group.Go(func() error { return a.work(ctx) })
	}
	ready(pages)
	return group.Wait()
}

func (a *App) ready(ctx context.Context) (postgresErr, redisErr error) {
	if !a.Windows.Up() {
		redisErr = redisdb.ErrDown
	}
	return cmp.Or(context.Cause(a.Store.Usable()), a.Store.Ping(ctx)), redisErr
}

type workerCmd struct {
	metricsFlags `embed:""`
}

func (c *workerCmd) Run(ctx context.Context, e *env) error {
	return c.withMetrics(ctx, e, func(app *App) error {
		defer app.keepUp(ctx, app.hearOfWrites(app.Store.WakeWorkers))()
		fmt.Fprintln(e.Stdout, "Feedline is running background jobs.")
		return cmp.Or(app.work(ctx), context.Cause(app.Store.Usable()))
	})
}
