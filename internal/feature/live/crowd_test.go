package live

import (
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
)

func TestStuckSubscribersHoldUpACrowdOnlyBriefly(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		const steps = 10
		var begun atomic.Int64
		stuck := make(chan struct{})
		defer close(stuck)
		rounds := make([]func(), steps*crowdStep)
		for i := range rounds {
			rounds[i] = func() { begun.Add(1); <-stuck }
		}
		start := time.Now()
		runRounds(rounds)
		assert.EqualValues(t, len(rounds), begun.Load())
		assert.Equal(t, steps*crowdInterval, time.Since(start))
	})
}
