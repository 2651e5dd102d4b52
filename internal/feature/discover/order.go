package discover

import (
	"cmp"
	"context"
	"math"
	"slices"
	"time"

	"github.com/feedline/feedline/internal/base/collect"
	"github.com/feedline/feedline/internal/social"
	"github.com/feedline/feedline/internal/social/formula"
)

// placed is a post or a suggested user, with its score.
type placed struct {
	ID, AuthorID social.ID
	score        float64
	tie          int64 // Of two equal scores the higher tie comes first, and then the higher id.
}

// failedScore is the score of a post on which the formula fails. It is finite so that JSON can hold it.
const failedScore = -math.MaxFloat64

// maxScoring is how long a formula may take for all the candidates together. The formula's own steps are bounded when it
// is set, so only decoding large metadata for many candidates gets near it.
const maxScoring = time.Second

// byRank scores candidates by the built-in rank of FOLLOWING and EVERYONE.
func (s *Service) byRank(v *view, candidates []social.Candidate) []placed {
	order := v.work.newOrder(len(candidates))
	for i := range candidates {
		order[i] = s.rank(&candidates[i])
	}
	return order
}

func (s *Service) rank(c *social.Candidate) placed {
	return placed{ID: c.ID, AuthorID: c.AuthorID, score: c.Rank(s.opts.HalfLife)}
}

// byFormula scores candidates by a formula, and counts those on which it fails.
func (s *Service) byFormula(ctx context.Context, v *view, candidates []social.Candidate, f *formula.Formula) (order []placed, failures int, err error) {
	inputs, err := s.gather(ctx, v, candidates, f.Needs)
	if err != nil {
		return nil, 0, err
	}
	order = v.work.newOrder(len(candidates))
	scorer, began := f.NewScorer(), time.Now()
	decodes := f.Needs.Metadata || f.Needs.AuthorMetadata || f.Needs.Topics
	for i, c := range candidates {
		if (decodes || i%16 == 15) && (time.Since(began) > maxScoring || ctx.Err() != nil) {
			return nil, 0, cmp.Or[error](ctx.Err(), social.Errorf(social.CodeTooComplex, "the ranking's formula took more than %s for these posts", maxScoring))
		}
		score, err := scorer.Score(inputs.variables(i))
		if err != nil {
			score, failures = failedScore, failures+1
		}
		order[i] = placed{ID: c.ID, AuthorID: c.AuthorID, score: score, tie: int64(c.CreatedAt)}
	}
	return order, failures, nil
}

// keepBest returns the best social.MaxRanked of some candidates by the built-in rank, in place and in the same order.
func (s *Service) keepBest(v *view, candidates []social.Candidate) []social.Candidate {
	if len(candidates) <= social.MaxRanked {
		return candidates
	}
	order := s.byRank(v, candidates)
	v.work.sort(order)
	last := order[social.MaxRanked-1]
	return slices.DeleteFunc(candidates, func(c social.Candidate) bool { return bestFirst(s.rank(&c), last) > 0 })
}

// arrange returns the scored candidates that make up a scroll, in its order.
func (v *view) arrange(order []placed, scope Scope) []placed {
	v.work.sort(order)
	length := min(len(order), social.MaxRanked)
	if scope == ForYou {
		return spread(order, v.work.spareFor(length))
	}
	return order[:length]
}

func idsOf(order []placed) []social.ID {
	return collect.Map(order, func(p placed) social.ID { return p.ID })
}
