package postgres

import (
	"context"
	"time"

	"github.com/uptrace/bun"

	"github.com/feedline/feedline/internal/social"
	"github.com/feedline/feedline/internal/storage/postgres/jobs"
)

// WebhookJob is the kind of job that posts one event.
const WebhookJob = "webhook"

// WebhookArgs holds all that is sent, so that the job outlives its event.
type WebhookArgs struct {
	ID   string `json:"id"`
	Body string `json:"body"`
}

// BeginWebhooks has webhooks begin with the events that are younger than age, unless they have begun before.
func (s *Store) BeginWebhooks(ctx context.Context, age time.Duration) error {
	return s.db.Exec(ctx, `
		UPDATE event_log SET queued_number = coalesce((SELECT max(number) FROM events WHERE created_ms < (SELECT now_ms()) - $1), expired_number)
		WHERE queued_number IS NULL`, age.Milliseconds())
}

// QueueWebhooks queues the webhooks of the events above the number after and up to upTo. It does
// nothing if another process has been quicker.
func (s *Store) QueueWebhooks(ctx context.Context, after, upTo int64, webhooks []WebhookArgs) error {
	queued := make([]jobs.Job, len(webhooks))
	for i, args := range webhooks {
		queued[i] = jobs.Job{Kind: WebhookJob, Queue: jobs.Webhook, Args: args}
	}
	return s.db.InTransaction(ctx, func(ctx context.Context, btx bun.Tx) error {
		tx := &Tx{ctx: ctx, bun: btx, store: s}
		// Without the time-out, a process that is cut off here would hold up the others' webhooks.
		if err := tx.run(btx.NewRaw(`SET LOCAL idle_in_transaction_session_timeout = ?`, s.opts.Timeout.Milliseconds())); err != nil {
			return err
		}
		first, err := tx.affects(btx.NewRaw(`UPDATE event_log SET queued_number = ? WHERE queued_number = ?`, upTo, after))
		if !first || len(queued) == 0 {
			return err
		}
		return s.jobs.Add(ctx, btx.Tx, queued...)
	})
}

// WebhookBacklog is what the endpoint has not accepted.
type WebhookBacklog struct {
	Waiting   int64         // webhooks, and events that are still to be considered for one
	OldestAge social.Millis // of the queued webhooks
	Abandoned int64         // for as long as River keeps them
}

// WebhookBacklog counts what the endpoint has not accepted.
func (s *Store) WebhookBacklog(ctx context.Context) (b WebhookBacklog, err error) {
	err = s.db.Unprepared(ctx, `
		SELECT count(*) FILTER (WHERE state <> 'discarded') + (SELECT count(*) FROM unnumbered_events)
				+ greatest((SELECT max(number) FROM events) - (SELECT greatest(queued_number, expired_number) FROM event_log), 0),
			coalesce(extract(epoch FROM now() - min(created_at) FILTER (WHERE state <> 'discarded')) * 1000, 0)::bigint,
			count(*) FILTER (WHERE state = 'discarded')
		FROM river_job WHERE queue = $1 AND state IN ('available', 'running', 'retryable', 'discarded')`,
		[]any{jobs.Webhook}, &b.Waiting, &b.OldestAge, &b.Abandoned)
	return b, err
}
