package postgres

import (
	"context"
	"slices"
	"time"

	"github.com/feedline/feedline/internal/base/collect"
	"github.com/feedline/feedline/internal/social"
	"github.com/feedline/feedline/internal/storage/postgres/clearing"
	"github.com/feedline/feedline/internal/storage/postgres/db"
	"github.com/feedline/feedline/internal/storage/postgres/jobs"
	"github.com/feedline/feedline/internal/storage/postgres/rule"
	"github.com/feedline/feedline/internal/storage/postgres/tables"
)

// Deleting an object takes it out of every answer at once. Clearing it then removes the rows that refer to
// it, such as a post's likes. If those are many, a job does that in short transactions.

const (
	rowsClearedAtOnce = 100   // of each sort, by the write that deletes
	rowsPerStep       = 1_000 // by one transaction of the job
	postsPerStep      = 200
	clearingTurn      = 2 * time.Second // after which the job gives way to others
)

// DeleteUser blanks the row of a locked user, and queues the job that clears what they leave.
func (t *Tx) DeleteUser(user *social.User) error {
	if user.ExternalID != "" {
		if err := t.RememberDeleted(social.ExternalReference(social.KindUser, user.ExternalID)); err != nil {
			return err
		}
	}
	if err := t.exec(`INSERT INTO closed_roots SELECT @user::bigint WHERE `+rule.ClosesTheirComments("@user::bigint"), db.Args{"user": user.ID}); err != nil {
		return err
	}
	blank := accountRow{User: social.User{ID: user.ID}, Deleted: true}
	if err := t.run(t.deleteSessions(user.ID), t.tx.NewUpdate().Model(&blank).WherePK().
		Column("deleted", "external_id", "handle", "handle_key", "name", "avatar_url", "bio", "password_hash", "is_private", "is_suspended", "muted_kinds", "metadata")); err != nil {
		return err
	}
	return t.enqueue(ClearJob, jobs.Bulk, ClearArgs{Ref: user.Ref(), ExternalID: user.ExternalID})
}

// DeletePost deletes a locked post, and clears it. Windows keep its id, and reads leave it out.
func (t *Tx) DeletePost(post *social.Post) error {
	// A new reply locks the comment that it answers before the subject, so this keeps to that order.
	if post.ReplyCount > 0 && post.ReplyCount < rowsClearedAtOnce {
		if err := t.exec(`SELECT FROM posts WHERE reply_to_id = @id ORDER BY id FOR `+forWrite, db.Args{"id": post.ID}); err != nil {
			return err
		}
	}
	// Counting locks a comment's subject. Two deletions that change one notification then take turns, which
	// the trigger that keeps its summary relies on.
	if err := t.countComments(-1, post); err != nil {
		return err
	}
	if err := t.deletePostRows([]social.ID{post.ID}); err != nil {
		return err
	}
	return t.clear(post.Ref(), post.SubjectID, post.LikeCount+post.RepostCount+post.ReplyCount+post.FollowerCount)
}

// LockExpiredPosts locks some of the posts that have expired, the longest first. It skips those that others hold.
func (t *Tx) LockExpiredPosts(limit int) ([]*social.Post, error) {
	rows, err := db.Models[postRow](t.ctx, t.tx, `
		FROM posts WHERE `+expiredSQL+` ORDER BY expires_ms LIMIT @size::int FOR `+forWrite+` SKIP LOCKED`, db.Args{"size": limit})
	return collect.Map(rows, func(row *postRow) *social.Post { return &row.Post }), err
}

// HasExpiredPosts reports whether any expired post waits to be deleted.
func (s *Store) HasExpiredPosts(ctx context.Context) (bool, error) {
	return db.QueryRow[bool](ctx, s.db.Primary(), `SELECT true AS has_expired FROM posts WHERE `+expiredSQL+` ORDER BY expires_ms LIMIT 1`, nil)
}

const expiredSQL = `expires_ms <= ` + rule.NowSQL

