// Package tracing makes OpenTelemetry spans below a request or a job. Where no trace is being recorded, each
// function costs a look at the context and no more.
//
// A span must hold no token, no value that a client has sent and no error message, which may repeat such a value.
package tracing

import (
	"context"
	"slices"

	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/codes"
	"go.opentelemetry.io/otel/trace"
)

// Scope names Feedline's spans to a collector.
const Scope = "github.com/feedline/feedline"

// Span is one step of work, as each trace that waits for it sees it. Requests share statements and
// transactions, so there can be several. It is empty if none of them is being recorded.
type Span []trace.Span

// shared is how a context holds a Span that is in several traces.
type shared struct {
	trace.Span
	all Span
}

// From returns the current span.
func From(ctx context.Context) Span {
	current := trace.SpanFromContext(ctx)
	if several, ok := current.(shared); ok {
		return several.all
	}
	if current.IsRecording() {
		return Span{current}
	}
	return nil
}

// Join appends the traces of other to s, for work that both wait for.
func (s Span) Join(other Span) Span {
	for _, span := range other {
		if !slices.Contains(s, span) {
			s = append(s, span)
		}
	}
	return s
}

// Into returns a context in which s is the current span. If s is empty, it returns ctx.
func (s Span) Into(ctx context.Context) context.Context {
	switch len(s) {
	case 0:
		return ctx
	case 1:
		return trace.ContextWithSpan(ctx, s[0])
	}
	return trace.ContextWithSpan(ctx, shared{Span: s[0], all: s})
}

// Start starts a span below the current one.
func Start(ctx context.Context, name string) (context.Context, Span) {
	return From(ctx).start(ctx, name, trace.SpanKindInternal)
}

// StartCall starts a span below s for a call to a database, such as "redis".
func (s Span) StartCall(ctx context.Context, system, name string) (context.Context, Span) {
	ctx, call := s.start(ctx, name, trace.SpanKindClient)
	call.SetString("db.system.name", system)
	return ctx, call
}

func (s Span) start(ctx context.Context, name string, kind trace.SpanKind) (context.Context, Span) {
	var children Span
	for _, parent := range s {
		if parent.IsRecording() {
			_, child := parent.TracerProvider().Tracer(Scope).Start(trace.ContextWithSpan(ctx, parent), name, trace.WithSpanKind(kind))
			children = append(children, child)
		}
	}
	return children.Into(ctx), children
}

// SetString sets an attribute.
func (s Span) SetString(key, value string) {
	for _, span := range s {
		span.SetAttributes(attribute.String(key, value))
	}
}

// SetInt sets an attribute.
func (s Span) SetInt(key string, value int) {
	for _, span := range s {
		span.SetAttributes(attribute.Int(key, value))
	}
}

// End ends the span, and marks it as failed if there is an error. It does not record the error's message.
func (s Span) End(err error) {
	for _, span := range s {
		if err != nil {
			span.SetStatus(codes.Error, "")
		}
		span.End()
	}
}
