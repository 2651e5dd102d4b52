package postgres

import (
	"time"

	"github.com/feedline/feedline/internal/social"
)

// RecordAct queues the job that brings notifications into step with an act or its undoing.
func (t *Tx) RecordAct(act social.Act) error { return t.enqueue(notifyJob{act}, queueQuick) }

// LockAct holds off the deletion of an act's subject and actor, other jobs on the same notification,
// and marking it read. It gives the subject's owner, or zero if any of the three is gone.
func (t *Tx) LockAct(act social.Act) (owner social.ID, err error) {
	owner = act.Subject.ID
	if act.Subject.Kind != social.KindUser {
		if found, err := t.scan(`SELECT author_id FROM posts WHERE id = ? FOR KEY SHARE`, []any{act.Subject.ID}, &owner); !found {
			return 0, err
		}
	}
	var alive []social.ID
	if _, err := t.scan(`SELECT id FROM users WHERE id IN (?, ?) AND NOT deleted ORDER BY id FOR KEY SHARE`,
		[]any{owner, act.Actor}, &alive); err != nil || (len(alive) < 2 && owner != act.Actor) {
		return 0, err
	}
	if err := t.do(`SELECT pg_advisory_xact_lock(?)`, act.Subject.ID); err != nil {
		return 0, err
	}
	return owner, t.do(`SELECT FROM notifications WHERE subject_id = ? AND kind = ? AND read_ms IS NULL FOR UPDATE`, act.Subject.ID, act.Kind)
}

// ActState is how an act stands now.
type ActState struct {
	DoneAt *social.Millis // nil if it has been undone
	Hidden bool           // the owner has muted the actor, or there is a block
	Told   bool           // a notification has it: this very comment, or this follow or like unread or read lately
}

// ActState looks at a locked act. A follow or like read within quietFor counts as told.
func (t *Tx) ActState(act social.Act, owner social.ID, quietFor time.Duration) (state ActState, err error) {
	done := map[social.ActKind]string{
		social.ActFollow:  `SELECT created_ms FROM follows WHERE follower_id = ?0 AND target_id = ?1`,
		social.ActLike:    `SELECT created_ms FROM likes WHERE user_id = ?0 AND post_id = ?1`,
		social.ActComment: `SELECT created_ms FROM posts WHERE id = ?4 FOR KEY SHARE`,
	}[act.Kind]
	told := `
		SELECT FROM notifications n JOIN notification_acts a ON a.notification_id = n.id
		WHERE a.actor_id = ?0 AND n.subject_id = ?1 AND n.kind = ?3 AND (n.read_ms IS NULL OR n.read_ms > now_ms() - ?5)`
	if act.Kind == social.ActComment {
		told = `SELECT FROM notification_acts WHERE comment_id = ?4`
	}
	_, err = t.scan(`SELECT (`+done+`), EXISTS (SELECT FROM hidden_users WHERE user_id = ?2 AND hidden_id = ?0), EXISTS (`+told+`)`,
		[]any{act.Actor, act.Subject.ID, owner, act.Kind, act.Comment, quietFor.Milliseconds()}, &state.DoneAt, &state.Hidden, &state.Told)
	return state, err
}

// AddAct adds a locked act to the unread notification of its kind and subject, which it makes if
// need be, and gives that notification.
func (t *Tx) AddAct(act social.Act, owner social.ID, at social.Millis) (id social.ID, err error) {
	_, err = t.scan(`
		WITH n AS (
			INSERT INTO notifications AS n (recipient_id, kind, subject_id, subject_kind) VALUES (?, ?, ?, ?)
			ON CONFLICT (subject_id, kind) WHERE read_ms IS NULL DO UPDATE SET updated_ms = greatest(n.updated_ms, now_ms())
			RETURNING id)
		INSERT INTO notification_acts (notification_id, actor_id, comment_id, acted_ms)
		SELECT id, ?, nullif(?, 0), ? FROM n RETURNING notification_id`,
		[]any{owner, act.Kind, act.Subject.ID, act.Subject.Kind, act.Actor, act.Comment, at}, &id)
	return id, err
}

// RemoveAct takes a locked follow or like out of the unread notification, and deletes that if it
// was the only one.
func (t *Tx) RemoveAct(act social.Act) error {
	const unread = `n.subject_id = ?0 AND n.kind = ?1 AND n.read_ms IS NULL`
	if removed, err := t.exec(`DELETE FROM notification_acts USING notifications n WHERE notification_id = n.id AND actor_id = ?2 AND `+unread,
		act.Subject.ID, act.Kind, act.Actor); !removed {
		return err
	}
	return t.do(`DELETE FROM notifications n WHERE `+unread+` AND NOT EXISTS (SELECT FROM notification_acts WHERE notification_id = n.id)`,
		act.Subject.ID, act.Kind)
}
