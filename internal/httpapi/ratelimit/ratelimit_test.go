package ratelimit

import (
	"os"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/redis/go-redis/v9"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/feedline/feedline/internal/testenv"
)

func TestMain(m *testing.M) { os.Exit(testenv.Main(m)) }

func limiterOn(r *testenv.Redis) *Limiter {
	return New(func() (redis.UniversalClient, bool) { return r.Client, true }, "rate:")
}

func allowed(t *testing.T, l *Limiter, tries int, limit int64) (n int64) {
	for range tries {
		if l.Take(t.Context(), "key", 1, limit) == 0 {
			n++
		}
	}
	return n
}

func TestProcessesTogetherKeepToTheLimit(t *testing.T) {
	t.Parallel()
	r := testenv.NewRedis(t)
	const limit = 2000
	var total atomic.Int64
	var clients sync.WaitGroup
	for range 3 {
		process := limiterOn(r)
		for range 4 {
			clients.Go(func() { total.Add(allowed(t, process, limit/2, limit)) })
		}
	}
	clients.Wait()
	assert.EqualValues(t, limit, total.Load())

	wait := limiterOn(r).Take(t.Context(), "key", 1, limit)
	assert.True(t, wait > 0 && wait <= Window, "a new process waits %v", wait)
	assert.Zero(t, limiterOn(r).Take(t.Context(), "other", 1, limit))
	assert.InDelta(t, Window/2, r.Client.PTTL(t.Context(), "rate:key").Val(), float64(Window/2), "the key expires")
}

func TestBusyKeyRarelyAsksRedis(t *testing.T) {
	t.Parallel()
	r := testenv.NewRedis(t)
	asked := 0
	l := New(func() (redis.UniversalClient, bool) { asked++; return r.Client, true }, "rate:")
	require.EqualValues(t, 3000, allowed(t, l, 6000, 3000))
	assert.Less(t, asked, 120)
}

func TestCountGoesOnWithoutRedis(t *testing.T) {
	t.Parallel()
	for name, fault := range map[string]func(*testenv.Redis){
		"stopped": (*testenv.Redis).Stop,
		"hanging": (*testenv.Redis).Pause,
		"flushed": func(r *testenv.Redis) { r.Client.FlushAll(t.Context()) },
	} {
		r := testenv.NewRedis(t)
		l := limiterOn(r)
		require.EqualValues(t, 4, allowed(t, l, 4, 10), name)
		fault(r)
		assert.EqualValues(t, 6, allowed(t, l, 20, 10), name)
	}
}

func TestWindowEnds(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		l := New(func() (redis.UniversalClient, bool) { return nil, false }, "")
		require.Zero(t, l.Take(t.Context(), "key", 8, 10))
		time.Sleep(20 * time.Second)
		wait := l.Take(t.Context(), "key", 3, 10)
		assert.Equal(t, 40*time.Second, wait)
		assert.EqualValues(t, 2, allowed(t, l, 5, 10), "a refusal uses nothing up")
		time.Sleep(wait)
		assert.EqualValues(t, 10, allowed(t, l, 20, 10))
	})
}
