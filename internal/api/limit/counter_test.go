package limit

import (
	"context"
	"os"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/feedline/feedline/internal/storage/redisdb"
	"github.com/feedline/feedline/internal/test/testenv"
)

func TestMain(m *testing.M) { os.Exit(testenv.Main(m)) }

// countingClient counts round trips.
type countingClient struct {
	redisdb.Client
	asked atomic.Int64
}

func (c *countingClient) Run(ctx context.Context, script redisdb.Script, calls ...redisdb.Call) ([]any, error) {
	c.asked.Add(1)
	return c.Client.Run(ctx, script, calls...)
}

// unverified returns a client that is not up.
func unverified(t *testing.T, url string) *countingClient {
	client, err := redisdb.Open(url, redisdb.Options{Record: func(context.Context, string) (string, error) { return "", nil }})
	require.NoError(t, err)
	t.Cleanup(func() { _ = client.Close() })
	return &countingClient{Client: client}
}

func ignore(context.Context, string, error) {}

func limiterOn(t *testing.T, r *testenv.Redis) *Counter {
	client := unverified(t, r.URL)
	require.NoError(t, client.Verify(t.Context()))
	return NewCounter(client, "rate:", ignore)
}

func allowed(t *testing.T, l *Counter, tries int, limit int64) (n int64) {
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
		process := limiterOn(t, r)
		for range 4 {
			clients.Go(func() { total.Add(allowed(t, process, limit/2, limit)) })
		}
	}
	clients.Wait()
	assert.EqualValues(t, limit, total.Load())

	wait := limiterOn(t, r).Take(t.Context(), "key", 1, limit)
	assert.True(t, wait > 0 && wait <= ratePeriod, "a new process waits %v", wait)
	assert.Zero(t, limiterOn(t, r).Take(t.Context(), "other", 1, limit))
	assert.InDelta(t, ratePeriod/2, r.Client.PTTL(t.Context(), "rate:key").Val(), float64(ratePeriod/2), "the key expires")
}

func TestBusyKeyRarelyAsksRedis(t *testing.T) {
	t.Parallel()
	r := testenv.NewRedis(t)
	l := limiterOn(t, r)
	require.EqualValues(t, 3000, allowed(t, l, 6000, 3000))
	assert.Less(t, l.redis.(*countingClient).asked.Load(), int64(120))
}

func TestCountGoesOnWithoutRedis(t *testing.T) {
	t.Parallel()
	for name, fault := range map[string]func(*testenv.Redis){
		"stopped": (*testenv.Redis).Stop,
		"hanging": (*testenv.Redis).Pause,
		"flushed": func(r *testenv.Redis) { r.Client.FlushAll(t.Context()) },
	} {
		r := testenv.NewRedis(t)
		l := limiterOn(t, r)
		require.EqualValues(t, 4, allowed(t, l, 4, 10), name)
		fault(r)
		assert.EqualValues(t, 6, allowed(t, l, 20, 10), name)
	}
}

func TestWindowEnds(t *testing.T) {
	l := NewCounter(unverified(t, "unix:///never-dialled"), "", ignore)
	synctest.Test(t, func(t *testing.T) {
		require.Zero(t, l.Take(t.Context(), "key", 8, 10))
		time.Sleep(20 * time.Second)
		wait := l.Take(t.Context(), "key", 3, 10)
		assert.Equal(t, 40*time.Second, wait)
		assert.EqualValues(t, 2, allowed(t, l, 5, 10), "a refusal uses nothing up")
		time.Sleep(wait)
		assert.EqualValues(t, 10, allowed(t, l, 20, 10))
	})
}
