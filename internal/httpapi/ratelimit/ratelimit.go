// Package ratelimit counts acts in windows of a minute, across processes while Redis is up and
// within this one while it is not.
package ratelimit

import (
	"context"
	"sync"
	"sync/atomic"
	"time"

	"github.com/maypok86/otter/v2"
	"github.com/redis/go-redis/v9"
)

// Window is how long a count lasts, from its first act.
const Window = time.Minute

const (
	maxKeys         = 100_000
	redisTimeout    = 250 * time.Millisecond
	redisPause      = time.Second // after a failure, so that requests do not each wait for the time-out
	reservesInLimit = 100         // a process reserves at most this fraction of a limit ahead of need
)

const reserveScript = `
local count = redis.call('INCRBY', KEYS[1], ARGV[1])
local left = redis.call('PTTL', KEYS[1])
if left < 0 then
	left = tonumber(ARGV[2])
	redis.call('PEXPIRE', KEYS[1], left)
end
return {count, left}`

// Limiter is safe for concurrent use. A busy key reserves its acts from Redis several at a time, so
// most calls make no round trip, and the processes together still never pass the limit.
type Limiter struct {
	redis       func() (redis.UniversalClient, bool)
	prefix      string
	script      *redis.Script
	counters    *otter.Cache[string, *counter]
	pausedUntil atomic.Int64 // Unix milliseconds
}

type counter struct {
	mu       sync.Mutex
	endsAt   time.Time
	reserved int64 // by every process, as far as this one knows
	spare    int64 // reserved by this process and not yet used
	used     int64 // by this process
}

// New makes a Limiter whose Redis keys start with prefix. It leaves Redis alone while client says
// that it is not up.
func New(client func() (c redis.UniversalClient, up bool), prefix string) *Limiter {
	return &Limiter{
		redis:    client,
		prefix:   prefix,
		script:   redis.NewScript(reserveScript),
		counters: otter.Must(&otter.Options[string, *counter]{MaximumSize: maxKeys}),
	}
}

// Take counts n acts against a key that may have limit of them in a window. It gives zero if they
// are allowed, and otherwise how long the window still lasts.
func (l *Limiter) Take(ctx context.Context, key string, n, limit int64) time.Duration {
	c, ok := l.counters.GetIfPresent(key)
	if !ok {
		c, _ = l.counters.SetIfAbsent(key, &counter{})
	}
	c.mu.Lock()
	defer c.mu.Unlock()

	now := time.Now()
	if !now.Before(c.endsAt) {
		c.endsAt, c.reserved, c.spare, c.used = now.Add(Window), 0, 0, 0
	}
	if c.spare < n && c.reserved < limit {
		want := max(n-c.spare, min(c.used, limit/reservesInLimit))
		if before, left, ok := l.reserve(ctx, key, want); ok && before >= c.reserved {
			// A smaller count means that Redis has missed or forgotten some acts.
			c.reserved, c.endsAt = before, time.Now().Add(left)
		}
		c.spare += max(0, min(want, limit-c.reserved))
		c.reserved += want
	}
	if c.spare < n {
		return max(time.Until(c.endsAt), time.Millisecond)
	}
	c.spare -= n
	c.used += n
	return 0
}

// reserve adds n to the shared count, and gives what that was before and how long it still lasts.
func (l *Limiter) reserve(ctx context.Context, key string, n int64) (before int64, left time.Duration, ok bool) {
	client, up := l.redis()
	if !up || time.Now().UnixMilli() < l.pausedUntil.Load() {
		return 0, 0, false
	}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), redisTimeout)
	defer cancel()
	reply, err := l.script.Run(ctx, client, []string{l.prefix + key}, n, Window.Milliseconds()).Int64Slice()
	if err != nil {
		l.pausedUntil.Store(time.Now().Add(redisPause).UnixMilli())
		return 0, 0, false
	}
	return reply[0] - n, time.Duration(reply[1]) * time.Millisecond, true
}
