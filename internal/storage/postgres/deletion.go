package postgres

import (
	"github.com/uptrace/bun"

	"github.com/feedline/feedline/internal/social"
	"github.com/feedline/feedline/internal/storage/postgres/db"
	"github.com/feedline/feedline/internal/storage/postgres/jobs"
	"github.com/feedline/feedline/internal/storage/postgres/rule"
	"github.com/feedline/feedline/internal/storage/postgres/tables"
)

// DeleteUser makes a locked account vanish from every read, and leaves the rest to ClearUser's job.
func (t *Tx) DeleteUser(user *social.User) error {
	if user.ExternalID != "" {
		if _, err := t.RememberDeleted(social.Reference{Ref: user.Ref(), ExternalID: user.ExternalID}); err != nil {
			return err
		}
	}
	if err := t.exec(`INSERT INTO closed_roots SELECT @user::bigint WHERE `+rule.ClosesTheirComments("@user::bigint"), db.Args{"user": user.ID}); err != nil {
		return err
	}
	blank := accountRow{User: social.User{ID: user.ID}, Deleted: true}
	if err := t.run(t.deleteSessions(user.ID), t.deleteReportsOn(user.ID), t.tx.NewUpdate().Model(&blank).WherePK().
		Column("deleted", "external_id", "handle", "handle_key", "name", "avatar_url", "bio", "password_hash", "is_private", "is_suspended")); err != nil {
		return err
	}
	return t.enqueue(ClearAccountJob, jobs.Bulk, ClearAccountArgs{User: user.ID})
}

const clearChunk = 2_000

// ClearUser removes one chunk of what a deleted account left, and at the last its row. Every count
// equals its rows between any two calls.
func (t *Tx) ClearUser(id social.ID) (done bool, err error) {
	for _, table := range tables.AllPairs {
		if found, err := t.clearPairs(table, id); found || err != nil {
			return false, err
		}
	}
	const ofTheirQuestions = `r.target_id IN (SELECT id FROM posts WHERE author_id = ANY (@ids::bigint[]) AND kind = 'question')`
	if found, err := t.dropCounted(followedCounter(social.KindQuestion), ofTheirQuestions, []social.ID{id}, new(clearChunk)); found || err != nil {
		return false, err
	}
	if found, err := t.clearPosts(id); found || err != nil {
		return false, err
	}
	for _, rows := range []struct{ table, user string }{
		{"notification_acts", "actor_id"}, {"notifications", "recipient_id"}, {"feed_marks", "user_id"}, {"arrivals", "source_id"},
		{"former_blocks", "user_id"},
		{"undone_reposts", "user_id"},
	} {
		if found, err := t.deleteChunk(rows.table, rows.user, id); found || err != nil {
			return false, err
		}
	}
	if err := t.forgetSources(id); err != nil {
		return false, err
	}
	return true, t.run(
		t.tx.NewDelete().Model(&readerRow{UserID: id}).WherePK(),
		t.tx.NewDelete().Model((*userRow)(nil)).Where("id = ? AND deleted", id))
}

// clearPairs deletes a chunk of the pairs that have a user at either end, and reports whether there were any.
func (t *Tx) clearPairs(table tables.Pairs, user social.ID) (bool, error) {
	found, err := t.clearEnd(table, table.User, user, table.ObjectCounters(table.ObjectKinds...))
	if found || err != nil || !table.HasObjects(social.KindUser) {
		return found, err
	}
	return t.clearEnd(table, table.Object, user, table.UserCounters(social.KindUser))
}

// clearEnd deletes a chunk of the pairs that have a user in one column, and lowers the counts at their other end.
func (t *Tx) clearEnd(table tables.Pairs, column string, user social.ID, otherEnd []tables.Counter) (bool, error) {
	for _, counter := range otherEnd {
		if found, err := t.dropCounted(counter, `r.`+column+` = (@ids::bigint[])[1]`, []social.ID{user}, new(clearChunk)); found || err != nil {
			return found, err
		}
	}
	return t.deleteChunk(table.Table, column, user) // What is left is counted by nobody.
}

// deleteChunk deletes some of a table's rows that have an id in a column, and reports whether there were any.
func (t *Tx) deleteChunk(table, column string, id social.ID) (bool, error) {
	chunk := t.tx.NewSelect().Table(table).Column("ctid").Where("? = ?", bun.Ident(column), id).Limit(clearChunk)
	return t.affects(t.tx.NewDelete().Table(table).Where("ctid = ANY (ARRAY(?))", chunk))
}

// clearPosts deletes a chunk of a user's posts, and reports whether there were any.
func (t *Tx) clearPosts(author social.ID) (bool, error) {
	const chunk = `SELECT id, subject_id, reply_to_id FROM posts WHERE author_id = @author ORDER BY created_ms DESC, id DESC LIMIT @size::int`
	args := db.Args{"author": author, "size": clearChunk}
	if err := t.exec(`
		WITH chunk AS (`+chunk+`)
		SELECT FROM posts WHERE id = ANY (ARRAY(SELECT id FROM chunk UNION SELECT subject_id FROM chunk UNION SELECT reply_to_id FROM chunk))
		ORDER BY id FOR NO KEY UPDATE`, args); err != nil {
		return false, err
	}
	posts, err := db.Query[struct{ ID, Subject, ReplyTo social.ID }](t.ctx, t.tx,
		`SELECT id, coalesce(subject_id, 0), coalesce(reply_to_id, 0) FROM (`+chunk+`) chunk`, args)
	if err != nil || len(posts) == 0 {
		return false, err
	}
	var ids []social.ID
	counts := countChanges{}
	for _, post := range posts {
		ids = append(ids, post.ID)
		counts.add(tables.CommentsOnPost, post.Subject, -1)
		counts.add(tables.Replies, post.ReplyTo, -1)
	}
	if err := t.changeCounts(counts); err != nil {
		return false, err
	}
	// A follow that was under way when the account was deleted may have come after the step for them.
	if _, err := t.dropFollowers(social.KindQuestion, ids, nil); err != nil {
		return false, err
	}
	if err := t.promoteReplies(ids...); err != nil {
		return false, err
	}
	return true, t.deletePosts(ids)
}
