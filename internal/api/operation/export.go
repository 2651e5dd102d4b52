package operation

import (
	"cmp"
	"context"
	"time"

	"github.com/99designs/gqlgen/graphql"
	"go.opentelemetry.io/otel/trace"

	"github.com/feedline/feedline/internal/social"
)

// maxExportTime keeps a slow client from holding a snapshot for hours, during which PostgreSQL could not vacuum.
const maxExportTime = 30 * time.Minute

// Export identifies the caller of an export, applies the limits, calls send, and records the outcome.
// It returns nil if all went well, and otherwise the response that describes the error.
func (r *Runner) Export(ctx context.Context, c *Call, send func(context.Context) error) *graphql.Response {
	ctx = r.withSpan(ctx, c)
	trace.SpanFromContext(ctx).SetName("export user")
	if err := r.export(ctx, c, send); err != nil {
		return r.Refuse(ctx, c, cmp.Or(ctx.Err(), err)) // A client that has left is no fault of the server.
	}
	r.record(ctx, c, nil, nil)
	return nil
}

func (r *Runner) export(ctx context.Context, c *Call, send func(context.Context) error) error {
	if err := r.admitExport(ctx, c); err != nil {
		return err
	}
	if err := r.Limits.Exports.Take(c.Caller); err != nil {
		return err
	}
	defer r.Limits.Exports.Release(c.Caller)
	ctx, cancel := context.WithTimeout(ctx, maxExportTime)
	defer cancel()
	if err := r.Limits.Rates.ChargeExport(ctx, c.client()); err != nil {
		return err
	}
	return send(ctx)
}

// admitExport sets the caller, who must be a user or a service. A suspended user still has a right to their data.
func (r *Runner) admitExport(ctx context.Context, c *Call) error {
	leave, err := r.Limits.Slots.Enter(ctx)
	if err != nil {
		return err
	}
	defer leave()
	ctx, cancel := context.WithTimeout(ctx, r.Limits.RequestTimeout)
	defer cancel()
	if err := r.Admit(ctx); err != nil {
		return err
	}
	c.Caller, c.authErr = r.authenticate(ctx, c.Authorization)
	if err := cmp.Or(r.Limits.Rates.Charge(ctx, c.client(), 1), c.authErr, c.Caller.RequireUserOrService()); err != nil {
		return err
	}
	if c.AsUser != nil {
		return social.Errorf(social.CodeForbidden, "%s is only for queries", AsUserHeader)
	}
	return nil
}
