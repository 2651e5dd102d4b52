package events

import (
	"context"
	"encoding/json"
	"errors"
	"strings"
	"time"

	"github.com/feedline/feedline/internal/base/pace"
	"github.com/feedline/feedline/internal/base/tracing"
	"github.com/feedline/feedline/internal/social"
	"github.com/feedline/feedline/internal/storage/postgres/eventlog"
)

const (
	// When a database first gets an endpoint, webhooks start with the events from this long before. No event is
	// then lost while the processes start in any order, and the endpoint is not sent a week of old ones.
	firstLookBack = 5 * time.Minute
	webhookBatch  = 500
	// A failed attempt keeps its worker for this long, which bounds the load that a dead endpoint's
	// retries put on the database.
	failureTakes = 250 * time.Millisecond
)

// queueWebhooks queues a batch of webhooks, and reports whether more events are waiting. The place in
// the log moves only here, so a process without an endpoint passes over nothing.
func (s *Service) queueWebhooks(ctx context.Context, log eventlog.State) (behind bool, err error) {
	if log.Queued == nil {
		return true, s.store.BeginWebhooks(ctx, firstLookBack)
	}
	after := *log.Queued
	if after >= log.Last {
		return false, nil
	}
	upTo := min(max(after, log.Number)+webhookBatch, log.Last)
	events, err := s.store.Events(ctx, eventlog.EventSpan{After: after, UpTo: upTo, Kinds: s.opts.Endpoint.kinds, Limit: webhookBatch})
	if err != nil {
		return false, err
	}
	webhooks := make([]eventlog.WebhookArgs, len(events))
	for i, event := range events {
		body, err := json.Marshal(payload(event))
		if err != nil {
			return false, err
		}
		webhooks[i] = eventlog.WebhookArgs{ID: event.ID(), Body: string(body), Origin: tracing.Origin(event.Origin)}
		// One post can make a million of these, which must not hold up the rest.
		webhooks[i].Yields = event.Notice != nil && event.Notice.Kind == social.ActivityPosted
	}
	return upTo < log.Last, s.store.QueueWebhooks(ctx, after, upTo, webhooks)
}

// payload returns a webhook's body, whose data is the event as GraphQL gives it, without its nodes.
func payload(e *social.LoggedEvent) map[string]any {
	object := func(o *social.EventObject) map[string]any {
		if o == nil {
			return nil
		}
		return map[string]any{"id": o.Ref.String(), "type": o.Type(), "externalId": o.ExternalID}
	}
	at := e.CreatedAt.Time().Format("2006-01-02T15:04:05.000Z")
	var notice map[string]any
	if n := e.Notice; n != nil {
		notice = map[string]any{
			"kind": strings.ToUpper(string(n.Kind)), "post": object(n.Post), "comment": object(n.Comment), "group": object(n.Group), "unreadCount": n.UnreadCount,
		}
	}
	return map[string]any{"type": e.Kind, "timestamp": at, "data": map[string]any{
		"id": e.ID(), "kind": e.Kind, "createdAt": at, "byService": e.ByService,
		"actor": object(e.Actor), "subject": object(e.Subject), "recipient": object(e.Recipient),
		"reaction": e.Reaction, "notice": notice,
	}}
}

// Post is the job that posts one webhook.
func (s *Service) Post(ctx context.Context, job eventlog.WebhookArgs) error {
	if s.opts.Endpoint == nil {
		return errors.New("this process has no FEEDLINE_WEBHOOK_URL")
	}
	start := time.Now()
	result, err := s.opts.Endpoint.post(ctx, job.ID, []byte(job.Body))
	s.metrics.attempts.WithLabelValues(result).Inc()
	if err != nil {
		s.opts.Fallback(ctx, "post webhook", err)
		pace.Sleep(ctx, failureTakes-time.Since(start))
	}
	return err
}
