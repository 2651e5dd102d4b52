package postgres

import (
	"context"
	"database/sql"
	"log/slog"
	"time"

	"github.com/riverqueue/river"
	"github.com/riverqueue/river/riverdriver/riverdatabasesql"
	"github.com/riverqueue/river/rivertype"

	"github.com/feedline/feedline/internal/social"
)

// Jobs are stored data: their kinds and JSON forms must stay readable in later releases.
type (
	deliverJob struct{ social.Delivery }
	notifyJob  struct {
		Act social.Act `json:"act"`
	}
	clearJob struct {
		User social.ID `json:"user"`
	}
	dropFollowersJob struct {
		Question social.ID `json:"question"`
	}
)

func (deliverJob) Kind() string       { return "deliver" }
func (notifyJob) Kind() string        { return "notify" }
func (clearJob) Kind() string         { return "clear_account" }
func (dropFollowersJob) Kind() string { return "drop_followers" }

// Long work has a queue of its own, so that it cannot hold up the rest.
const (
	queueQuick = "quick"
	queueBulk  = "bulk"
)

const (
	// River looks for the jobs of dead workers every 30 s. With these, one resumes within a minute.
	jobTimeout  = 12 * time.Second
	rescueAfter = 15 * time.Second

	maxAttempts  = 10_000 // a job must outlast any outage: nothing else would do its work
	maxRetryWait = time.Minute
)

// Handlers do the jobs. Each must be safe to repeat.
type Handlers struct {
	Deliver func(context.Context, social.Delivery) error
	Notify  func(context.Context, social.Act) error
	// Clear does a few seconds' work, and is called again until it is done.
	Clear func(ctx context.Context, user social.ID) (done bool, err error)
}

func insertOptions(queue string) *river.InsertOpts {
	return &river.InsertOpts{Queue: queue, MaxAttempts: maxAttempts}
}

func (t *Tx) enqueue(job river.JobArgs, queue string) error {
	_, err := t.store.jobs.InsertTx(t.ctx, t.tx.Tx, job, insertOptions(queue))
	return err
}

// Work runs jobs until ctx ends, and then lets those under way finish.
func (s *Store) Work(ctx context.Context, h Handlers) error {
	workers := river.NewWorkers()
	river.AddWorker(workers, river.WorkFunc(func(ctx context.Context, job *river.Job[deliverJob]) error {
		return h.Deliver(ctx, job.Args.Delivery)
	}))
	river.AddWorker(workers, river.WorkFunc(func(ctx context.Context, job *river.Job[notifyJob]) error {
		return h.Notify(ctx, job.Args.Act)
	}))
	river.AddWorker(workers, river.WorkFunc(func(ctx context.Context, job *river.Job[clearJob]) error {
		if done, err := h.Clear(ctx, job.Args.User); done || err != nil {
			return err
		}
		return river.JobSnooze(0)
	}))
	river.AddWorker(workers, river.WorkFunc(func(ctx context.Context, job *river.Job[dropFollowersJob]) error {
		var found bool
		if _, err := s.Write(ctx, func(tx *Tx) (err error) {
			found, err = tx.dropFollowers([]social.ID{job.Args.Question}, new(clearChunk))
			return err
		}); !found || err != nil {
			return err
		}
		return river.JobSnooze(0)
	}))
	client, err := s.newJobClient(workers)
	if err != nil {
		return err
	}
	if err := client.Start(context.WithoutCancel(ctx)); err != nil {
		return translate(err)
	}
	<-ctx.Done()
	return client.Stop(context.WithoutCancel(ctx))
}

// newJobClient makes a client that works, or with nil one that only inserts.
func (s *Store) newJobClient(workers *river.Workers) (*river.Client[*sql.Tx], error) {
	config := &river.Config{
		Logger: slog.New(warningsOnly{s.opts.Log.Handler()}),
		// A queue does at most MaxWorkers jobs for each cooldown. An insert wakes workers at most
		// once in a cooldown too, and the poll finds the jobs that woke nobody.
		FetchCooldown:               20 * time.Millisecond,
		FetchPollInterval:           100 * time.Millisecond,
		JobTimeout:                  jobTimeout,
		RescueStuckJobsAfter:        rescueAfter,
		SoftStopTimeout:             jobTimeout,
		RetryPolicy:                 retrySoon{},
		CompletedJobRetentionPeriod: time.Minute,
	}
	if workers != nil {
		config.Workers = workers
		config.Queues = map[string]river.QueueConfig{queueQuick: {MaxWorkers: 48}, queueBulk: {MaxWorkers: 2}}
	}
	return river.NewClient(riverdatabasesql.NewWithPgxListener(s.db.DB, s.pool), config)
}

// retrySoon waits a second longer with each attempt. River's own policy soon waits for hours.
type retrySoon struct{}

func (retrySoon) NextRetry(job *rivertype.JobRow) time.Time {
	return time.Now().Add(min(time.Duration(job.Attempt)*time.Second, maxRetryWait))
}

// warningsOnly keeps River's routine reports out of the log.
type warningsOnly struct{ slog.Handler }

func (h warningsOnly) Enabled(ctx context.Context, level slog.Level) bool {
	return level >= slog.LevelWarn && h.Handler.Enabled(ctx, level)
}