// deletePostRows deletes posts. It waits for any job that is adding a notification about one of them.
func (t *Tx) deletePostRows(posts []social.ID) error {
	comments, err := db.Query[social.ID](t.ctx, t.tx, `
		WITH gone AS (DELETE FROM posts WHERE id = ANY (@ids::bigint[])
			RETURNING id, kind, author_id, is_hidden, audience, in_private_group, comment_count, import_key),
		closed AS (INSERT INTO closed_roots SELECT id FROM gone WHERE comment_count > 0 AND `+rule.ClosesItsComments("gone")+`),
		remembered AS (
			INSERT INTO deleted_keys (kind, key_hash) SELECT kind, sha256(convert_to(import_key, 'UTF8')) FROM gone WHERE import_key IS NOT NULL
			ON CONFLICT DO NOTHING)
		SELECT id FROM gone WHERE kind = 'comment'`, db.Args{"ids": posts})
	if err != nil {
		return err
	}
	// A comment is in few notifications, and their counts of actors must lose it at once.
	if err := t.exec(`DELETE FROM notification_acts WHERE comment_id = ANY (@ids::bigint[])`, db.Args{"ids": comments}); err != nil {
		return err
	}
	return t.forgetSources(posts...)
}

// clear removes the rows that refer to a post, a topic or a report that has just been deleted, or leaves
// that to a job. counted is how many of them its stored counts include. subject is zero but for a comment.
func (t *Tx) clear(deleted social.Ref, subject social.ID, counted int) error {
	unfinished := counted >= rowsClearedAtOnce
	if !unfinished {
		for _, part := range clearing.Parts(deleted.Kind) {
			found, err := part(t.ctx, clearing.Step{Tx: t.tx, Owners: []social.ID{deleted.ID}, MaxRows: rowsClearedAtOnce})
			if err != nil {
				return err
			}
			unfinished = unfinished || found == rowsClearedAtOnce
		}
	}
	if !unfinished {
		return nil
	}
	return t.clearLater(deleted, subject)
}

// clearLater leaves a deleted object's rows to the job, and has reads leave them out until then.
func (t *Tx) clearLater(deleted social.Ref, subject social.ID) error {
	if deleted.Kind != social.KindReport { // No read finds a complaint but through its report.
		if err := t.exec(`INSERT INTO uncleared (id, kind, subject_id) VALUES (@id, @kind::text::kind, nullif(@subject::bigint, 0))`,
			db.Args{"id": deleted.ID, "kind": string(deleted.Kind), "subject": subject}); err != nil {
			return err
		}
	}
	return t.enqueue(ClearJob, jobs.Bulk, ClearArgs{Ref: deleted})
}

// Clear is the job that removes what a deleted object has left. It repeats each task, in a transaction of
// its own, until that finds nothing.
func (s *Store) Clear(ctx context.Context, job ClearArgs) error {
	end := time.Now().Add(clearingTurn)
	for _, task := range clearingTasks(job) {
		for found := true; found; {
			if err := s.Write(ctx, func(tx *Tx) (err error) {
				found, err = task(tx)
				return err
			}); err != nil {
				return err
			}
			if found && time.Now().After(end) {
				return jobs.ErrUnfinished
			}
		}
	}
	return nil
}

type clearingTask func(*Tx) (found bool, err error)

func clearingTasks(deleted ClearArgs) []clearingTask {
	tasks := collect.Map(clearing.Parts(deleted.Kind), func(part clearing.Part) clearingTask {
		return func(t *Tx) (bool, error) { return t.clearStep(part, deleted.ID) }
	})
	if deleted.Kind == social.KindUser {
		tasks = slices.Insert(tasks, 0, func(t *Tx) (bool, error) { return t.passOnGroup(deleted.ID) })
		tasks = append(tasks, func(t *Tx) (bool, error) { return t.clearPostsOf("author_id", deleted.ID) },
			func(t *Tx) (bool, error) { return t.deleteReports("author_id", deleted.ID) })
	}
	if deleted.Kind == social.KindGroup {
		tasks = append(tasks, func(t *Tx) (bool, error) { return t.clearPostsOf("group_id", deleted.ID) })
	}
	return append(tasks, func(t *Tx) (bool, error) { return false, t.endClearing(deleted) })
}

