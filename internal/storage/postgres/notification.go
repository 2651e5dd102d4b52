package postgres

import (
	"context"
	"fmt"

	"github.com/feedline/feedline/internal/base/collect"
	"github.com/feedline/feedline/internal/social"
	"github.com/feedline/feedline/internal/storage/postgres/db"
	"github.com/feedline/feedline/internal/storage/postgres/rule"
)

// inLaneSQL returns a FROM clause for the viewer's notifications in rule.Lane that they see, and that meet a condition.
func inLaneSQL(v rule.Viewer, condition string) string {
	return `notifications n WHERE lane = ` + rule.Lane + ` AND ` + condition + ` AND ` + v.SeesNotification()
}

// notificationList returns a query for the entries of a list of the viewer's notifications that meet a condition.
func notificationList(v rule.Viewer, query social.ListQuery, condition string) string {
	entries := firstInSpan(`SELECT updated_ms, id, 'notification'::text FROM `+inLaneSQL(v, condition), query.OldestFirst)
	return `SELECT entry.* FROM ` + v.NotificationLanes() + `, LATERAL ` + entries + ` entry`
}

// notificationsSQL returns a query for the notifications in an array of ids, each with a page of its actors.
// A notification with more actors than that takes its stored count, less the silenced and deleted users
// among them. To find those, it reads the actors or looks up each such user, whichever are fewer.
func notificationsSQL(v rule.Viewer, ids string) string {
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
		WHERE (SELECT %[1]s) AND page.actors IS NOT NULL`,
		v.SeesNotificationIf("true"), v.SeenActivities(), v.UncountedActors(), social.MaxPageSize, ids)
}

// Notifications returns a user's notifications with these ids, in order, with nil for any other id
// and for one that they do not see.
func (s *Store) Notifications(ctx context.Context, recipient social.ID, ids []social.ID) ([]*social.Notification, error) {
	v, args := rule.ViewerOf(social.Caller{UserID: recipient})
	return s.readNotifications(ctx, notificationsSQL(v, `(SELECT @ids::bigint[])`), args, ids)
}

// AnyonesNotifications is Notifications for a service. Each is as its own recipient sees it.
func (s *Store) AnyonesNotifications(ctx context.Context, ids []social.ID) ([]*social.Notification, error) {
	return s.readNotifications(ctx, `
		SELECT shown.* FROM notifications own, LATERAL (`+notificationsSQL(rule.Viewer{ID: "own.recipient_id"}, `ARRAY[own.id]`)+` OFFSET 0) shown
		WHERE own.id = ANY ((SELECT @ids::bigint[])::bigint[])`, db.Args{}, ids)
}

// notificationRecord is a row of notificationsSQL.
type notificationRecord struct {
	ID          social.ID
	Kind        social.ActivityKind
	SubjectKind social.Kind
	SubjectID   social.ID
	Read        bool
	UpdatedAt   social.Millis
	Actors      []social.ID
	CommentID   social.ID
	ActorCount  int
}

func (s *Store) readNotifications(ctx context.Context, query string, args db.Args, ids []social.ID) ([]*social.Notification, error) {
	args["ids"] = ids
	found := map[social.ID]*social.Notification{}
	err := db.ForEach(ctx, s.db.Reads(), query, args, func(n notificationRecord) {
		found[n.ID] = &social.Notification{
			ID: n.ID, Kind: n.Kind, Subject: social.Ref{Kind: n.SubjectKind, ID: n.SubjectID}, CommentID: n.CommentID,
			Actors: n.Actors, ActorCount: n.ActorCount, Read: n.Read, UpdatedAt: n.UpdatedAt,
		}
	})
	return collect.Map(ids, func(id social.ID) *social.Notification { return found[id] }), err
}

// UnreadCount counts the unread notifications that a user sees.
func (s *Store) UnreadCount(ctx context.Context, recipient social.ID) (int, error) {
	v, args := rule.ViewerOf(social.Caller{UserID: recipient})
	return db.QueryRow[int](ctx, s.db.Reads(), `
		SELECT sum(unread.count)::bigint FROM `+v.NotificationLanes()+`, LATERAL (SELECT count(*) FROM `+inLaneSQL(v, `read_ms IS NULL`)+`) unread`, args)
}

// MarkRead marks as read those of a user's notifications that are among ids or were last updated
// at or before upTo. It returns the newest limit of those that changed.
func (t *Tx) MarkRead(recipient social.ID, ids []social.ID, upTo social.Millis, limit int) ([]social.ID, error) {
	v, args := rule.ViewerOf(social.Caller{UserID: recipient})
	args["ids"], args["up_to"], args["limit"] = ids, upTo, limit
	return db.Query[social.ID](t.ctx, t.tx, `
		WITH marked AS (
			UPDATE notifications SET read_ms = (SELECT now_ms()) WHERE id = ANY (ARRAY(
				SELECT id FROM notifications n WHERE read_ms IS NULL AND `+v.SeesNotification()+`
					AND (id = ANY (@ids::bigint[]) OR (lane = ANY (ARRAY(SELECT * FROM `+v.NotificationLanes()+`)) AND updated_ms <= @up_to))
				ORDER BY id FOR NO KEY UPDATE))
			RETURNING id, updated_ms)
		SELECT id FROM marked ORDER BY updated_ms DESC, id DESC LIMIT @limit::int`, args)
}

// Notified is an activity that a notification has gained.
type Notified struct {
	social.Activity
	Notification social.ID
}

// RecordNotified records a NOTIFIED event for each of some activities, with a notice of how things stand now.
// It passes over one whose actor the recipient has silenced since the job began.
func (t *Tx) RecordNotified(byService bool, notified []Notified) error {
	if !t.store.opts.RecordEvents {
		return nil
	}
	named := func(kind social.Kind, id social.ID, externalID *string) *social.EventObject {
		return onlyIf(id != 0, &social.EventObject{Ref: social.Ref{Kind: kind, ID: id}, ExternalID: externalID})
	}
	postSQL := func(id string) string {
		return `LATERAL (SELECT id, kind::text, subject_id, ` + postExternalIDSQL + ` AS external_id FROM posts WHERE id = ` + id + ` OFFSET 0)`
	}
	v := rule.Viewer{ID: "recipient"}
	args := activityArgs(collect.Map(notified, func(n Notified) social.Activity { return n.Activity }))
	args["most"] = social.MaxNoticeCount
	rows, err := db.Query[struct {
		Kind                                               social.ActivityKind
		Post, Comment, Group                               social.ID
		PostKind                                           social.Kind
		PostExternalID, CommentExternalID, GroupExternalID *string
		Unread                                             int
		Places                                             []int64 // of the crowd's activities whose actors are not silenced, from 1
	}](t.ctx, t.tx, `
		WITH unread AS MATERIALIZED (
			SELECT recipient, (SELECT count(*) FROM (
				SELECT FROM `+v.NotificationLanes()+`, LATERAL (SELECT FROM `+inLaneSQL(v, `read_ms IS NULL`)+` OFFSET 0) n LIMIT @most::int) some_unread)
			FROM (SELECT DISTINCT unnest(@recipients::bigint[])) recipients (recipient))
		SELECT activity.kind, coalesce(post.id, 0), coalesce(said.id, 0), coalesce(in_group.id, 0), coalesce(post.kind, ''),
			post.external_id, said.external_id, in_group.external_id, unread.count,
			ARRAY(SELECT n FROM `+crowdActorsSQL+` WHERE NOT EXISTS (`+rule.Silenced("recipient")+` AND hidden_id = actor OFFSET 0))
		FROM `+crowdsSQL+` JOIN unread USING (recipient)
			LEFT JOIN LATERAL (SELECT id, external_id FROM groups WHERE id = activity.subject OFFSET 0) in_group ON true
			LEFT JOIN `+postSQL("activity.comment")+` said ON said.subject_id IS NOT NULL
			LEFT JOIN `+postSQL("coalesce(said.subject_id, nullif(activity.comment, 0), activity.subject)")+` post ON true`, args)
	if err != nil {
		return err
	}
	notices := make([]*social.Notice, len(notified))
	for _, row := range rows {
		notice := &social.Notice{
			Kind: row.Kind, UnreadCount: row.Unread, Post: named(row.PostKind, row.Post, row.PostExternalID),
			Comment: named(social.KindComment, row.Comment, row.CommentExternalID), Group: named(social.KindGroup, row.Group, row.GroupExternalID),
		}
		for _, place := range row.Places {
			notices[place-1] = notice
		}
	}
	var events []social.Event
	for i, n := range notified {
		if notices[i] != nil {
			events = append(events, social.Event{
				Kind: social.EventNotified, Actor: social.UserRef(n.Actor), Recipient: social.UserRef(n.Recipient),
				Subject: social.Ref{Kind: social.KindNotification, ID: n.Notification}, EventDetails: social.EventDetails{Notice: notices[i]},
			})
		}
	}
	return t.RecordAs(byService, events...)
}
