package postgres

import (
	"github.com/uptrace/bun"

	"github.com/feedline/feedline/internal/social"
	"github.com/feedline/feedline/internal/storage/postgres/jobs"
)

// DeleteUser makes a locked account vanish from every read, and leaves the rest to ClearUser's job.
func (t *Tx) DeleteUser(user *social.User) error {
	if user.ExternalID != "" {
		if _, err := t.RememberDeleted(social.Reference{Ref: user.Ref(), ExternalID: user.ExternalID}); err != nil {
			return err
		}
	}
	if user.IsPrivate {
		if err := t.run(t.bun.NewInsert().Model(&closedAuthorRow{ID: user.ID})); err != nil {
			return err
		}
	}
	blank := accountRow{User: social.User{ID: user.ID}, Deleted: true}
	if err := t.run(t.deleteSessions(user.ID), t.deleteReportsOn(user.ID), t.bun.NewUpdate().Model(&blank).WherePK().
		Column("deleted", "external_id", "handle", "handle_key", "name", "avatar_url", "bio", "password_hash", "is_private", "is_suspended")); err != nil {
		return err
	}
	return t.enqueue(ClearAccountJob, jobs.Bulk, ClearAccountArgs{User: user.ID})
}

const clearChunk = 2_000

// ClearUser removes one chunk of what a deleted account left, and at the last its row. Every count
// equals its rows between any two calls.
func (t *Tx) ClearUser(id social.ID) (done bool, err error) {
	for _, step := range []struct {
		counter counter
		where   string
	}{
		{userFollowerCounter, `r.follower_id = ?0`},
		{postFollowerCounter, `r.follower_id = ?0`},
		{topicFollowerCounter, `r.follower_id = ?0`},
		{followedUserCounter, `r.target_id = ?0`},
		{receivedRequestCounter, `r.follower_id = ?0`},
		{sentRequestCounter, `r.target_id = ?0`},
		{reporterCounter, `r.reporter_id = ?0`},
		{repostCounter, `r.user_id = ?0`},
		{likeCounter, `r.user_id = ?0`},
		{followedQuestionCounter, `r.target_id IN (SELECT id FROM posts WHERE author_id = ?0 AND kind = 'question')`},
	} {
		if found, err := t.dropCounted(step.counter, step.where, id, new(clearChunk)); found || err != nil {
			return false, err
		}
	}
	if found, err := t.clearPosts(id); found || err != nil {
		return false, err
	}
	for _, rows := range []struct{ table, user string }{
		{"notification_acts", "actor_id"}, {"notifications", "recipient_id"},
		{"mutes", "user_id"}, {"mutes", "target_id"}, {"blocks", "user_id"}, {"blocks", "target_id"},
		{"dismissals", "user_id"}, {"dismissals", "target_id"}, {"feed_marks", "user_id"},
	} {
		if found, err := t.deleteChunk(rows.table, rows.user, id); found || err != nil {
			return false, err
		}
	}
	if err := t.forgetSources(id); err != nil {
		return false, err
	}
	return true, t.run(
		t.bun.NewDelete().Model(&readerRow{UserID: id}).WherePK(),
		t.bun.NewDelete().Model((*userRow)(nil)).Where("id = ? AND deleted", id))
}

// deleteChunk deletes some of a table's rows that have an id in a column, and reports whether there were any.
func (t *Tx) deleteChunk(table, column string, id social.ID) (bool, error) {
	chunk := t.bun.NewSelect().Table(table).Column("ctid").Where("? = ?", bun.Ident(column), id).Limit(clearChunk)
	return t.affects(t.bun.NewDelete().Table(table).Where("ctid = ANY (ARRAY(?))", chunk))
}

// clearPosts deletes a chunk of a user's posts, and reports whether there were any.
func (t *Tx) clearPosts(author social.ID) (bool, error) {
	var ids []social.ID
	const chunk = `SELECT id, subject_id, reply_to_id FROM posts WHERE author_id = ?0 ORDER BY created_ms DESC, id DESC LIMIT ?1`
	if err := t.run(t.bun.NewRaw(`
		WITH chunk AS (`+chunk+`)
		SELECT FROM posts WHERE id = ANY (ARRAY(SELECT id FROM chunk UNION SELECT subject_id FROM chunk UNION SELECT reply_to_id FROM chunk))
		ORDER BY id FOR NO KEY UPDATE`, author, clearChunk)); err != nil {
		return false, err
	}
	if _, err := t.scan(t.bun.NewRaw(`
		WITH chunk AS (`+chunk+`), counted AS (
			UPDATE posts p SET comment_count = p.comment_count - g.n
			FROM (SELECT subject_id, count(*) AS n FROM chunk GROUP BY 1) g WHERE p.id = g.subject_id
		), answered AS (
			UPDATE posts p SET reply_count = p.reply_count - g.n
			FROM (SELECT reply_to_id, count(*) AS n FROM chunk GROUP BY 1) g WHERE p.id = g.reply_to_id)
		SELECT id FROM chunk`, author, clearChunk), &ids); err != nil || len(ids) == 0 {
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
