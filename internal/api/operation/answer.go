package operation

import (
	"context"

	"github.com/99designs/gqlgen/graphql"
	"github.com/vektah/gqlparser/v2/ast"

	"github.com/feedline/feedline/internal/api/limit"
	"github.com/feedline/feedline/internal/api/query"
	"github.com/feedline/feedline/internal/social"
)

// ErrReadOnly refuses a mutation in a call that is ReadOnly.
var ErrReadOnly = social.BadInput("query", "send a mutation with POST, not GET")

// Result is the outcome of one request of a call.
type Result struct {
	// Operation is nil if the request could not be parsed or is not valid.
	Operation *query.Operation
	// Response is nil for a subscription that may start. It has no Data if the request was refused.
	Response *graphql.Response
}

func refusal(err error) *graphql.Response { return &graphql.Response{Errors: presentAll(err)} }

// Refuse records a request that the transport could not read, and returns the response to it.
func (r *Runner) Refuse(ctx context.Context, c *Call, err error) *graphql.Response {
	response := refusal(err)
	r.record(r.withSpan(ctx, c), c, nil, response.Errors)
	return response
}

// Answer runs queries and mutations in order, and returns a result for each request. It only checks a
// subscription, which the transport then starts with Subscribe.
func (r *Runner) Answer(ctx context.Context, c *Call, requests ...query.Request) []Result {
	ctx = r.withSpan(ctx, c, requests...)
	results := make([]Result, len(requests))
	err := r.admitAndRun(ctx, c, requests, results)
	for i := range results {
		result := &results[i]
		if err != nil && result.Response == nil {
			result.Response = refusal(err)
		}
		if result.Response != nil {
			r.record(ctx, c, result.Operation, result.Response.Errors)
		}
	}
	return results
}

// admitAndRun fills in results. Its error applies to the results that have no response yet.
func (r *Runner) admitAndRun(ctx context.Context, c *Call, requests []query.Request, results []Result) (err error) {
	defer func() {
		if value := recover(); value != nil {
			err = panicError(ctx, value)
		}
	}()
	leave, err := r.Limits.Slots.Enter(ctx)
	if err != nil {
		return err
	}
	defer func() { leave() }()
	ctx, cancel := context.WithTimeout(ctx, r.Limits.RequestTimeout)
	defer cancel()

	if err := r.Admit(ctx); err != nil {
		return err
	}
	c.Caller, c.authErr = r.authenticate(ctx, c.Authorization)
	// Requests are counted before they are parsed, so that invalid ones are not free.
	if err := r.Limits.Rates.Charge(ctx, c.client(), int64(len(requests))); err != nil {
		return err
	}
	if c.AsUser != nil && c.authErr == nil {
		externalID, err := asUserID(c)
		if err != nil {
			return err
		}
		leave()
		if leave, err = r.Limits.Slots.EnterBehindOthers(ctx); err != nil {
			return err
		}
		if c.Caller, err = r.StandIn(ctx, c.Caller, externalID); err != nil {
			return err
		}
	}
	var load limit.Workload
	for i, request := range requests {
		if results[i] = r.prepare(ctx, c, request); results[i].Response == nil {
			load.Add(results[i].Operation)
		}
	}
	if load.Cost > r.Limits.MaxCost {
		return social.Errorf(social.CodeTooComplex,
			"the request costs %d and the most allowed is %d; ask for smaller pages, or nest fewer of them", load.Cost, r.Limits.MaxCost)
	}
	if load.Writes {
		leave()
		if leave, err = r.Limits.Slots.EnterToWrite(ctx, c.client(), load); err != nil {
			return err
		}
		r.metrics.mutations.Inc()
		defer r.metrics.mutations.Dec()
	}
	for i := range results {
		result := &results[i]
		if result.Response != nil {
			continue
		}
		if err := r.Limits.Rates.ChargeExtra(ctx, c.client(), result.Operation); err != nil {
			result.Response = refusal(err)
		} else if result.Operation.Type != ast.Subscription {
			r.executeInSpan(ctx, c, result)
		}
	}
	return nil
}

// prepare parses and validates a request. The result has a response only if the request is refused.
func (r *Runner) prepare(ctx context.Context, c *Call, request query.Request) Result {
	request.Headers = c.Headers
	op, err := c.endpoint.preparer.Prepare(ctx, request)
	result := Result{Operation: op}
	switch {
	case err != nil:
		result.Response = c.endpoint.executor.DispatchError(ctx, presentAll(err))
	case op.Type != ast.Query && c.AsUser != nil:
		result.Response = refusal(social.Errorf(social.CodeForbidden, "%s is only for queries", AsUserHeader))
	case op.Type == ast.Mutation && c.ReadOnly:
		result.Response = refusal(ErrReadOnly)
	case op.Type == ast.Subscription && !c.CanStream:
		result.Response = refusal(social.BadInput("query", "send a subscription over a websocket, or by itself with Accept: text/event-stream"))
	}
	return result
}
