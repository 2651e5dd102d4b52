// Package batch applies a backend's changes: those of the mutation sync, and each of upsertUser, upsertTopic,
// upsertPost, setFollow, setLike and remove as a batch of one. It decides which changes share a
// transaction. The rules for each kind of change are in the feature that it belongs to.
package batch

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/feedline/feedline/internal/base/fallback"
	"github.com/feedline/feedline/internal/base/pace"
	"github.com/feedline/feedline/internal/feature/external"
	"github.com/feedline/feedline/internal/social"
	"github.com/feedline/feedline/internal/storage/postgres"
)

const (
	// MaxChanges is how many changes one sync may have.
	MaxChanges = 1_000
	// keepEndedPairs is how long a relation that was turned off keeps older changes from turning it on.
	keepEndedPairs = 30 * 24 * time.Hour
)

// Service applies changes.
type Service struct {
	store    *postgres.Store
	fallback fallback.Report
}

// New returns a Service.
func New(store *postgres.Store, report fallback.Report) *Service {
	return &Service{store: store, fallback: report}
}

// Result is what became of a change.
type Result struct {
	Changed bool
	Err     *social.Error // nil if it was applied, or had nothing to do
}

// Sync applies changes in order, and returns a result for each. One that fails stops no other.
func (s *Service) Sync(ctx context.Context, caller social.Caller, changes []Change) ([]Result, error) {
	if err := caller.RequireService(); err != nil {
		return nil, err
	}
	if err := social.CheckCount("changes", len(changes), MaxChanges); err != nil {
		return nil, err
	}
	results := make([]Result, len(changes))
	for i, outcome := range s.apply(ctx, changes, false) {
		clientErr, ok := errors.AsType[*social.Error](outcome.Err)
		if !ok && outcome.Err != nil {
			s.fallback(ctx, "apply a change", outcome.Err)
			clientErr = social.Errorf(social.CodeInternal, "internal error")
		}
		results[i] = Result{Changed: outcome.Value, Err: clientErr}
	}
	return results, nil
}

// Single applies the change of a mutation that has only one. See external.Batch.Single for how that differs.
func (s *Service) Single(ctx context.Context, caller social.Caller, change Change) (changed bool, err error) {
	if err := caller.RequireService(); err != nil {
		return false, err
	}
	return postgres.Only(s.apply(ctx, []Change{change}, true), nil)
}

func (s *Service) apply(ctx context.Context, changes []Change, single bool) []external.Result {
	results := make([]external.Result, len(changes))
	for i, change := range changes {
		results[i].Err = change.err
	}
	for _, places := range divide(changes) {
		together := make([]Change, len(places))
		for n, i := range places {
			together[n] = changes[i]
		}
		for n, result := range s.applyTogether(ctx, together, single) {
			results[places[n]] = external.Result{Value: result.Value, Err: external.IgnoreDeleted(result.Err)}
		}
	}
	return results
}

// applyTogether applies a group of changes in one transaction. If one of them fails that, for example
// with a handle that is taken, each half of the group gets a transaction of its own.
func (s *Service) applyTogether(ctx context.Context, changes []Change, single bool) (results []external.Result) {
	err := postgres.ErrRaced
	for errors.Is(err, postgres.ErrRaced) {
		err = s.store.Write(ctx, func(tx *postgres.Tx) (err error) {
			results, err = applyIn(tx, changes, single)
			return err
		})
	}
	switch half := len(changes) / 2; {
	case err == nil:
		return results
	case half == 0 || social.CodeOf(err) == social.CodeUnavailable:
		return slices.Repeat([]external.Result{{Err: err}}, len(changes))
	default:
		return append(s.applyTogether(ctx, changes[:half], single), s.applyTogether(ctx, changes[half:], single)...)
	}
}

func applyIn(tx *postgres.Tx, changes []Change, single bool) ([]external.Result, error) {
	var named []social.Reference
	for _, change := range changes {
		named = append(named, change.names...)
	}
	b, err := external.NewBatch(tx, single, named)
	if err != nil {
		return nil, err
	}
	// In sync even an outdated change creates its topics, so that which exist does not depend on the order.
	if !single && changes[0].kind.createsTopics {
		if err := b.Create(named); err != nil {
			return nil, err
		}
	}
	return changes[0].kind.apply(b, changes)
}

// Run forgets relations that were turned off long ago, once an hour until ctx ends.
func (s *Service) Run(ctx context.Context) {
	pace.Hourly(ctx, func() bool {
		more, err := s.store.ForgetEndedPairs(ctx, keepEndedPairs)
		s.fallback(ctx, "forget ended pairs", err)
		return more
	})
}
