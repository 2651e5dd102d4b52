package postgres

import (
	"context"
	"fmt"

	"github.com/feedline/feedline/internal/base/collect"
	"github.com/feedline/feedline/internal/social"
	"github.com/feedline/feedline/internal/storage/postgres/db"
	"github.com/feedline/feedline/internal/storage/postgres/jobs"
	"github.com/feedline/feedline/internal/storage/postgres/rule"
	"github.com/feedline/feedline/internal/storage/postgres/tables"
)

// Notify queues one job that updates notifications for some activities that were done or undone.
func (t *Tx) Notify(activities ...social.Activity) error {
	if len(activities) == 0 {
		return nil
	}
	return t.enqueue(NotifyJob, jobs.Quick, NotifyArgs{Activities: activities, ByService: t.byService()})
}

// activitiesSQL is a table of the activities in activityArgs, which must have their recipients.
const activitiesSQL = `unnest(@kinds::text[], @actors::bigint[], @subjects::bigint[], @comments::bigint[], @recipients::bigint[])
	WITH ORDINALITY activity (kind, actor, subject, comment, recipient, n)`

// crowdsSQL is activitiesSQL with one row for each crowd: the activities that differ only in their actor. Within a lateral
// subquery over crowdActorsSQL, PostgreSQL works out once for the crowd whatever does not depend on the actor.
const (
	crowdsSQL      = `(SELECT kind, subject, comment, recipient, array_agg(n) AS places FROM ` + activitiesSQL + ` GROUP BY 1, 2, 3, 4) activity`
	crowdActorsSQL = `(SELECT n, (@actors::bigint[])[n] FROM (SELECT unnest(places)) places (n)) actors (n, actor)`
)

func activityArgs(activities []social.Activity) db.Args {
	return db.Args{
		"kinds":      collect.Map(activities, func(a social.Activity) string { return string(a.Kind) }),
		"actors":     collect.Map(activities, func(a social.Activity) int64 { return int64(a.Actor) }),
		"subjects":   collect.Map(activities, func(a social.Activity) int64 { return int64(a.Subject.ID) }),
		"comments":   collect.Map(activities, func(a social.Activity) int64 { return int64(a.Comment) }),
		"recipients": collect.Map(activities, func(a social.Activity) int64 { return int64(a.Recipient) }),
	}
}

// readAfterSQL returns a query for the recipient's notifications of an activity's kind and subject that
// are unread, or were read after a time. Its conditions are written so that only the index
// notifications_by_subject_and_kind fits them. While the table is small, the planner might otherwise
// settle on reading every unread notification, or all of the recipient's. A recipient of zero is anyone.
func readAfterSQL(time string) string {
	return `SELECT id FROM notifications WHERE subject_id = activity.subject AND coalesce(read_ms, 9223372036854775807) > ` + time + `
		AND kind = activity.kind AND activity.recipient IN (recipient_id + 0, 0) OFFSET 0`
}

// unreadSQL returns a query for the recipient's unread notification of an activity's kind and subject. There is at most one.
func unreadSQL() string { return readAfterSQL(`9223372036854775806`) }

// ActivityState is how an activity stands now.
type ActivityState struct {
	DoneAt *social.Millis // nil if it has been undone
	Seen   bool           // the recipient can see the actor and any comment, and has not muted or blocked them
	Muted  bool           // the recipient wants no notification of this kind, or from this thread
	Redone bool           // it was undone within social.RedoneWithin, after the recipient had been told
	Told   bool           // the recipient has been notified of this very post, or of such an act within social.QuietFor
}

// ActivityStates returns how some locked activities stand now. It runs one statement for each kind.
func (t *Tx) ActivityStates(activities []social.Activity) (map[social.Activity]ActivityState, error) {
	byKind := map[social.ActivityKind][]social.Activity{}
	for _, activity := range activities {
		byKind[activity.Kind] = append(byKind[activity.Kind], activity)
	}
	states := make(map[social.Activity]ActivityState, len(activities))
	for kind, activities := range byKind {
		query, err := activityStateSQL(kind)
		if err != nil {
			return nil, err
		}
		args := activityArgs(activities)
		args["quiet"], args["redone"] = social.QuietFor.Milliseconds(), social.RedoneWithin.Milliseconds()
		found, err := db.Query[ActivityState](t.ctx, t.tx, query, args)
		if err != nil {
			return nil, err
		}
		for i, state := range found {
			states[activities[i]] = state
		}
	}
	return states, nil
}

