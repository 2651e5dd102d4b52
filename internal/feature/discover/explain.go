package discover

import (
	"context"
	"encoding/json"

	"github.com/feedline/feedline/internal/base/collect"
	"github.com/feedline/feedline/internal/social"
	"github.com/feedline/feedline/internal/social/formula"
	"github.com/feedline/feedline/internal/view/gate"
)

// ExplainRequest is the arguments of the field explainRanking.
type ExplainRequest struct {
	Selection
	User    social.Reference
	Formula string
	First   int
}

// Explained is why a post has its place.
type Explained struct {
	Post      social.ID
	Score     float64
	Failure   error  // why the formula gave no score, or nil
	Variables string // a JSON object
}

// Explain returns the first posts that a user would get from a ranking with some formula. The gate must be a service's.
func (s *Service) Explain(ctx context.Context, service *gate.Gate, req ExplainRequest) ([]Explained, error) {
	if err := social.CheckPageSize("first", req.First); err != nil {
		return nil, err
	}
	f, err := s.compile(req.Formula)
	if err != nil {
		return nil, err
	}
	g, err := s.gateOf(ctx, service, req.User)
	if err != nil {
		return nil, err
	}
	if err := req.check(ctx, g); err != nil {
		return nil, err
	}
	work := borrowWorkspace()
	defer work.release()
	v, candidates, err := s.candidates(ctx, g, req.Selection, work)
	if err != nil {
		return nil, err
	}
	order, _, err := s.byFormula(ctx, v, candidates, f)
	if err != nil {
		return nil, err
	}
	order = v.arrange(order, req.Scope)
	return s.explain(ctx, v, candidates, order[:min(len(order), req.First)], f)
}

// gateOf returns the gate with which a service reads as a user.
func (s *Service) gateOf(ctx context.Context, service *gate.Gate, user social.Reference) (*gate.Gate, error) {
	if user.Kind != social.KindUser && user.ExternalID != "" {
		return nil, social.BadInput("user", "user must name a user, as in {user: \"ada\"}")
	}
	found, err := service.Lookup(ctx, user)
	if err != nil {
		return nil, err
	}
	if user, ok := found[0].(*gate.User); ok {
		return gate.New(s.store, social.Policy{}, social.Caller{UserID: user.ID, StandIn: true}), nil
	}
	return nil, social.NotFound(social.KindUser)
}

// explain gives all the variables of some posts, also those that the formula does not name yet.
func (s *Service) explain(ctx context.Context, v *view, candidates []social.Candidate, order []placed, f *formula.Formula) ([]Explained, error) {
	byID := collect.ByKey(candidates, func(c social.Candidate) social.ID { return c.ID })
	inputs, err := s.gather(ctx, v, collect.Map(order, func(p placed) social.Candidate { return byID[p.ID] }), formula.AllNeeds())
	if err != nil {
		return nil, err
	}
	explained, scorer := make([]Explained, len(order)), f.NewScorer()
	for i, p := range order {
		variables := inputs.variables(i)
		text, err := json.Marshal(variables)
		if err != nil {
			return nil, err
		}
		if explained[i] = (Explained{Post: p.ID, Score: p.score, Variables: string(text)}); p.score == failedScore {
			_, explained[i].Failure = scorer.Score(variables)
		}
	}
	return explained, nil
}
