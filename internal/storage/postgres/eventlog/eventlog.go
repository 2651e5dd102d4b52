// Package eventlog numbers, reads and expires the events that writes have recorded, and queues their webhooks.
package eventlog

import (
	"context"
	"fmt"
	"time"

	"github.com/uptrace/bun"
	"github.com/uptrace/bun/dialect/pgdialect"

	"github.com/feedline/feedline/internal/social"
	"github.com/feedline/feedline/internal/storage/postgres/db"
)

// Log is the events of one database.
type Log struct {
	db      *db.DB
	timeout time.Duration // of one transaction
}

// New returns a Log.
func New(database *db.DB, timeout time.Duration) *Log {
	return &Log{db: database, timeout: timeout}
}

// EventBatch is how many events one statement numbers or deletes.
const EventBatch = 5_000

// State is how the log stands.
type State struct {
	social.EventCursor               // its start: just before the oldest event that is kept
	Last               int64         // the number of the newest event
	Queued             *int64        // of the last event considered for a webhook; nil until there is an endpoint
	Unnumbered         bool          // whether committed events wait for their numbers
	OldestAge          social.Millis // zero with no events
}

// State returns how the log stands.
func (l *Log) State(ctx context.Context) (State, error) {
	// A plan that was kept from a time when these tables were empty would read them whole.
	return db.QueryRow[State](ctx, l.db.UnpreparedRead(), `
		SELECT expired_number, `+eventKeySQL("expired_id")+`, coalesce((SELECT max(number) FROM events), expired_number), queued_number,
			(SELECT min(position) FROM unnumbered_events) IS NOT NULL,
			coalesce(now_ms() - (SELECT created_ms FROM events ORDER BY number LIMIT 1), 0)
		FROM event_log`, nil)
}

func eventKeySQL(column string) string { return `replace(` + column + `::text, '-', '')` }

// NumberEvents moves a batch of committed events to the end of the log.
func (l *Log) NumberEvents(ctx context.Context) error {
	// Whatever the database's default, the function must see what committed while it waited for its lock.
	return db.Exec(ctx, l.db.Writes(), fmt.Sprintf(`SET TRANSACTION ISOLATION LEVEL READ COMMITTED; SELECT number_events(%d)`, EventBatch), nil)
}

// ExpireEvents deletes a batch from the start of the log, up to the first event that is younger than
// keep, or that is younger than keepUnqueued and still to be considered for a webhook. It reports whether
// the batch was full.
func (l *Log) ExpireEvents(ctx context.Context, keep, keepUnqueued time.Duration) (more bool, err error) {
	return db.QueryRow[bool](ctx, l.db.Unprepared(), `
		WITH first_kept AS (
			SELECT coalesce(min(number), (SELECT expired_number FROM event_log) + @batch + 1) AS number FROM events
			WHERE number BETWEEN (SELECT expired_number FROM event_log) AND (SELECT expired_number FROM event_log) + @batch
			AND (created_ms >= (SELECT now_ms()) - @keep
				OR (number > (SELECT queued_number FROM event_log) AND created_ms >= (SELECT now_ms()) - @keep_unqueued))
		), expired AS (
			DELETE FROM events WHERE number BETWEEN (SELECT expired_number FROM event_log) AND (SELECT number - 1 FROM first_kept)
			RETURNING number, id
		), noted AS (
			UPDATE event_log SET expired_number = last.number, expired_id = last.id
			FROM (SELECT * FROM expired ORDER BY number DESC LIMIT 1) last WHERE expired_number < last.number)
		SELECT count(*) = @batch FROM expired`,
		db.Args{"keep": keep.Milliseconds(), "keep_unqueued": keepUnqueued.Milliseconds(), "batch": EventBatch})
}

// EventKeys returns the keys of the events with these numbers, and of the last that expired, by number.
func (l *Log) EventKeys(ctx context.Context, numbers ...int64) (map[int64]string, error) {
	keys := map[int64]string{}
	err := db.ForEach(ctx, l.db.Reads(), `
		SELECT number, `+eventKeySQL("id")+` FROM events WHERE number = ANY (@numbers)
		UNION ALL SELECT expired_number, `+eventKeySQL("expired_id")+` FROM event_log`,
		db.Args{"numbers": numbers}, func(row social.EventCursor) { keys[row.Number] = row.Key })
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
	Details       social.EventDetails `bun:"type:json"`

	Actor, Subject, Recipient                               string
	ActorExternalID, SubjectExternalID, RecipientExternalID *string
}

// Events returns the events of a span, oldest first.
func (l *Log) Events(ctx context.Context, span EventSpan) ([]*social.LoggedEvent, error) {
	var rows []eventRow
	query := l.db.Select(&rows).ColumnExpr(`?Columns, `+eventKeySQL("id")+` AS key`).
		Where("number > ? AND number <= ?", span.After, span.UpTo).Order("number").Limit(int64(span.Limit))
	if span.Kinds != nil {
		query.Where("kind = ANY (?::text[])", pgdialect.Array(span.Kinds))
	}
	_, err := l.db.Scan(ctx, query)
	events := make([]*social.LoggedEvent, len(rows))
	for i, row := range rows {
		events[i] = &social.LoggedEvent{
			Cursor: social.EventCursor{Number: row.Number, Key: row.Key}, Kind: row.Kind, CreatedAt: row.CreatedAt, ByService: row.ByService,
			EventDetails: row.Details,
			Actor:        eventObject(row.Actor, row.ActorExternalID),
			Subject:      eventObject(row.Subject, row.SubjectExternalID),
			Recipient:    eventObject(row.Recipient, row.RecipientExternalID),
		}
	}
	return events, err
}

func eventObject(id string, externalID *string) *social.EventObject {
	ref := social.ParseRef(id)
	if ref.ID == 0 {
		return nil
	}
	return &social.EventObject{Ref: ref, ExternalID: externalID}
}
