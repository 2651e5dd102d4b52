package httpapi

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net"
	"net/http"
	"sync"
	"time"

	"github.com/rs/cors"

	"github.com/feedline/feedline/internal/api/limit"
	"github.com/feedline/feedline/internal/api/operation"
	"github.com/feedline/feedline/internal/social"
)

const (
	maxHeaderBytes  = 64 << 10 // This includes the URL, which holds the query of a GET.
	headerTimeout   = 10 * time.Second
	transferTimeout = 30 * time.Second // A client has this long to send a request, and again to read the reply.
	drainMargin     = 5 * time.Second  // A stopping server waits this much longer than the request time-out.

	// An idle connection must stay open for longer than a load balancer keeps it, or the balancer may send a
	// request just as it closes. Google Cloud's keeps connections for 600 seconds.
	idleTimeout = 620 * time.Second
)

const subgraphPath = "/subgraph"

// Config is the settings of the transports. The tags make them flags, and hold their defaults.
type Config struct {
	CORSOrigins    []string `name:"cors-origins" env:"FEEDLINE_CORS_ORIGINS" placeholder:"ORIGIN" help:"Origins whose pages may call the API and open websockets, such as https://app.example.com, https://*.example.com or *."`
	TrustedProxies []string `name:"trusted-proxies" env:"FEEDLINE_TRUSTED_PROXIES" placeholder:"CIDR" help:"Addresses or CIDR ranges of the proxies whose X-Forwarded-For is believed."`
}

// Deps is what the transports need from the rest of the program.
type Deps struct {
	Runner *operation.Runner
	// ExportUser writes a zip of one user's data. It writes nothing if the caller may not have it.
	ExportUser func(ctx context.Context, caller social.Caller, user social.Reference, w io.Writer) error
	// Ready reports which of the two databases cannot be used.
	Ready func(ctx context.Context) (postgresErr, redisErr error)
	// Usable ends when the server can no longer answer, which ends its subscriptions. It may be nil.
	Usable context.Context
	Log    *slog.Logger
	// AllowLocalhost lets pages on localhost call the API when no origins are set.
	AllowLocalhost bool
	// App is served at / and Playground at /playground, with their paths unchanged. Nil turns one off.
	App, Playground http.Handler
}

// Server is the HTTP side of Feedline.
type Server struct {
	deps    Deps
	runner  *operation.Runner
	limits  *limit.Limits
	cors    *cors.Cors
	proxies proxies

	hijacked sync.WaitGroup // counts open websockets, which http.Server does not wait for
}

// New checks the settings and returns a Server.
func New(cfg Config, deps Deps) (_ *Server, err error) {
	s := &Server{deps: deps, runner: deps.Runner, limits: deps.Runner.Limits}
	if s.cors, err = newCORS(cfg.CORSOrigins, deps.AllowLocalhost); err != nil {
		return nil, err
	}
	if s.proxies, err = parseProxies(cfg.TrustedProxies); err != nil {
		return nil, err
	}
	return s, nil
}

// Serve answers on ln until ctx ends. Then it lets running requests finish, ends subscriptions in a
// way that makes their clients reconnect, and returns.
func (s *Server) Serve(ctx context.Context, ln net.Listener) error {
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	streaming, endStreams := context.WithCancel(ctx)
	defer endStreams()
	if s.deps.Usable != nil {
		defer context.AfterFunc(s.deps.Usable, endStreams)()
	}
	var unused sync.Map // connections without a request yet, on which Shutdown would wait five seconds
	server := &http.Server{
		Handler:           s.routes(streaming),
		MaxHeaderBytes:    maxHeaderBytes,
		ReadHeaderTimeout: headerTimeout,
		ReadTimeout:       transferTimeout,
		WriteTimeout:      transferTimeout + s.limits.RequestTimeout + transferTimeout,
		IdleTimeout:       idleTimeout,
		ErrorLog:          slog.NewLogLogger(s.deps.Log.Handler(), slog.LevelWarn),
		ConnContext:       withConn,
		ConnState: func(conn net.Conn, state http.ConnState) {
			if state == http.StateNew {
				unused.Store(conn, nil)
			} else if state != http.StateIdle {
				unused.Delete(conn)
			}
		},
	}

	var running sync.WaitGroup
	running.Go(func() {
		<-ctx.Done()
		s.drain(context.WithoutCancel(ctx), server)
	})
	err := server.Serve(joiningListener{ln})
	stop()
	for conn := range unused.Range {
		_ = conn.(net.Conn).Close() //nolint:forcetypeassert // ConnState stores nothing else.
	}
	running.Wait()
	if !errors.Is(err, http.ErrServerClosed) {
		return fmt.Errorf("serve HTTP: %w", err)
	}
	return nil
}

func (s *Server) drain(ctx context.Context, server *http.Server) {
	ctx, cancel := context.WithTimeout(ctx, s.limits.RequestTimeout+drainMargin)
	defer cancel()
	if err := server.Shutdown(ctx); err != nil {
		s.deps.Log.WarnContext(ctx, "closing connections that did not finish in time", "error", err)
		_ = server.Close()
	}
	s.hijacked.Wait()
}

// routes returns the server's handler. serving ends when the server begins to stop, which ends subscriptions.
func (s *Server) routes(serving context.Context) http.Handler {
	mux := http.NewServeMux()
	api := s.withCORS(func(w http.ResponseWriter, r *http.Request) { s.serveGraphQL(serving, w, r) })
	mux.Handle("/graphql", api)
	if s.runner.Subgraph != nil {
		mux.Handle(subgraphPath, api)
	} else {
		mux.HandleFunc(subgraphPath, func(w http.ResponseWriter, _ *http.Request) {
			http.Error(w, "the subgraph is off; set FEEDLINE_SUBGRAPH_PREFIX", http.StatusNotFound)
		})
	}
	mux.Handle("/export/user", s.withCORS(s.serveExport))
	mux.HandleFunc("GET /healthz", serveHealth)
	mux.HandleFunc("GET /readyz", s.serveReady)

	playground := s.deps.Playground
	if playground == nil {
		playground = http.NotFoundHandler()
	}
	mux.Handle("/playground", playground)
	mux.Handle("/playground/", playground)
	switch {
	case s.deps.App != nil:
		mux.Handle("/", s.deps.App)
	case s.deps.Playground != nil:
		mux.Handle("GET /{$}", http.RedirectHandler("/playground", http.StatusFound))
	}
	return mux
}
