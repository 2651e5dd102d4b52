// Package operation runs GraphQL operations, whichever transport brought them. It authenticates the
// caller, applies the limits, has gqlgen's executor do the work, decides what a client sees of an
// error, and records the outcome in the log, the metrics and the trace.
//
// A transport starts a Call, passes its requests to Runner.Answer, and sends the results. If a result
// is a subscription, the transport goes on with Runner.Subscribe.
package operation

import (
	"context"
	"log/slog"
	"slices"

	"github.com/99designs/gqlgen/graphql"
	"github.com/99designs/gqlgen/graphql/executor"
	"github.com/prometheus/client_golang/prometheus"
	"go.opentelemetry.io/otel/trace"

	"github.com/feedline/feedline/graph/writer"
	"github.com/feedline/feedline/internal/api/limit"
	"github.com/feedline/feedline/internal/api/query"
	"github.com/feedline/feedline/internal/api/subgraph"
	"github.com/feedline/feedline/internal/social"
)

// Deps is what a Runner needs from the rest of the program.
type Deps struct {
	Schema graphql.ExecutableSchema
	// Subgraph runs the calls that are for it. It may be nil.
	Subgraph *subgraph.Subgraph
	// Extensions are added to gqlgen's executor. An extension that intercepts fields turns the schema's
	// writers off, because it would not see the fields that they write.
	Extensions []graphql.HandlerExtension
	// Admit runs whenever a token would be checked, also without one. Its error refuses the request. It may be nil.
	Admit func(context.Context) error
	// Authenticate runs for each request, and every second for each open connection. It fails with
	// UNAUTHENTICATED or UNAVAILABLE.
	Authenticate func(ctx context.Context, token string) (social.Caller, error)
	// StandIn returns the caller as whom a service reads the user with an external id.
	StandIn func(ctx context.Context, service social.Caller, externalID string) (social.Caller, error)
	Limits  *limit.Limits
	Log     *slog.Logger
	Metrics prometheus.Registerer
	Tracer  trace.Tracer // nil while tracing is off
}

// Runner runs the operations of the schema and of the subgraph. It is safe for concurrent use.
type Runner struct {
	Deps
	public, subgraph *endpoint
	metrics          *metrics
}

// endpoint is an executor for one way of showing the schema.
type endpoint struct {
	preparer *query.Preparer
	executor *executor.Executor
	writers  writer.Schema // nil when an extension must see every field
}

// NewRunner returns a Runner, and registers its metrics.
func NewRunner(deps Deps) *Runner {
	if deps.Admit == nil {
		deps.Admit = func(context.Context) error { return nil }
	}
	r := &Runner{Deps: deps, public: newEndpoint(deps.Schema, deps.Extensions), metrics: newMetrics(deps.Metrics, deps.Limits)}
	if deps.Subgraph != nil {
		r.subgraph = newEndpoint(deps.Subgraph, append(slices.Clone(deps.Extensions), deps.Subgraph))
	}
	return r
}

func newEndpoint(schema graphql.ExecutableSchema, extensions []graphql.HandlerExtension) *endpoint {
	e := &endpoint{executor: executor.New(schema)}
	if !slices.ContainsFunc(extensions, interceptsFields) {
		e.writers, _ = schema.(writer.Schema)
	}
	e.preparer = query.NewPreparer(e.executor, extensions...)
	e.executor.SetErrorPresenter(presentFieldError)
	e.executor.SetRecoverFunc(panicError)
	return e
}

func interceptsFields(extension graphql.HandlerExtension) bool {
	_, ok := extension.(graphql.FieldInterceptor)
	return ok
}
