package limit

import (
	"slices"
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
		return errLimited(quotaRetryAfter, "%d %s are open, which is the most allowed; close one first", q.limit, q.what)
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

// maxExports is small because each export holds a connection to the database, and a snapshot.
const maxExports = 3

// Exports limits how many exports this process sends at once. A user may have one of them, and a service all.
type Exports struct {
	mu      sync.Mutex
	callers []social.ID // one for each running export; zero for a service
}

// Take counts one more export for the caller, until Release. It fails with RATE_LIMITED at a limit.
func (e *Exports) Take(caller social.Caller) error {
	e.mu.Lock()
	defer e.mu.Unlock()
	if len(e.callers) >= maxExports || (!caller.Service && slices.Contains(e.callers, caller.UserID)) {
		return errLimited(quotaRetryAfter, "too many exports are running; try again when one has ended")
	}
	e.callers = append(e.callers, caller.UserID)
	return nil
}

// Release undoes a Take that succeeded.
func (e *Exports) Release(caller social.Caller) {
	e.mu.Lock()
	defer e.mu.Unlock()
	i := slices.Index(e.callers, caller.UserID)
	e.callers = slices.Delete(e.callers, i, i+1)
}
