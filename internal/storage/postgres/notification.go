package postgres

import (
	"context"
	"fmt"

	"github.com/uptrace/bun/dialect/pgdialect"

	"github.com/feedline/feedline/internal/social"
	"github.com/feedline/feedline/internal/storage/postgres/db"
)

// notificationList returns a query for the entries of the viewer's notifications.
func notificationList(v viewerSQL) string {
	return `SELECT updated_ms, id, 'notification' FROM notifications n WHERE ` + v.seesNotification()
}

// notificationsSQL reads the notifications in an array of ids, each with a page of its actors. If that is
// not all of them, the uncounted are taken off the stored count, by walking them or the actors,
// whichever are fewer.
func notificationsSQL(v viewerSQL, ids string) string {
	return fmt.Sprintf(`
		WITH uncounted (id) AS MATERIALIZED (%[3]s)
		SELECT n.id, n.kind, n.subject_kind, n.subject_id, n.read_ms IS NOT NULL, n.updated_ms, page.actors, coalesce(page.comments[1], 0),
			CASE WHEN cardinality(page.actors) < %[4]d THEN cardinality(page.actors)
			WHEN n.actor_count < (SELECT count(*) FROM uncounted) THEN (
				SELECT count(*) FROM notification_acts WHERE notification_id = n.id AND NOT superseded AND actor_id NOT IN (SELECT id FROM uncounted))
			ELSE n.actor_count - (
				SELECT count(*) FROM uncounted u, LATERAL (
					SELECT FROM notification_acts WHERE notification_id = n.id AND actor_id = u.id ORDER BY superseded LIMIT 1) acted)
			END
		FROM unnest(%[5]s) wanted (id), LATERAL (SELECT * FROM notifications WHERE id = wanted.id OFFSET 0) n, LATERAL (
			SELECT array_agg(actor_id ORDER BY acted_ms DESC, comment_id DESC, actor_id DESC),
				array_agg(comment_id ORDER BY acted_ms DESC, comment_id DESC, actor_id DESC)
			FROM (%[2]s LIMIT %[4]d) seen) page (actors, comments)
		WHERE (SELECT %[1]s)`,
		v.seesNotification(), v.seenActivities(), v.uncountedActors(), social.MaxPageSize, ids)
}

// Notifications returns a user's notifications with these ids, in order, with nil for any other id
// and for one that they do not see.
func (s *Store) Notifications(ctx context.Context, recipient social.ID, ids []social.ID) ([]*social.Notification, error) {
	viewer := social.Caller{UserID: recipient}
	return s.readNotifications(ctx, notificationsSQL(viewerParameter(viewer), `(SELECT @ids::bigint[])`), viewerArgs(viewer), ids)
}

// AnyonesNotifications is Notifications for a service. Each is as its own recipient sees it.
func (s *Store) AnyonesNotifications(ctx context.Context, ids []social.ID) ([]*social.Notification, error) {
	return s.readNotifications(ctx, `
		SELECT shown.* FROM notifications own, LATERAL (`+notificationsSQL(viewerSQL{id: "own.recipient_id"}, `ARRAY[own.id]`)+` OFFSET 0) shown
		WHERE own.id = ANY ((SELECT @ids::bigint[])::bigint[])`, db.Args{}, ids)
}

func (s *Store) readNotifications(ctx context.Context, query string, args db.Args, ids []social.ID) ([]*social.Notification, error) {
	args["ids"] = db.Int64s(ids)
	byID := map[social.ID]*social.Notification{}
	var row social.Notification
	var actors []int64
	err := s.db.Each(ctx, query, []any{args},
		[]any{&row.ID, &row.Kind, &row.Subject.Kind, &row.Subject.ID, &row.Read, &row.UpdatedAt, &actors, &row.CommentID, &row.ActorCount},
		func() {
			row.Actors = db.IDs(actors)
			byID[row.ID] = new(row)
		})
	found := make([]*social.Notification, len(ids))
	for i, id := range ids {
		found[i] = byID[id]
	}
	return found, err
}

// UnreadCount counts the unread notifications that a user sees.
func (s *Store) UnreadCount(ctx context.Context, recipient social.ID) (n int, err error) {
	viewer := social.Caller{UserID: recipient}
	err = s.db.One(ctx, `SELECT count(*) FROM notifications n WHERE read_ms IS NULL AND `+viewerParameter(viewer).seesNotification(),
		[]any{viewerArgs(viewer)}, &n)
	return n, err
}

// MarkRead marks as read those of a user's notifications that are among ids or were last updated
// at or before upTo. It returns the newest limit of those that changed.
func (t *Tx) MarkRead(recipient social.ID, ids []social.ID, upTo social.Millis, limit int) (changed []social.ID, err error) {
	_, err = t.scan(t.bun.NewRaw(`
		WITH marked AS (
			UPDATE notifications SET read_ms = (SELECT now_ms()) WHERE id = ANY (ARRAY(
				SELECT id FROM notifications n
				WHERE read_ms IS NULL AND (id = ANY (?::bigint[]) OR updated_ms <= ?) AND `+viewerValue(social.Caller{UserID: recipient}).seesNotification()+`
				ORDER BY id FOR NO KEY UPDATE))
			RETURNING id, updated_ms)
		SELECT id FROM marked ORDER BY updated_ms DESC, id DESC LIMIT ?`,
		pgdialect.Array(db.Int64s(ids)), upTo, limit), &changed)
	return changed, err
}
