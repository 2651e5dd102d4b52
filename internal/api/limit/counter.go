package limit

import (
	"context"
	"sync"
	"time"

	"github.com/feedline/feedline/internal/base/fallback"
	"github.com/feedline/feedline/internal/base/memory"
	"github.com/feedline/feedline/internal/storage/redisdb"
)

// ratePeriod is how long a count lasts, starting from the first thing that it counts.
const ratePeriod = time.Minute

const (
	maxCountBytes   = 24 << 20 // about 100,000 keys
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

// Counter counts what each key does in a minute. The counts are shared by all processes while Redis is
// up, and are kept in this process while it is down. It is safe for concurrent use.
//
// A busy key reserves several uses from Redis at a time. Most calls therefore make no round trip, and
// the processes together still never pass the limit.
type Counter struct {
	redis    redisdb.Client
	prefix   string
	script   redisdb.Script
	fallback fallback.Report

	mu     sync.Mutex
	counts memory.Cache[string, *keyCount]
}

type keyCount struct {
	mu       sync.Mutex
	endsAt   time.Time
	reserved int64 // by every process, as far as this one knows
	spare    int64 // reserved by this process and not yet used
	used     int64 // by this process
}

// NewCounter returns a Counter whose Redis keys start with the database's prefix, and then this one.
func NewCounter(redis redisdb.Client, prefix string, report fallback.Report) *Counter {
	return &Counter{
		redis: redis, prefix: prefix, script: redisdb.NewScript("reserve", reserveScript), fallback: report,
		counts: memory.NewCache[string, *keyCount](maxCountBytes),
	}
}

func (c *Counter) countOf(key string) *keyCount {
	c.mu.Lock()
	defer c.mu.Unlock()
	count, ok := c.counts.Get(key)
	if !ok {
		count = &keyCount{}
		c.counts.Set(key, count, 64+len(key))
	}
	return count
}

// Take counts n uses against a key that may have limit of them in a minute. It returns zero if they
// are allowed, and otherwise the time until the count starts again.
func (c *Counter) Take(ctx context.Context, key string, n, limit int64) time.Duration {
	count := c.countOf(key)
	count.mu.Lock()
	defer count.mu.Unlock()

	now := time.Now()
	if !now.Before(count.endsAt) {
		count.endsAt, count.reserved, count.spare, count.used = now.Add(ratePeriod), 0, 0, 0
	}
	if count.spare < n && count.reserved < limit {
		want := max(n-count.spare, min(count.used, limit/reservesInLimit))
		if before, left, ok := c.reserve(ctx, key, want); ok && before >= count.reserved {
			// A smaller count means that Redis has missed or forgotten some uses.
			count.reserved, count.endsAt = before, time.Now().Add(left)
		}
		count.spare += max(0, min(want, limit-count.reserved))
		count.reserved += want
	}
	if count.spare < n {
		return max(time.Until(count.endsAt), time.Millisecond)
	}
	count.spare -= n
	count.used += n
	return 0
}

// reserve adds n to the shared count, and returns its earlier value and the time until it expires.
func (c *Counter) reserve(ctx context.Context, key string, n int64) (before int64, left time.Duration, ok bool) {
	replies, err := c.redis.Run(ctx, c.script, redisdb.Call{Keys: []string{c.redis.Prefix() + c.prefix + key}, Args: []any{n, ratePeriod.Milliseconds()}})
	if err != nil {
		c.fallback(ctx, "share rate limits", err)
		return 0, 0, false
	}
	reply := replies[0].([]any)
	total, millis := reply[0].(int64), reply[1].(int64)
	return total - n, time.Duration(millis) * time.Millisecond, true
}
