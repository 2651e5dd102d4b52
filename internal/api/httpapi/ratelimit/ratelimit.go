// Package ratelimit counts acts in windows of a minute, across processes while Redis is up and
// within this one while it is not.
package ratelimit

import (
	"context"
	"sync"
	"time"

	"github.com/feedline/feedline/internal/base/fallback"
	"github.com/feedline/feedline/internal/base/memory"
	"github.com/feedline/feedline/internal/storage/redisdb"
)

// Window is how long a count lasts, from its first act.
const Window = time.Minute

const (
	maxBytes        = 24 << 20 // about 100,000 keys
	reservesInLimit = 100      // a process reserves at most this fraction of a limit ahead of need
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
	redis    redisdb.Client
	prefix   string
	script   redisdb.Script
	fallback fallback.Report

	mu       sync.Mutex
	counters memory.Cache[string, *counter]
}

type counter struct {
	mu       sync.Mutex
	endsAt   time.Time
	reserved int64 // by every process, as far as this one knows
	spare    int64 // reserved by this process and not yet used
	used     int64 // by this process
}

// New returns a Limiter whose Redis keys start with prefix.
func New(redis redisdb.Client, prefix string, report fallback.Report) *Limiter {
	return &Limiter{
		redis: redis, prefix: prefix, script: redisdb.NewScript(reserveScript), fallback: report,
		counters: memory.NewCache[string, *counter](maxBytes),
	}
}

func (l *Limiter) counter(key string) *counter {
	l.mu.Lock()
	defer l.mu.Unlock()
	c, ok := l.counters.Get(key)
	if !ok {
		c = &counter{}
		l.counters.Set(key, c, 64+len(key))
	}
	return c
}

// Take counts n acts against a key that may have limit of them in a window. It gives zero if they
// are allowed, and otherwise how long the window still lasts.
func (l *Limiter) Take(ctx context.Context, key string, n, limit int64) time.Duration {
	c := l.counter(key)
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
	replies, err := l.redis.Run(ctx, l.script, redisdb.Call{Keys: []string{l.prefix + key}, Args: []any{n, Window.Milliseconds()}})
	if err != nil {
		l.fallback(ctx, "share rate limits", err)
		return 0, 0, false
	}
	reply := replies[0].([]any)
	count, millis := reply[0].(int64), reply[1].(int64)
	return count - n, time.Duration(millis) * time.Millisecond, true
}
