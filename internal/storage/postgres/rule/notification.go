package rule

// This file says what a recipient sees of their notifications. Every read, the unread count and
// marking as read take their conditions from it.

// seesActor returns the condition that the viewer can see the user with an id, and has not silenced them.
func (v Viewer) seesActor(actor string) string {
	return `(` + actor + ` NOT IN (` + Silenced(v.ID) + `) AND ` + v.CanSeeUser(actor) + `)`
}

// UncountedActors returns a query for the users whom a notification's actorCount leaves out. The count
// of a notification with more than a page of actors includes any others whom the viewer does not see.
func (v Viewer) UncountedActors() string {
	return Silenced(v.ID) + ` UNION SELECT id FROM deleted_users`
}

// SeesActivity returns the condition that the viewer sees an activity, given its actor's id and its
// comment's, which may be null. Its subject needs no check, because that is the viewer's own, a source of the post, or the comment itself.
func (v Viewer) SeesActivity(actor, comment string) string {
	return `(` + v.seesActor(actor) + ` AND (` + comment + ` IS NULL OR EXISTS (
		SELECT FROM posts said WHERE said.id = ` + comment + ` AND ` + v.CanSeePost("said") + ` OFFSET 0)))`
}

// hidesThreadOf returns the condition that a post is a comment, and that the viewer cannot see other users' comments
// on its subject. It applies the visibility rule to a copy of the comment that is not hidden, and whose author is nobody.
func (v Viewer) hidesThreadOf(post string) string {
	return `EXISTS (
		SELECT FROM (
			SELECT -1::bigint AS author_id, false AS is_hidden, subject_id, subject_author_id, audience, group_id, in_private_group, expires_ms
			FROM posts WHERE id = ` + post + ` AND subject_id IS NOT NULL OFFSET 0
		) anyones WHERE (` + v.CanSeePost("anyones") + `) IS NOT TRUE OFFSET 0)`
}

// SeesNotification returns the condition that the row n of notifications is the viewer's, and has an
// activity that they see. The latest activity, which the row names, nearly always decides that. The others
// are read only if nothing hides them all: neither their one actor, nor the post that they comment on.
func (v Viewer) SeesNotification() string {
	return v.SeesNotificationIf(`(SELECT true FROM (` + v.SeenActivities() + ` LIMIT 1) first)`)
}

// SeesNotificationIf is SeesNotification with another condition in the place of reading the other activities.
func (v Viewer) SeesNotificationIf(seesAnother string) string {
	return `n.recipient_id = ` + v.ID + ` AND CASE
		WHEN n.actor_count = 0 OR n.subject_id IN (SELECT id FROM uncleared) OR ` + hasEnded("n.subject_id") + ` THEN false
		WHEN ` + v.SeesActivity("n.latest_actor_id", "n.latest_comment_id") + ` THEN true
		WHEN n.actor_count = 1 AND NOT ` + v.seesActor("n.latest_actor_id") + ` THEN false
		WHEN n.latest_comment_id IS NOT NULL AND ` + v.hidesThreadOf("n.latest_comment_id") + ` THEN false
		ELSE ` + seesAnother + ` END`
}

// NotificationLanes returns a table of the lanes that may hold a notification which the viewer sees. A lane
// other than 0 has notifications whose only actor is one user, who has flooded the viewer.
func (v Viewer) NotificationLanes() string {
	return Lanes{Table: "notifications", Column: "lane", List: `recipient_id = ` + v.ID}.Where(v.seesActor(Lane))
}

// SeenActivities returns a query for the latest activity that the viewer sees of each actor of the
// notification n, the most recent actor first. It reads only as far as its caller does.
func (v Viewer) SeenActivities() string {
	return `
		SELECT latest.actor_id, seen.acted_ms, seen.comment_id FROM notification_acts latest, LATERAL (
			SELECT * FROM (
				SELECT latest.acted_ms, latest.comment_id
				UNION ALL (
					SELECT a.acted_ms, a.comment_id FROM notification_acts a
					WHERE a.notification_id = latest.notification_id AND a.actor_id = latest.actor_id AND a.superseded
					ORDER BY a.acted_ms DESC, a.comment_id DESC)
				OFFSET 0
			) act WHERE ` + v.SeesActivity("latest.actor_id", "act.comment_id") + ` LIMIT 1) seen
		WHERE latest.notification_id = n.id AND NOT latest.superseded
		ORDER BY latest.acted_ms DESC, latest.comment_id DESC, latest.actor_id DESC`
}
