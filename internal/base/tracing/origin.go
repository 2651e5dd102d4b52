package tracing

import (
	"context"
	"net/http"
	"strings"

	"go.opentelemetry.io/otel/propagation"
	"go.opentelemetry.io/otel/trace"
)

// Header is the W3C header that names a caller's span.
const Header = "traceparent"

// Origin names the spans that have caused some later work, such as a job. It is stored data: their
// traceparent values, with spaces between them.
type Origin string

// Origin returns the origin of the work that s leaves for later.
func (s Span) Origin() Origin {
	parents := make([]string, len(s))
	for i, span := range s {
		carrier := propagation.MapCarrier{}
		propagation.TraceContext{}.Inject(trace.ContextWithSpan(context.Background(), span), carrier)
		parents[i] = carrier[Header]
	}
	return Origin(strings.Join(parents, " "))
}

// StartJob starts the span of work that o has caused. The span is linked to each span of o. It is also in the
// trace of the first, so that a sampler keeps the two together.
func (o Origin) StartJob(ctx context.Context, tracer trace.Tracer, name string) (context.Context, Span) {
	var links []trace.Link
	for parent := range strings.FieldsSeq(string(o)) {
		links = append(links, trace.LinkFromContext(Continue(context.Background(), propagation.MapCarrier{Header: parent})))
	}
	if len(links) > 0 {
		ctx = trace.ContextWithRemoteSpanContext(ctx, links[0].SpanContext)
	}
	ctx, _ = tracer.Start(ctx, name, trace.WithSpanKind(trace.SpanKindConsumer), trace.WithLinks(links...))
	return ctx, From(ctx)
}

// Continue returns a context in the trace that a caller has named. If the caller names none that is valid, it returns ctx.
func Continue(ctx context.Context, from propagation.TextMapCarrier) context.Context {
	return propagation.TraceContext{}.Extract(ctx, from)
}

// Pass names the current span in the header of an outgoing request.
func Pass(ctx context.Context, to http.Header) {
	propagation.TraceContext{}.Inject(ctx, propagation.HeaderCarrier(to))
}
