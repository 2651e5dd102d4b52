package jobs

import (
	"time"

	"github.com/riverqueue/river"
	"github.com/riverqueue/river/rivertype"
)

// The queues. Long work has its own, so that it cannot hold up the rest.
const (
	Quick   = "quick"
	Bulk    = "bulk"
	Webhook = "webhook" // worked only by the processes that ask for it
)

// policy is how a queue's jobs are run and retried.
type policy struct {
	river.QueueConfig
	maxAttempts int
	retryAfter  func(attempt int) time.Duration
}

func policyOf(queue string) policy {
	// A job must outlast any outage: nothing else would do its work. It waits a second longer with each
	// attempt, where River's own policy soon waits for hours.
	p := policy{maxAttempts: 10_000, retryAfter: func(attempt int) time.Duration { return min(time.Duration(attempt)*time.Second, time.Minute) }}
	switch queue {
	case Quick:
		p.MaxWorkers = 48
	case Bulk:
		p.MaxWorkers = 2
	case Webhook:
		p.MaxWorkers = 32
		// The waits double from a second to half an hour, and add up to a little over a day.
		p.maxAttempts = 59
		p.retryAfter = func(attempt int) time.Duration { return min(time.Second<<min(max(attempt-1, 0), 11), 30*time.Minute) }
	}
	return p
}

type retryPolicy struct{}

func (retryPolicy) NextRetry(job *rivertype.JobRow) time.Time {
	return time.Now().Add(policyOf(job.Queue).retryAfter(job.Attempt))
}
