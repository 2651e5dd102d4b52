package pace

import (
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
)

func TestWaitIsShortOnlyWhileBusy(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		p := New()
		waited := func() time.Duration {
			start := time.Now()
			assert.True(t, p.Wait(t.Context(), time.Millisecond, time.Hour))
			return time.Since(start)
		}
		assert.Equal(t, time.Millisecond, waited())

		time.Sleep(time.Minute)
		assert.False(t, p.Busy())
		assert.Equal(t, time.Hour, waited())

		time.AfterFunc(time.Minute, p.Wake)
		assert.Equal(t, time.Minute, waited())

		p.StayBusy(time.Hour)
		p.Wake()
		time.Sleep(time.Hour - time.Second)
		assert.Equal(t, time.Millisecond, waited())
	})
}
