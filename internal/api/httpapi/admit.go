package httpapi

import (
	"context"
	"net/http"

	"github.com/99designs/gqlgen/graphql"
	"github.com/vektah/gqlparser/v2/ast"

	"github.com/feedline/feedline/internal/api/query"
	"github.com/feedline/feedline/internal/social"
)

// result is the outcome of one request of a call.
type result struct {
	op       *query.Operation  // nil if the request did not get that far
	response *graphql.Response // nil for a subscription that may start; without Data for a refusal
	status   int               // set where the error's code does not imply the HTTP status
}

func (r *result) refuse(err error) { r.response = &graphql.Response{Errors: presentAll(err)} }

// answer is the path that every transport takes. It runs queries and mutations in order, and leaves
// it to the transport to start a subscription.
func (s *Server) answer(ctx context.Context, c *call, requests ...query.Request) []result {
	results := make([]result, len(requests))
	err := s.admitAndRun(ctx, c, requests, results)
	for i := range results {
		r := &results[i]
		if err != nil && r.response == nil {
			r.refuse(err)
		}
		if r.response != nil {
			s.record(ctx, c, r.op, r.response.Errors)
		}
	}
	return results
}

// admitAndRun fills in results. Its error applies to those that it has not filled.
func (s *Server) admitAndRun(ctx context.Context, c *call, requests []query.Request, results []result) (err error) {
	defer func() {
		if value := recover(); value != nil {
			err = recovered(ctx, value)
		}
	}()
	leave, err := s.slots.enter(ctx)
	if err != nil {
		return err
	}
	defer func() { leave() }()
	ctx, cancel := context.WithTimeout(ctx, s.cfg.RequestTimeout)
	defer cancel()

	c.caller, c.authErr = s.authenticate(ctx, c.authorization)
	// Counted before parsing, so that invalid queries are not free.
	if err := s.charge(ctx, c, int64(len(requests))); err != nil {
		return err
	}
	var load workload
	for i, request := range requests {
		if results[i] = s.prepare(ctx, c, request); results[i].response == nil {
			load.add(results[i].op)
		}
	}
	if load.cost > s.cfg.MaxCost {
		return social.Errorf(social.CodeTooComplex,
			"the request costs %d and the most allowed is %d; ask for smaller pages, or nest fewer of them", load.cost, s.cfg.MaxCost)
	}
	if load.writes {
		leave()
		if leave, err = s.slots.enterToWrite(ctx, c, load); err != nil {
			return err
		}
		s.metrics.mutations.Inc()
		defer s.metrics.mutations.Dec()
	}
	for i := range results {
		r := &results[i]
		if r.response != nil {
			continue
		}
		if err := s.chargeOperation(ctx, c, r.op); err != nil {
			r.refuse(err)
		} else if r.op.Type != ast.Subscription {
			r.response = s.execute(ctx, c, r.op)
		}
	}
	return nil
}

func (s *Server) prepare(ctx context.Context, c *call, request query.Request) result {
	request.Headers = c.headers
	op, err := s.preparer.Prepare(ctx, request)
	r := result{op: op}
	switch {
	case err != nil:
		r.response = s.executor.DispatchError(ctx, presentAll(err))
	case op.Type == ast.Mutation && c.readOnly:
		r.refuse(social.BadInput("query", "send a mutation with POST, not GET"))
		r.status = http.StatusMethodNotAllowed
	case op.Type == ast.Subscription && !c.canStream:
		r.refuse(social.BadInput("query", "send a subscription over a websocket, or by itself with Accept: text/event-stream"))
	}
	return r
}