func (t *Tx) clearStep(part clearing.Part, owners ...social.ID) (found bool, err error) {
	rows, err := part(t.ctx, clearing.Step{Tx: t.tx, Owners: owners, MaxRows: rowsPerStep})
	return rows > 0, err
}

// clearPostsOf takes one step at clearing some of the posts that have a deleted user or group in a column, and
// deletes them once nothing refers to them. Only that last step locks the posts of others that they comment on.
func (t *Tx) clearPostsOf(column string, owner social.ID) (found bool, err error) {
	type post struct{ ID, Subject, ReplyTo social.ID }
	// The lock waits for a like or a reply that was under way when the owner was deleted.
	posts, err := db.Query[post](t.ctx, t.tx, `
		SELECT id, coalesce(subject_id, 0), coalesce(reply_to_id, 0) FROM posts WHERE `+column+` = @owner
		ORDER BY created_ms DESC, id DESC LIMIT @size::int FOR `+forWrite, db.Args{"owner": owner, "size": postsPerStep})
	if err != nil || len(posts) == 0 {
		return false, err
	}
	ids := collect.Map(posts, func(p post) social.ID { return p.ID })
	for _, part := range clearing.Parts(social.PostKinds()...) {
		if found, err := t.clearStep(part, ids...); found || err != nil {
			return found, err
		}
	}
	if err := t.deletePostRows(ids); err != nil {
		return false, err
	}
	counts, commentedOn := countChanges{}, []social.ID{}
	for _, p := range posts {
		counts.add(tables.CommentsOnPost, p.Subject, -1)
		counts.add(tables.Replies, p.ReplyTo, -1)
		commentedOn = append(commentedOn, p.Subject, p.ReplyTo)
	}
	if err := t.exec(`SELECT FROM posts WHERE id = ANY (@ids::bigint[]) ORDER BY id FOR `+forWrite, db.Args{"ids": commentedOn}); err != nil {
		return false, err
	}
	return true, t.changeCounts(counts)
}

// endClearing deletes the rows that have told reads to leave out what an object left. For a user that is the last of their rows.
func (t *Tx) endClearing(deleted ClearArgs) error {
	id := deleted.ID
	if err := t.forgetSources(id); err != nil {
		return err
	}
	if err := t.run(t.tx.NewDelete().Table("uncleared").Where("id = ?", id), t.tx.NewDelete().Model(&readerRow{UserID: id}).WherePK()); err != nil {
		return err
	}
	if erased, err := t.affects(t.tx.NewDelete().Model((*userRow)(nil)).Where("id = ? AND deleted", id)); !erased {
		return err
	}
	return t.Record(social.Event{Kind: social.EventUserErased, Subject: deleted.Ref, SubjectExternalID: deleted.ExternalID})
}

// closeEndedPostsOf must be called before a user becomes public or their suspension ends, with the user locked.
//
// A post that has expired, or whose group was deleted, counts as deleted until a job removes it. If its author
// is private or suspended, the comments on it must stay out of sight for good. Giving it the audience 'author' does that.
func (t *Tx) closeEndedPostsOf(users ...social.ID) error {
	return t.exec(`
		WITH limited AS MATERIALIZED (SELECT id FROM users WHERE id = ANY (@ids::bigint[]) AND `+rule.PrivateOrSuspendedSQL+`)
		UPDATE posts SET audience = 'author' WHERE id = ANY (ARRAY(
			SELECT id FROM (
				(SELECT id, author_id, comment_count FROM posts WHERE `+expiredSQL+` ORDER BY expires_ms)
				UNION ALL SELECT p.* FROM uncleared, LATERAL (SELECT id, author_id, comment_count FROM posts WHERE group_id = uncleared.id OFFSET 0) p
				OFFSET 0) ended
			WHERE EXISTS (SELECT FROM limited) AND author_id IN (SELECT id FROM limited) AND comment_count > 0))`, db.Args{"ids": users})
}
