package httpapi

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"slices"
	"sync"
	"time"

	"github.com/99designs/gqlgen/graphql"
	"github.com/99designs/gqlgen/graphql/executor"
	"github.com/rs/cors"

	"github.com/feedline/feedline/graph/writer"
	"github.com/feedline/feedline/internal/api/httpapi/budget"
	"github.com/feedline/feedline/internal/api/httpapi/ratelimit"
	"github.com/feedline/feedline/internal/api/query"
)

const (
	maxHeaderBytes  = 64 << 10 // with the URL, which holds the query of a GET
	headerTimeout   = 10 * time.Second
	transferTimeout = 30 * time.Second // to send a request, and again to take its reply
	idleTimeout     = 2 * time.Minute
	drainMargin     = 5 * time.Second // beyond the request time-out
)

// Server is the HTTP side of Feedline.
type Server struct {
	cfg      Config
	deps     Deps
	preparer *query.Preparer
	executor *executor.Executor
	writers  writer.Schema      // nil when an extension must see every field
	limiter  *ratelimit.Limiter // nil when rate limits are off
	cors     *cors.Cors
	proxies  proxies
	metrics  *metrics

	slots         *slots
	replies       *budget.Budget
	subscriptions quota
	sockets       quota
	hijacked      sync.WaitGroup // http.Server does not wait for websockets
}

// New checks the settings and makes a Server.
func New(cfg Config, deps Deps) (*Server, error) {
	if err := cfg.check(); err != nil {
		return nil, err
	}
	s := &Server{
		cfg:      cfg,
		deps:     deps,
		executor: executor.New(deps.Schema),
		slots:    newSlots(cfg.MaxInFlight),
		replies:  budget.New(replyBudget, max(1, cfg.MaxInFlight/4)),
	}
	if !slices.ContainsFunc(deps.Extensions, interceptsFields) {
		s.writers, _ = deps.Schema.(writer.Schema)
	}
	s.preparer = query.NewPreparer(s.executor, deps.Extensions...)
	s.executor.SetErrorPresenter(presentFieldError)
	s.executor.SetRecoverFunc(recovered)
	if cfg.RateLimit != "off" {
		s.limiter = deps.Limiter
	}
	var err error
	if s.cors, err = newCORS(cfg.CORSOrigins, deps.AllowLocalhost); err != nil {
		return nil, err
	}
	if s.proxies, err = parseProxies(cfg.TrustedProxies); err != nil {
		return nil, err
	}
	if s.metrics, err = newMetrics(deps.Metrics, s.replies); err != nil {
		return nil, err
	}
	return s, nil
}

func interceptsFields(extension graphql.HandlerExtension) bool {
	_, ok := extension.(graphql.FieldInterceptor)
	return ok
}

// Serve answers on ln until ctx ends. Then it lets running requests finish, ends subscriptions in a
// way that makes their clients reconnect, and returns.
func (s *Server) Serve(ctx context.Context, ln net.Listener) error {
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	var unused sync.Map // connections without a request yet, on which Shutdown would wait five seconds
	server := &http.Server{
		Handler:           s.routes(ctx),
		MaxHeaderBytes:    maxHeaderBytes,
		ReadHeaderTimeout: headerTimeout,
		ReadTimeout:       transferTimeout,
		WriteTimeout:      transferTimeout + s.cfg.RequestTimeout + transferTimeout,
		IdleTimeout:       idleTimeout,
		ErrorLog:          slog.NewLogLogger(s.deps.Log.Handler(), slog.LevelWarn),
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
	err := server.Serve(ln)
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
	ctx, cancel := context.WithTimeout(ctx, s.cfg.RequestTimeout+drainMargin)
	defer cancel()
	if err := server.Shutdown(ctx); err != nil {
		s.deps.Log.WarnContext(ctx, "closing connections that did not finish in time", "error", err)
		_ = server.Close()
	}
	s.hijacked.Wait()
}

// routes takes the context whose end tells subscriptions that the server is stopping.
func (s *Server) routes(serving context.Context) http.Handler {
	mux := http.NewServeMux()
	mux.Handle("/graphql", s.withCORS(func(w http.ResponseWriter, r *http.Request) { s.serveGraphQL(serving, w, r) }))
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
