package limit

import (
	"sync"
	"time"

	"github.com/feedline/feedline/internal/social"
)

const quotaRetryAfter = 5 * time.Second

// Quota limits how many of something each client may keep open on this process.
type Quota struct {
	limit int
	what  string // the plural that names them in an error

	mu   sync.Mutex
	open map[string]int
}

func newQuota(limit int, what string) *Quota {
	return &Quota{limit: limit, what: what, open: map[string]int{}}
}

// Take counts one more for the client, until Release. It fails with RATE_LIMITED at the limit.
func (q *Quota) Take(client Client) error {
	q.mu.Lock()
	defer q.mu.Unlock()
	key := client.key()
	if q.open[key] >= q.limit {
		err := social.Errorf(social.CodeRateLimited, "%d %s are open, which is the most allowed; close one first", q.limit, q.what)
		err.RetryAfter = quotaRetryAfter
		return err
	}
	q.open[key]++
	return nil
}

// Release undoes a Take that succeeded.
func (q *Quota) Release(client Client) {
	q.mu.Lock()
	defer q.mu.Unlock()
	key := client.key()
	if q.open[key]--; q.open[key] == 0 {
		delete(q.open, key)
	}
}
