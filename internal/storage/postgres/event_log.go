package postgres

import (
	"context"
	"fmt"
	"time"

	"github.com/uptrace/bun"
	"github.com/uptrace/bun/dialect/pgdialect"

	"github.com/feedline/feedline/internal/social"
)

// EventBatch is how many events one statement numbers or deletes.
const EventBatch = 5_000

// EventLog is how the log stands.
type EventLog struct {
	Start      social.EventCursor // just before the oldest event that is kept
	Last       int64              // the number of the newest event
	Queued     *int64             // of the last event considered for a webhook; nil until there is an endpoint
	Unnumbered bool               // whether committed events wait for their numbers
	OldestAge  social.Millis      // zero with no events
}

// EventLog returns how the log stands.
func (s *Store) EventLog(ctx context.Context) (log EventLog, err error) {
	err = s.db.One(ctx, `
		SELECT expired_number, `+eventKeySQL("expired_id")+`, coalesce((SELECT max(number) FROM events), expired_number), queued_number,
			(SELECT min(position) FROM unnumbered_events) IS NOT NULL,
			coalesce(now_ms() - (SELECT created_ms FROM events ORDER BY number LIMIT 1), 0)
		FROM event_log`, nil, &log.Start.Number, &log.Start.Key, &log.Last, &log.Queued, &log.Unnumbered, &log.OldestAge)
	return log, err
}

func eventKeySQL(column string) string { return `replace(` + column + `::text, '-', '')` }

// NumberEvents moves a batch of committed events to the end of the log.
func (s *Store) NumberEvents(ctx context.Context) error {
	// Whatever the database's default, the function must see what committed while it waited for its lock.
	return s.db.Exec(ctx, fmt.Sprintf(`SET TRANSACTION ISOLATION LEVEL READ COMMITTED; SELECT number_events(%d)`, EventBatch))
}

// ExpireEvents deletes a batch from the start of the log, up to the first event that is younger than
// keep, or that is younger than keepUnqueued and still to be considered for a webhook. It reports whether
// the batch was full.
func (s *Store) ExpireEvents(ctx context.Context, keep, keepUnqueued time.Duration) (more bool, err error) {
	err = s.db.Unprepared(ctx, `
		WITH first_kept AS (
			SELECT coalesce(min(number), (SELECT expired_number FROM event_log) + $3 + 1) AS number FROM events
			WHERE number BETWEEN (SELECT expired_number FROM event_log) AND (SELECT expired_number FROM event_log) + $3
			AND (created_ms >= (SELECT now_ms()) - $1
				OR (number > (SELECT queued_number FROM event_log) AND created_ms >= (SELECT now_ms()) - $2))
		), expired AS (
			DELETE FROM events WHERE number BETWEEN (SELECT expired_number FROM event_log) AND (SELECT number - 1 FROM first_kept)
			RETURNING number, id
		), noted AS (
			UPDATE event_log SET expired_number = last.number, expired_id = last.id
			FROM (SELECT * FROM expired ORDER BY number DESC LIMIT 1) last WHERE expired_number < last.number)
		SELECT count(*) = $3 FROM expired`,
		[]any{keep.Milliseconds(), keepUnqueued.Milliseconds(), EventBatch}, &more)
	return more, err
}

// EventKeys returns the keys of the events with these numbers, and of the last that expired, by number.
func (s *Store) EventKeys(ctx context.Context, numbers ...int64) (map[int64]string, error) {
	keys := map[int64]string{}
	var row social.EventCursor
	err := s.db.Each(ctx, `
		SELECT number, `+eventKeySQL("id")+` FROM events WHERE number = ANY ($1)
		UNION ALL SELECT expired_number, `+eventKeySQL("expired_id")+` FROM event_log`,
		[]any{numbers}, []any{&row.Number, &row.Key}, func() { keys[row.Number] = row.Key })
	return keys, err
}

// EventSpan asks for up to Limit events whose numbers are above After and at most UpTo.
type EventSpan struct {
	After, UpTo int64
	Kinds       []social.EventKind // nil for all
	Limit       int
}

type eventRow struct {
	bun.BaseModel `bun:"table:events"`
	Number        int64
	Key           string `bun:",scanonly"`
	Kind          social.EventKind
	CreatedAt     social.Millis `bun:"created_ms"`
	ByService     bool

	Actor, Subject, Recipient                               string
	ActorExternalID, SubjectExternalID, RecipientExternalID *string
}

// Events returns the events of a span, oldest first.
func (s *Store) Events(ctx context.Context, span EventSpan) ([]*social.LoggedEvent, error) {
	var rows []eventRow
	query := s.db.Select(&rows).ColumnExpr(`?Columns, `+eventKeySQL("id")+` AS key`).
		Where("number > ? AND number <= ?", span.After, span.UpTo).Order("number").Limit(int64(span.Limit))
	if span.Kinds != nil {
		query.Where("kind = ANY (?::text[])", pgdialect.Array(span.Kinds))
	}
	_, err := s.db.Scan(ctx, query)
	events := make([]*social.LoggedEvent, len(rows))
	for i, row := range rows {
		events[i] = &social.LoggedEvent{
			Cursor: social.EventCursor{Number: row.Number, Key: row.Key}, Kind: row.Kind, CreatedAt: row.CreatedAt, ByService: row.ByService,
			Actor:     eventObject(row.Actor, row.ActorExternalID),
			Subject:   eventObject(row.Subject, row.SubjectExternalID),
			Recipient: eventObject(row.Recipient, row.RecipientExternalID),
		}
	}
	return events, err
}

func eventObject(id string, externalID *string) *social.EventObject {
	ref := social.ParseRef(id)
	return onlyIf(ref.ID != 0, &social.EventObject{Ref: ref, ExternalID: externalID})
}