// activityStateSQL returns a query for the ActivityState of each activity of one kind.
func activityStateSQL(kind social.ActivityKind) (string, error) {
	var done string // a FROM clause for the row that the activity made
	comment, told := `NULL::bigint`, recentActsSQL(`NOT accepted`)
	switch kind {
	case social.ActivityFollow:
		done = tables.Follows.Row("actor", "activity.subject")
	case social.ActivityFollowRequest:
		done = tables.FollowRequests.Row("actor", "activity.subject")
	case social.ActivityFollowAccepted:
		// Each acceptance is news, because the recipient has asked for it.
		done = tables.Follows.Row("activity.recipient", "coalesce(nullif(activity.subject, activity.recipient), actor)")
		told = recentActsSQL(`acted_ms = (SELECT created_ms FROM ` + done + `)`)
	case social.ActivityLike:
		done = tables.Likes.Row("actor", "activity.subject")
	case social.ActivityRepost:
		done = tables.Reposts.Row("actor", "activity.subject")
	case social.ActivityComment, social.ActivityReply:
		done, comment, told = `posts WHERE id = activity.comment`, `activity.comment`, toldOfPostSQL
	case social.ActivityMention:
		done, comment, told = `posts WHERE id = activity.comment AND activity.recipient = ANY (mention_ids)`, `activity.comment`, toldOfPostSQL
	case social.ActivityPosted: // NextFollowersToNotify decides those.
	}
	if done == "" {
		return "", fmt.Errorf("unexpected activity %q", kind)
	}
	seen := rule.Viewer{ID: "activity.recipient"}.SeesActivity("actor", comment)
	if kind == social.ActivityFollowRequest {
		seen += ` AND (activity.subject = activity.recipient OR ` + tables.Admins.Has("activity.recipient", "activity.subject") + `)`
	}
	return `SELECT done_at, seen, muted, redone, told FROM ` + crowdsSQL + `, LATERAL (
			SELECT n, (SELECT created_ms FROM ` + done + `), ` + seen + `, ` + mutedSQL + `, ` + redoneSQL + `, EXISTS (` + told + ` OFFSET 0)
			FROM ` + crowdActorsSQL + ` OFFSET 0
		) state (n, done_at, seen, muted, redone, told) ORDER BY n`, nil
}

// mutedSQL is the condition that the recipient has muted the activity's kind, or the thread that its subject is in.
var mutedSQL = `EXISTS (SELECT FROM users WHERE id = activity.recipient AND activity.kind = ANY (muted_kinds) OFFSET 0)
	OR ` + tables.MutedThreads.Has("activity.recipient", "(SELECT coalesce(subject_id, id) FROM posts WHERE id = activity.subject)")

// redoneSQL is the condition that the activity was undone in the last @redone milliseconds.
const redoneSQL = `EXISTS (
	SELECT FROM undone_activities WHERE (actor_id, subject_id, kind, recipient_id) = (actor, activity.subject, activity.kind, activity.recipient)
		AND undone_ms > (SELECT now_ms() - @redone::bigint) OFFSET 0)`

// recentActsSQL returns a query for the actor's rows of notification_acts that meet a condition, in the
// notifications of the activity's kind and subject that are unread or were read in the last @quiet milliseconds.
func recentActsSQL(condition string) string {
	return `
		SELECT acted.ctid FROM (SELECT unnest(ARRAY(` + readAfterSQL(`(SELECT now_ms() - @quiet::bigint)`) + `))) recent (id), LATERAL (
			SELECT ctid FROM notification_acts WHERE notification_id = recent.id AND actor_id = actor AND ` + condition + ` OFFSET 0) acted`
}

// toldOfPostSQL is a query for the recipient's notifications of the activity's post, of any kind. An unread
// mention that an edit has removed does not count, because it is about to be taken out. For a blog or a question
// it looks only at mentions, because millions of followers may have been told that it was posted.
const toldOfPostSQL = `
	SELECT FROM unnest(CASE WHEN (SELECT kind FROM posts WHERE id = activity.comment) = 'comment'
		THEN ARRAY(SELECT notification_id FROM notification_acts WHERE comment_id = activity.comment)
		ELSE ARRAY(SELECT id FROM notifications WHERE subject_id = activity.comment AND kind = 'mention' AND actor_count > 0) END) notification,
		LATERAL (SELECT * FROM notifications WHERE id = notification OFFSET 0) told
	WHERE told.recipient_id = activity.recipient AND (
		told.kind <> 'mention' OR told.read_ms IS NOT NULL
		OR EXISTS (SELECT FROM posts WHERE id = activity.comment AND activity.recipient = ANY (mention_ids)))`

