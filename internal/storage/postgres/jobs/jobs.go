// Package jobs is the job queue, on River. It passes a job's arguments as JSON, so that River's large
// generic types are compiled here alone.
package jobs

import (
	"context"
	"crypto/rand"
	"database/sql"
	"encoding/json"
	"errors"
	"log/slog"
	"slices"
	"time"

	"github.com/riverqueue/river"
	"github.com/riverqueue/river/riverdriver/riverdatabasesql"
	"github.com/riverqueue/river/rivermigrate"
	"github.com/riverqueue/river/rivertype"
	"go.opentelemetry.io/otel/trace"

	"github.com/feedline/feedline/internal/base/pace"
	"github.com/feedline/feedline/internal/base/tracing"
)

const (
	// River looks for the jobs of dead workers every 30 s. With these, one resumes within a minute.
	jobTimeout  = 12 * time.Second
	rescueAfter = 15 * time.Second
)

// Job is stored data: its kind and the JSON of its arguments must stay readable in later releases.
type Job struct {
	Kind, Queue string
	Args        any
	Origin      tracing.Origin // the writes that have caused it, if they are traced
	Yields      bool           // it waits while its queue has jobs that do not
}

// metadata is what Feedline keeps in the column of that name, beside River's own keys.
type metadata struct {
	Origin tracing.Origin `json:"origin,omitempty"`
}

// Handler does a job, given its arguments as JSON. It must be safe to repeat.
type Handler func(ctx context.Context, args []byte) error

// Handlers has the handler of each kind of job.
type Handlers map[string]Handler

// ErrUnfinished is what a handler returns to be called again after other jobs have had their turn.
var ErrUnfinished = errors.New("the job has more to do")

type retryLater struct {
	error
	notBefore time.Time
}

// RetryAfter returns an error with which a handler fails and asks not to be called again for some time. It
// counts as an attempt, and the wait of the queue's own policy applies if that is longer.
func RetryAfter(wait time.Duration, err error) error { return retryLater{err, time.Now().Add(wait)} }

// Handle returns a Handler that decodes the arguments for do.
func Handle[Args any](do func(context.Context, Args) error) Handler {
	return func(ctx context.Context, encoded []byte) error {
		var args Args
		if err := json.Unmarshal(encoded, &args); err != nil {
			return err
		}
		return do(ctx, args)
	}
}

// Queue runs jobs.
type Queue interface {
	// Work runs the jobs of Quick, Bulk and any other queues until ctx ends, and then lets those under
	// way finish. handlers must have every kind: River discards a dead worker's job of a kind it lacks.
	// ready runs before each job. If it fails, the job goes back to the queue untried.
	Work(ctx context.Context, ready func(context.Context) error, handlers Handlers, others ...string) error
	// Wake has this process's workers look for new jobs. Call it after a commit that may have added some.
	Wake()
}

type queue struct {
	driver *riverdatabasesql.Driver
	pace   *pace.Pace
	woken  chan struct{}
	log    *slog.Logger
	tracer trace.Tracer
}

// Open returns the queue in a database. tracer may be nil.
func Open(database *sql.DB, process *pace.Pace, log *slog.Logger, tracer trace.Tracer) Queue {
	return &queue{driver: riverdatabasesql.New(database), pace: process, woken: make(chan struct{}, 1), log: log, tracer: tracer}
}

// Migrate brings River's own tables up to date.
func Migrate(ctx context.Context, database *sql.DB) error {
	migrator, err := rivermigrate.New(riverdatabasesql.New(database), &rivermigrate.Config{Logger: slog.New(slog.DiscardHandler)})
	if err != nil {
		return err
	}
	_, err = migrator.Migrate(ctx, rivermigrate.DirectionUp, nil)
	return err
}

// riverArgs is any job's arguments.
type riverArgs struct {
	kind string
	json.RawMessage
	notBefore time.Time // carries a retryLater from Work to NextRetry, which River calls with the same job
}

func (a riverArgs) Kind() string { return a.kind }

