package postgres

import (
	"fmt"
	"time"

	"github.com/feedline/feedline/internal/base/collect"
	"github.com/feedline/feedline/internal/social"
	"github.com/feedline/feedline/internal/storage/postgres/db"
	"github.com/feedline/feedline/internal/storage/postgres/jobs"
	"github.com/feedline/feedline/internal/storage/postgres/rule"
	"github.com/feedline/feedline/internal/storage/postgres/tables"
)

// Notify queues one job that brings notifications into step with some activities or their undoing.
func (t *Tx) Notify(activities ...social.Activity) error {
	if len(activities) == 0 {
		return nil
	}
	return t.enqueue(NotifyJob, jobs.Quick, NotifyArgs{Activities: activities, ByService: t.byService()})
}

// activitiesSQL is a table of the activities in activityArgs, which must have their recipients.
const activitiesSQL = `unnest(@kinds::text[], @actors::bigint[], @subjects::bigint[], @comments::bigint[], @recipients::bigint[])
	WITH ORDINALITY activity (kind, actor, subject, comment, recipient, n)`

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
// are unread, or were read after a time. Its conditions suit no index but notifications_by_subject_and_read:
// while the table is small the planner would as soon walk all that are unread, or all of the recipient's.
func readAfterSQL(time string) string {
	return `SELECT id FROM notifications WHERE subject_id = activity.subject AND coalesce(read_ms, 9223372036854775807) > ` + time + `
		AND kind = activity.kind AND recipient_id + 0 = activity.recipient OFFSET 0`
}

// unreadSQL returns a query for the one of those that is unread.
func unreadSQL() string { return readAfterSQL(`9223372036854775806`) }

// ActivityState is how an activity stands now.
type ActivityState struct {
	DoneAt *social.Millis // nil if it has been undone
	Seen   bool           // the recipient can see the actor and any comment, and has not muted or blocked them
	Told   bool           // a notification has it: this very comment, or this follow or like unread or read lately
}

// ActivityStates looks at locked activities, with a statement for each kind. A follow or like read within
// quietFor counts as told.
func (t *Tx) ActivityStates(activities []social.Activity, quietFor time.Duration) (map[social.Activity]ActivityState, error) {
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
		args["quiet"] = quietFor.Milliseconds()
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

func activityStateSQL(kind social.ActivityKind) (string, error) {
	var done string
	comment, told := `NULL::bigint`, `
		SELECT FROM (`+readAfterSQL(`(SELECT now_ms() - @quiet::bigint)`)+`) lately,
			LATERAL (SELECT FROM notification_acts WHERE notification_id = lately.id AND actor_id = activity.actor OFFSET 0) acted`
	switch kind {
	case social.ActivityFollow:
		done = tables.Follows.Row("activity.actor", "activity.subject")
	case social.ActivityFollowRequest:
		done = tables.FollowRequests.Row("activity.actor", "activity.subject")
	case social.ActivityFollowAccepted:
		done = tables.Follows.Row("activity.subject", "activity.actor")
	case social.ActivityLike:
		done = tables.Likes.Row("activity.actor", "activity.subject")
	case social.ActivityRepost:
		done = tables.Reposts.Row("activity.actor", "activity.subject")
	case social.ActivityComment, social.ActivityReply, social.ActivityMention:
		done, comment = `posts WHERE id = activity.comment`, `activity.comment`
		told = `SELECT FROM notification_acts WHERE comment_id = activity.comment
			AND (SELECT recipient_id FROM notifications WHERE id = notification_id) = activity.recipient`
	default:
		return "", fmt.Errorf("unexpected activity %q", kind)
	}
	seen := rule.Viewer{ID: "activity.recipient"}.SeesActivity("activity.actor", comment)
	return `SELECT (SELECT created_ms FROM ` + done + `), ` + seen + `, EXISTS (` + told + ` OFFSET 0) FROM ` + activitiesSQL + ` ORDER BY n`, nil
}

// DoneActivity is an activity that stands, and its time.
type DoneActivity struct {
	social.Activity
	At social.Millis
}

// AddActivities adds each locked activity to its recipient's unread notification of its kind and subject,
// which it makes if need be, and returns those notifications.
func (t *Tx) AddActivities(done []DoneActivity) ([]social.ID, error) {
	if len(done) == 0 {
		return nil, nil
	}
	groupOf := func(a DoneActivity) social.Activity {
		return social.Activity{Kind: a.Kind, Subject: a.Subject, Recipient: a.Recipient}
	}
	var groups []social.Activity
	notifications := map[social.Activity]social.ID{}
	for _, activity := range done {
		if _, seen := notifications[groupOf(activity)]; !seen {
			notifications[groupOf(activity)], groups = 0, append(groups, groupOf(activity))
		}
	}
	args := activityArgs(groups)
	args["subject_kinds"] = collect.Map(groups, func(a social.Activity) string { return string(a.Subject.Kind) })
	type notification struct {
		ID, Recipient social.ID
		Kind          social.ActivityKind
		social.Ref    // the subject
	}
	if err := db.ForEach(t.ctx, t.tx, `
		INSERT INTO notifications AS n (recipient_id, kind, subject_id, subject_kind)
		SELECT * FROM unnest(@recipients::bigint[], @kinds::text[], @subjects::bigint[], @subject_kinds::text[]::kind[])
		ON CONFLICT (subject_id, kind, recipient_id) WHERE read_ms IS NULL DO UPDATE SET updated_ms = greatest(n.updated_ms, now_ms())
		RETURNING id, recipient_id, kind, subject_kind, subject_id`,
		args, func(n notification) {
			notifications[social.Activity{Kind: n.Kind, Subject: n.Ref, Recipient: n.Recipient}] = n.ID
		}); err != nil {
		return nil, err
	}
	ids := collect.Map(done, func(a DoneActivity) social.ID { return notifications[groupOf(a)] })
	args = activityArgs(collect.Map(done, func(a DoneActivity) social.Activity { return a.Activity }))
	args["notifications"], args["times"] = ids, collect.Map(done, func(a DoneActivity) int64 { return int64(a.At) })
	return ids, t.exec(`
		INSERT INTO notification_acts (notification_id, actor_id, comment_id, acted_ms)
		SELECT notification, actor, nullif(comment, 0), at
		FROM unnest(@notifications::bigint[], @actors::bigint[], @comments::bigint[], @times::bigint[]) added (notification, actor, comment, at)`, args)
}

// RemoveActivities takes locked follows and likes out of the unread notifications, and deletes those that have no other.
func (t *Tx) RemoveActivities(activities []social.Activity) error {
	if len(activities) == 0 {
		return nil
	}
	changed, err := db.Query[social.ID](t.ctx, t.tx, `
		DELETE FROM notification_acts WHERE ctid = ANY (ARRAY(
			SELECT acted.ctid FROM `+activitiesSQL+`, LATERAL (`+unreadSQL()+`) unread,
				LATERAL (SELECT ctid FROM notification_acts WHERE notification_id = unread.id AND actor_id = activity.actor OFFSET 0) acted))
		RETURNING notification_id`, activityArgs(activities))
	if err != nil || len(changed) == 0 {
		return err
	}
	return t.exec(`DELETE FROM notifications WHERE id = ANY (@ids::bigint[]) AND actor_count = 0`, db.Args{"ids": changed})
}
