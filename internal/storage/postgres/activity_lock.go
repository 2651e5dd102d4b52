package postgres

import (
	"slices"

	"github.com/feedline/feedline/internal/base/collect"
	"github.com/feedline/feedline/internal/social"
	"github.com/feedline/feedline/internal/storage/postgres/db"
)

// LockSubjects keeps the posts and groups that some activities are about, and their comments, from being deleted
// until the transaction ends. It returns the owner of each activity's subject, or zero if either is gone. For a
// group that is the activity's recipient.
func (t *Tx) LockSubjects(activities []social.Activity) ([]social.ID, error) {
	var posts, groupIDs []social.ID
	for _, a := range activities {
		if a.Subject.Kind.IsPost() {
			posts = append(posts, a.Subject.ID)
		}
		if a.Subject.Kind == social.KindGroup {
			groupIDs = append(groupIDs, a.Subject.ID)
		}
		if a.Comment != 0 {
			posts = append(posts, a.Comment)
		}
	}
	authors := map[social.ID]social.ID{}
	if len(posts) > 0 {
		type post struct{ ID, Author social.ID }
		if err := db.ForEach(t.ctx, t.tx, `SELECT id, author_id FROM posts WHERE id = ANY (@ids::bigint[]) ORDER BY id FOR `+t.rowLock("KEY SHARE"),
			db.Args{"ids": posts}, func(p post) { authors[p.ID] = p.Author }); err != nil {
			return nil, err
		}
	}
	groups, err := t.HoldGroups(groupIDs...)
	return collect.Map(activities, func(a social.Activity) social.ID {
		switch {
		case a.Comment != 0 && authors[a.Comment] == 0:
			return 0
		case a.Subject.Kind == social.KindUser:
			return a.Subject.ID
		case groups[a.Subject.ID] != nil:
			return a.Recipient
		default:
			return authors[a.Subject.ID]
		}
	}), err
}

// LockNotifications makes three things wait until the transaction ends: deleting the activities' actors and
// recipients, other jobs on the same subjects, and marking their notifications as read. It returns the
// activities that it has locked, which leaves out those whose users are gone.
func (t *Tx) LockNotifications(activities []social.Activity) (locked []social.Activity, err error) {
	locked = slices.Clone(activities)
	for _, lock := range []func([]social.Activity) ([]social.Activity, error){t.lockActorsAndRecipients, t.lockOutOtherJobs, t.lockUnread} {
		if len(locked) > 0 && err == nil {
			locked, err = lock(locked)
		}
	}
	return locked, err
}

func (t *Tx) lockActorsAndRecipients(activities []social.Activity) ([]social.Activity, error) {
	var users []social.ID
	for _, a := range activities {
		users = append(users, a.Actor, a.Recipient)
	}
	alive, err := t.HoldUsers(users...)
	return slices.DeleteFunc(activities, func(a social.Activity) bool { return !alive[a.Actor] || !alive[a.Recipient] }), err
}

func (t *Tx) lockOutOtherJobs(activities []social.Activity) ([]social.Activity, error) {
	query := `SELECT id FROM unnest(@subjects::bigint[]) id, pg_advisory_xact_lock(id)`
	if t.skipsHeldRows {
		query = `SELECT id FROM unnest(@subjects::bigint[]) id WHERE pg_try_advisory_xact_lock(id)`
	}
	subjects, err := t.idSet(query, activityArgs(activities))
	return slices.DeleteFunc(activities, func(a social.Activity) bool { return !subjects[a.Subject.ID] }), err
}

// lockUnread locks the unread notifications. It runs as a separate statement after lockOutOtherJobs, so that it
// sees those that the previous job created.
func (t *Tx) lockUnread(activities []social.Activity) ([]social.Activity, error) {
	held, err := t.idSet(`
		SELECT activity.subject FROM `+crowdsSQL+`, LATERAL (`+unreadSQL()+`) unread
		WHERE NOT EXISTS (SELECT FROM notifications WHERE id = unread.id FOR `+t.rowLock("UPDATE")+`)`, activityArgs(activities))
	return slices.DeleteFunc(activities, func(a social.Activity) bool { return t.skipsHeldRows && held[a.Subject.ID] }), err
}
