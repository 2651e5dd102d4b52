package eventlog

import (
	"context"
	"fmt"
	"time"

	"github.com/feedline/feedline/internal/base/collect"
	"github.com/feedline/feedline/internal/base/tracing"
	"github.com/feedline/feedline/internal/social"
	"github.com/feedline/feedline/internal/storage/postgres/db"
	"github.com/feedline/feedline/internal/storage/postgres/jobs"
)

// WebhookJob is the kind of job that posts one event.
const WebhookJob = "webhook"

// WebhookArgs holds all that is sent, so that the job outlives its event.
type WebhookArgs struct {
	ID   string `json:"id"`
	Body string `json:"body"`

	// The job keeps these apart from its arguments.
	Origin tracing.Origin `json:"-"`
	Yields bool           `json:"-"`
}

// BeginWebhooks has webhooks begin with the events that are younger than age, unless they have begun before.
func (l *Log) BeginWebhooks(ctx context.Context, age time.Duration) error {
	return db.Exec(ctx, l.db.Writes(), `
		UPDATE event_log SET queued_number = coalesce((SELECT max(number) FROM events WHERE created_ms < (SELECT now_ms()) - @age), expired_number)
		WHERE queued_number IS NULL`, db.Args{"age": age.Milliseconds()})
}

// QueueWebhooks queues the webhooks of the events above the number after and up to upTo. It does
// nothing if another process has been quicker.
func (l *Log) QueueWebhooks(ctx context.Context, after, upTo int64, webhooks []WebhookArgs) error {
	queued := collect.Map(webhooks, func(args WebhookArgs) jobs.Job {
		return jobs.Job{Kind: WebhookJob, Queue: jobs.Webhook, Args: args, Origin: args.Origin, Yields: args.Yields}
	})
	return l.db.InTransaction(ctx, func(ctx context.Context, tx db.Tx) error {
		// Without the time-out, a process that is cut off here would hold up the others' webhooks.
		if err := db.Exec(ctx, tx, fmt.Sprint(`SET LOCAL idle_in_transaction_session_timeout = `, l.timeout.Milliseconds()), nil); err != nil {
			return err
		}
		first, err := db.QueryRow[bool](ctx, tx,
			`UPDATE event_log SET queued_number = @up_to WHERE queued_number = @after RETURNING true`, db.Args{"up_to": upTo, "after": after})
		if !first || len(queued) == 0 {
			return err
		}
		return jobs.Add(ctx, tx, queued...)
	})
}

// WebhookBacklog is what the endpoint has not accepted.
type WebhookBacklog struct {
	Waiting   int64         // webhooks, and events that are still to be considered for one
	OldestAge social.Millis // of the queued webhooks
	Abandoned int64         // for as long as River keeps them
}

// WebhookBacklog counts what the endpoint has not accepted.
func (l *Log) WebhookBacklog(ctx context.Context) (WebhookBacklog, error) {
	return db.QueryRow[WebhookBacklog](ctx, l.db.Unprepared(), `
		SELECT count(*) FILTER (WHERE state <> 'discarded') + (SELECT count(*) FROM unnumbered_events)
				+ greatest((SELECT max(number) FROM events) - (SELECT greatest(queued_number, expired_number) FROM event_log), 0),
			coalesce(extract(epoch FROM now() - min(created_at) FILTER (WHERE state <> 'discarded')) * 1000, 0)::bigint,
			count(*) FILTER (WHERE state = 'discarded')
		FROM river_job WHERE queue = @queue AND state IN ('available', 'running', 'retryable', 'discarded')`,
		db.Args{"queue": jobs.Webhook})
}
