package operation

import (
	"context"
	"log/slog"
	"strings"

	"github.com/vektah/gqlparser/v2/gqlerror"
	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/codes"
	"go.opentelemetry.io/otel/propagation"
	"go.opentelemetry.io/otel/trace"

	"github.com/feedline/feedline/internal/api/query"
	"github.com/feedline/feedline/internal/base/tracing"
)

// withSpan returns a context with the call's span, which the first use starts. The span ends when the reply has
// been sent, or when a subscription has started.
//
// A message on a websocket has no headers of its own, so a request may also name its caller's span in its extensions.
func (r *Runner) withSpan(ctx context.Context, c *Call, requests ...query.Request) context.Context {
	switch {
	case r.Tracer == nil:
		return ctx
	case c.span != nil:
		return trace.ContextWithSpan(ctx, c.span)
	}
	ctx = tracing.Continue(ctx, propagation.HeaderCarrier(c.Headers))
	if len(requests) == 1 {
		if parent, ok := requests[0].Extensions[tracing.Header].(string); ok {
			ctx = tracing.Continue(ctx, propagation.MapCarrier{tracing.Header: parent})
		}
	}
	name := "request"
	if c.isBatch = len(requests) > 1; c.isBatch {
		name = "batch"
	}
	ctx, c.span = r.Tracer.Start(ctx, name, trace.WithSpanKind(trace.SpanKindServer), trace.WithTimestamp(c.started))
	if c.span.IsRecording() {
		c.span.SetAttributes(attribute.String("feedline.transport", c.Transport), attribute.String("feedline.request_id", c.RequestID))
	}
	return ctx
}

func (c *Call) endSpan() {
	if c.span != nil {
		c.span.End()
	}
}

// executeInSpan is execute with a span for the operation. One that is not part of a batch has the call's span.
func (r *Runner) executeInSpan(ctx context.Context, c *Call, result *Result) {
	if !c.isBatch || !c.span.IsRecording() {
		result.Response = r.execute(ctx, c, result.Operation)
		return
	}
	ctx, span := r.Tracer.Start(ctx, "request")
	defer span.End()
	result.Response = r.execute(ctx, c, result.Operation)
	describe(span, result.Operation, result.Response.Errors)
}

// describeCall puts the outcome of one of its operations on the call's span.
func describeCall(c *Call, op *query.Operation, errs gqlerror.List) {
	if c.span == nil || !c.span.IsRecording() {
		return
	}
	if c.isBatch {
		op = nil
	}
	describe(c.span, op, errs)
}

// describe names a span after its operation, if there is one. Like the log, it leaves out the query, the
// variables and the errors' messages. Only the server's own faults make the span a failed one.
func describe(span trace.Span, op *query.Operation, errs gqlerror.List) {
	if op != nil {
		name := op.Operation.Name
		span.SetName(strings.TrimSpace(string(op.Type) + " " + name))
		span.SetAttributes(attribute.String("graphql.operation.type", string(op.Type)),
			attribute.String("feedline.field", fieldLabel(op)), attribute.Int64("feedline.cost", op.Cost))
		if name != "" {
			span.SetAttributes(attribute.String("graphql.operation.name", name))
		}
	}
	if worst := worstError(errs); worst != nil {
		span.SetAttributes(attribute.String("error.type", string(CodeOf(worst))))
		if levelOf(worst) >= slog.LevelWarn {
			span.SetStatus(codes.Error, "")
		}
	}
}