// MarkAcceptedRequests takes requests to follow that have just ended, and marks in their notifications
// those that ended in a follow. If that user asks again, it notifies again.
func (t *Tx) MarkAcceptedRequests(ended []social.Pair) error {
	if len(ended) == 0 {
		return nil
	}
	args := activityArgs(collect.Map(ended, func(request social.Pair) social.Activity {
		return social.Activity{Kind: social.ActivityFollowRequest, Actor: request.User, Subject: social.Ref{ID: request.Object}}
	}))
	args["quiet"] = social.QuietFor.Milliseconds()
	return t.exec(`
		UPDATE notification_acts SET accepted = true WHERE ctid = ANY (ARRAY(
			SELECT request.ctid FROM `+activitiesSQL+`, LATERAL (`+recentActsSQL(`NOT accepted`)+`) request
			WHERE `+tables.Follows.Has("activity.actor", "activity.subject")+`))`, args)
}

// DoneActivity is an activity that has not been undone, and its time.
type DoneActivity struct {
	social.Activity
	At social.Millis
}

// AddActivities adds each locked activity to its recipient's unread notification of its kind and subject,
// which it creates if there is none. It returns the id of each activity's notification.
func (t *Tx) AddActivities(done []DoneActivity) ([]social.ID, error) {
	if len(done) == 0 {
		return nil, nil
	}
	args := activityArgs(collect.Map(done, func(a DoneActivity) social.Activity { return a.Activity }))
	args["subject_kinds"] = collect.Map(done, func(a DoneActivity) string { return string(a.Subject.Kind) })
	args["times"] = collect.Map(done, func(a DoneActivity) int64 { return int64(a.At) })
	// A notification that has acts is only locked here. The trigger on notification_acts then gives it a new time.
	if err := t.exec(`
		INSERT INTO notifications AS n (recipient_id, kind, subject_id, subject_kind)
		SELECT recipient, kind, subject, subject_kind
		FROM unnest(@recipients::bigint[], @kinds::text[], @subjects::bigint[], @subject_kinds::text[]::kind[])
			WITH ORDINALITY activity (recipient, kind, subject, subject_kind, place) GROUP BY 1, 2, 3, 4 ORDER BY min(place)
		ON CONFLICT (subject_id, kind, recipient_id) WHERE read_ms IS NULL
		DO UPDATE SET updated_ms = greatest(n.updated_ms, now_ms()) WHERE n.actor_count = 0`, args); err != nil {
		return nil, err
	}
	// Each notification is there now. Asked for in this way, it can be found only by the unique index, and not among
	// the million others that one post may have.
	const notification = `
		SELECT id FROM notifications WHERE read_ms IS NULL AND (subject_id, kind, recipient_id) >= (activity.subject, activity.kind, activity.recipient)
		ORDER BY subject_id, kind, recipient_id LIMIT 1`
	return db.Query[social.ID](t.ctx, t.tx, `
		INSERT INTO notification_acts (notification_id, actor_id, comment_id, acted_ms)
		SELECT (`+notification+`), actor, nullif(comment, 0), (@times::bigint[])[n] FROM `+activitiesSQL+` RETURNING notification_id`, args)
}

// RemoveActivities takes locked activities out of the unread notifications, and deletes those that are then
// empty. It remembers each as undone, but for a request that was accepted and for an acceptance, which are news each time.
func (t *Tx) RemoveActivities(activities []social.Activity) error {
	if len(activities) == 0 {
		return nil
	}
	changed, err := db.Query[social.ID](t.ctx, t.tx, `
		WITH found AS MATERIALIZED (
			SELECT activity.*, acted.* FROM `+activitiesSQL+`, LATERAL (`+unreadSQL()+`) unread, LATERAL (
				SELECT ctid AS place, accepted FROM notification_acts WHERE notification_id = unread.id AND actor_id = activity.actor OFFSET 0) acted),
		remembered AS (
			INSERT INTO undone_activities SELECT DISTINCT actor, subject, kind, recipient FROM found WHERE NOT accepted AND kind <> 'follow_accepted'
			ON CONFLICT (actor_id, subject_id, kind, recipient_id) DO UPDATE SET undone_ms = DEFAULT)
		DELETE FROM notification_acts WHERE ctid = ANY (ARRAY(SELECT place FROM found)) RETURNING notification_id`, activityArgs(activities))
	if err != nil || len(changed) == 0 {
		return err
	}
	return t.exec(`DELETE FROM notifications WHERE id = ANY (@ids::bigint[]) AND actor_count = 0`, db.Args{"ids": changed})
}

// ForgetUndoneActivities deletes some of the undone activities that are older than social.RedoneWithin, and
// reports whether there may be more.
func (s *Store) ForgetUndoneActivities(ctx context.Context) (more bool, err error) {
	return s.forgetOld(ctx, "undone_activities", "undone_ms", social.RedoneWithin)
}
