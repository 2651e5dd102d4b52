package discover

import (
	"context"
	"fmt"
	"slices"

	"github.com/feedline/feedline/internal/social"
	"github.com/feedline/feedline/internal/social/formula"
)

const (
	// forYouFormula is the built-in formula of FOR_YOU, given the half-life in hours. docs/ranking.md shows it.
	forYouFormula = `log2((1 + likes + 2 * comments + 3 * reposts) * (1 + affinity) * (1 + 4 * endorsements)) - ageHours / %g`

	formulasBytes = 4 << 20
	// A compiled formula takes about this many bytes for each byte of its text.
	compiledBytes = 16
)

// Rankings returns every ranking, by name.
func (s *Service) Rankings(ctx context.Context) ([]social.Ranking, error) {
	return s.store.Discovery.Rankings(ctx)
}

// SetRanking stores a ranking, in the place of any that has its name.
func (s *Service) SetRanking(ctx context.Context, ranking social.Ranking) error {
	if err := social.CheckRankingName("name", ranking.Name); err != nil {
		return err
	}
	if _, err := s.compile(ranking.Formula); err != nil {
		return err
	}
	stored, err := s.store.Discovery.SetRanking(ctx, ranking)
	if err == nil && !stored {
		return social.BadInput("name", "there are %d rankings, which is the most allowed; delete one first", social.MaxRankings)
	}
	return err
}

// DeleteRanking deletes a ranking, if there is one with the name.
func (s *Service) DeleteRanking(ctx context.Context, name string) error {
	if err := social.CheckRankingName("name", name); err != nil {
		return err
	}
	return s.store.Discovery.DeleteRanking(ctx, name)
}

// formulaOf returns the formula that a request asks for. It is nil for the built-in rank of FOLLOWING and EVERYONE.
func (s *Service) formulaOf(ctx context.Context, req RankRequest) (*formula.Formula, error) {
	if req.Ranking == "" && req.Scope == ForYou {
		return s.compile(fmt.Sprintf(forYouFormula, s.opts.HalfLife.Hours()))
	}
	if req.Ranking == "" {
		return nil, nil
	}
	rankings, err := s.Rankings(ctx)
	if err != nil {
		return nil, err
	}
	if i := slices.IndexFunc(rankings, func(r social.Ranking) bool { return r.Name == req.Ranking }); i >= 0 {
		return s.compile(rankings[i].Formula)
	}
	return nil, social.Errorf(social.CodeNotFound, "there is no ranking named %.50q; a service stores one with setRanking", req.Ranking)
}

func (s *Service) compile(text string) (*formula.Formula, error) {
	if f, ok := s.formulas.Get(text); ok {
		return f, nil
	}
	if err := social.CheckText("formula", text, social.MaxFormula); err != nil {
		return nil, err
	}
	f, err := formula.Compile(text)
	if err != nil {
		return nil, social.BadInput("formula", "%v", err)
	}
	s.formulas.Set(text, f, compiledBytes*len(text))
	return f, nil
}
