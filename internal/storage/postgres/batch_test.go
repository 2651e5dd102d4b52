package postgres_test

import (
	"context"
	"errors"
	"log/slog"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/feedline/feedline/internal/social"
	"github.com/feedline/feedline/internal/storage/postgres"
	"github.com/feedline/feedline/internal/test/testenv"
)

func TestBatcher(t *testing.T) {
	store, err := postgres.Open(t.Context(), testenv.Database(t), postgres.Options{Timeout: time.Minute, Log: slog.New(slog.DiscardHandler)})
	require.NoError(t, err)
	defer store.Close()

	// An act's key is its first letter. "gone" misses its row, and "bad" fails its whole transaction.
	var batches []string
	batcher := postgres.NewBatcher(store, postgres.BatchedWrite[string, string]{
		Apply: func(_ *postgres.Tx, acts []string) (outcomes []postgres.Outcome[string], _ error) {
			batches = append(batches, strings.Join(acts, " "))
			if slices.Contains(acts, "bad") {
				return nil, errors.New("it failed")
			}
			for _, act := range acts {
				outcome := postgres.Outcome[string]{Value: strings.ToUpper(act)}
				if strings.HasSuffix(act, "gone") {
					outcome.Err = social.Errorf(social.CodeNotFound, "missed")
				}
				outcomes = append(outcomes, outcome)
			}
			return outcomes, nil
		},
		Target: func(string) social.ID { return 1 },
		Key:    func(act string) any { return act[0] },
	})
	for _, c := range []struct {
		name, acts, results string
		batches             []string
	}{
		{"acts with one key keep their order", "a1 b1 a2 c1 a3", "A1,B1,A2,C1,A3", []string{"a1 b1 c1", "a2", "a3"}},
		{"a failure is that act's alone", "a bad c", "A,it failed,C", []string{"a bad c", "a", "bad", "c"}},
		{"a miss counts only after waiting", "a xgone ygone", "A,missed,missed", []string{"a xgone ygone", "xgone", "ygone", "ygone"}},
	} {
		batches = nil
		var results []string
		all, done := batcher.Submit(t.Context(), strings.Fields(c.acts)...)
		t.Cleanup(done)
		for _, pending := range all {
			result, err := pending.Wait()
			if err != nil {
				result = err.Error()
			}
			results = append(results, result)
		}
		assert.Equal(t, c.results, strings.Join(results, ","), c.name)
		assert.Equal(t, c.batches, batches, c.name)
	}

	batches = nil
	cancelled, cancel := context.WithCancel(t.Context())
	cancel()
	_, err = batcher.Do(cancelled, "abandoned")
	assert.Equal(t, social.CodeUnavailable, social.CodeOf(err))
	_, err = batcher.Do(t.Context(), "wanted")
	require.NoError(t, err)
	assert.Equal(t, []string{"wanted"}, batches)
}

func TestAStallAfterTheCommitFailsNoActAndHoldsUpNoOtherBatch(t *testing.T) {
	store, err := postgres.Open(t.Context(), testenv.Database(t), postgres.Options{Timeout: time.Minute, Log: slog.New(slog.DiscardHandler)})
	require.NoError(t, err)
	defer store.Close()
	_, err = store.Migrate(t.Context())
	require.NoError(t, err)
	stalled, resume := make(chan struct{}), make(chan struct{})
	store.OnListChanges(func(_ context.Context, changes []social.ListChange) error {
		if changes[0].Owner == 1 {
			close(stalled)
			<-resume
		}
		if changes[0].Owner == 3 {
			panic("after the commit")
		}
		return nil
	})
	batcher := postgres.NewBatcher(store, postgres.BatchedWrite[social.ID, bool]{
		Apply: func(tx *postgres.Tx, owners []social.ID) ([]postgres.Outcome[bool], error) {
			return []postgres.Outcome[bool]{{Value: true}}, tx.RemoveFromOutbox(social.Entry{}, owners[0])
		},
		Target: func(owner social.ID) social.ID { return owner },
		Key:    func(social.ID) any { return "one at a time" },
	})

	ctx, outOfTime := context.WithCancel(t.Context())
	submitted, end := batcher.Submit(ctx, 1)
	defer end()
	first := submitted[0]
	<-stalled
	outOfTime()
	_, err = batcher.Do(t.Context(), 2)
	require.NoError(t, err)
	close(resume)
	done, err := first.Wait()
	require.NoError(t, err)
	assert.True(t, done)

	done, err = batcher.Do(t.Context(), 3)
	require.NoError(t, err, "nor does a panic there")
	assert.True(t, done)
}