func (q *queue) Work(ctx context.Context, ready func(context.Context) error, handlers Handlers, others ...string) error {
	names, due := append([]string{Quick, Bulk}, others...), make(chan string)
	config := q.config()
	config.ID = "feedline:" + rand.Text() // The database lets only workers with this prefix take jobs.
	config.Workers = river.NewWorkers()
	config.Queues = map[string]river.QueueConfig{}
	for _, name := range names {
		config.Queues[name] = policyOf(name).QueueConfig
	}
	for kind, handle := range handlers {
		river.AddWorkerArgs(config.Workers, riverArgs{kind: kind}, worker{ready: ready, handle: handle, pace: q.pace, log: q.log, tracer: q.tracer})
	}
	client, err := river.NewClient[*sql.Tx](driver{Driver: q.driver, due: due}, config)
	if err != nil {
		return err
	}
	if err := client.Start(context.WithoutCancel(ctx)); err != nil {
		return err
	}
	q.schedule(ctx, names, due)
	return client.Stop(context.WithoutCancel(ctx))
}

type worker struct {
	river.WorkerDefaults[riverArgs]
	ready  func(context.Context) error
	handle Handler
	pace   *pace.Pace
	log    *slog.Logger
	tracer trace.Tracer
}

func (w worker) Work(ctx context.Context, job *river.Job[riverArgs]) error {
	if w.ready(ctx) != nil {
		return river.JobSnooze(time.Second)
	}
	ctx, span := w.startSpan(ctx, job.JobRow)
	err := w.handle(ctx, job.EncodedArgs)
	w.pace.Wake() // The job may be due again in a moment.
	if errors.Is(err, ErrUnfinished) {
		span.End(nil)
		return river.JobSnooze(0)
	}
	span.End(err)
	if later, ok := errors.AsType[retryLater](err); ok {
		job.Args.notBefore = later.notBefore
	}
	if err != nil && job.Attempt >= job.MaxAttempts {
		w.log.ErrorContext(ctx, "giving up on a job", "kind", job.Kind, "job", job.ID, "error", err)
	}
	return err
}

func (w worker) startSpan(ctx context.Context, job *rivertype.JobRow) (context.Context, tracing.Span) {
	if w.tracer == nil {
		return ctx, nil
	}
	var stored metadata
	_ = json.Unmarshal(job.Metadata, &stored) // A job runs just as well without its origin.
	ctx, span := stored.Origin.StartJob(ctx, w.tracer, "job "+job.Kind)
	span.SetInt("feedline.job.id", int(job.ID))
	span.SetInt("feedline.job.attempt", job.Attempt)
	return ctx, span
}

func (worker) NextRetry(job *river.Job[riverArgs]) time.Time {
	if usual := (retryPolicy{}).NextRetry(job.JobRow); usual.After(job.Args.notBefore) {
		return usual
	}
	return job.Args.notBefore
}

func (q *queue) config() *river.Config {
	return &river.Config{
		Logger: slog.New(warningsOnly{q.log.Handler()}),
		// A queue does at most MaxWorkers jobs for each cooldown.
		FetchCooldown:               FetchCooldown,
		FetchPollInterval:           time.Hour, // schedule does the polling.
		JobTimeout:                  jobTimeout,
		RescueStuckJobsAfter:        rescueAfter,
		SoftStopTimeout:             jobTimeout,
		RetryPolicy:                 retryPolicy{},
		CompletedJobRetentionPeriod: time.Minute,
		// A migration has dropped these two, and River would warn of that every night.
		ReindexerIndexNames: slices.DeleteFunc(river.ReindexerIndexNamesDefault(), func(index string) bool {
			return index == "river_job_args_index" || index == "river_job_metadata_index"
		}),
	}
}

// warningsOnly keeps River's routine reports out of the log.
type warningsOnly struct{ slog.Handler }

func (h warningsOnly) Enabled(ctx context.Context, level slog.Level) bool {
	return level >= slog.LevelWarn && h.Handler.Enabled(ctx, level)
}
