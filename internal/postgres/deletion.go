package postgres

import (
	"fmt"

	"github.com/feedline/feedline/internal/social"
)

// DeleteUser makes a locked account vanish from every read, and leaves the rest to ClearUser's job.
func (t *Tx) DeleteUser(id social.ID) error {
	if err := t.do(`
		WITH revoked AS (DELETE FROM sessions WHERE user_id = ?0),
		remembered AS (
			INSERT INTO deleted_identities SELECT `+externalIDHashSQL+`, now_ms() FROM users WHERE id = ?0 AND external_id IS NOT NULL
			ON CONFLICT (external_id_hash) DO UPDATE SET deleted_ms = excluded.deleted_ms)
		UPDATE users SET deleted = true, external_id = NULL, handle = '', handle_key = NULL, name = '',
			avatar_url = NULL, bio = NULL, password_hash = NULL
		WHERE id = ?0`, id); err != nil {
		return err
	}
	return t.enqueue(clearJob{User: id}, queueBulk)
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
		{followedUserCounter, `r.target_id = ?0`},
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
	for _, rows := range [][2]string{
		{"notification_acts", "actor_id"}, {"notifications", "recipient_id"},
		{"mutes", "user_id"}, {"mutes", "target_id"}, {"blocks", "user_id"}, {"blocks", "target_id"},
	} {
		if found, err := t.exec(fmt.Sprintf(`DELETE FROM %[1]s WHERE ctid = ANY (ARRAY(SELECT ctid FROM %[1]s WHERE %[2]s = ? LIMIT ?))`,
			rows[0], rows[1]), id, clearChunk); found || err != nil {
			return false, err
		}
	}
	return true, t.do(`
		WITH readers AS (DELETE FROM readers WHERE user_id = ?0),
			versions AS (DELETE FROM list_versions WHERE owner_id = ?0),
			pulled AS (DELETE FROM pulled WHERE source_id = ?0)
		DELETE FROM users WHERE id = ?0 AND deleted`, id)
}

// clearPosts deletes a chunk of a user's posts, and reports whether there were any.
func (t *Tx) clearPosts(author social.ID) (bool, error) {
	var ids []social.ID
	const chunk = `SELECT id, subject_id FROM posts WHERE author_id = ?0 ORDER BY created_ms DESC, id DESC LIMIT ?1`
	if err := t.do(`
		WITH chunk AS (`+chunk+`)
		SELECT FROM posts WHERE id = ANY (ARRAY(SELECT id FROM chunk UNION SELECT subject_id FROM chunk))
		ORDER BY id FOR NO KEY UPDATE`, author, clearChunk); err != nil {
		return false, err
	}
	if _, err := t.scan(`
		WITH chunk AS (`+chunk+`), counted AS (
			UPDATE posts p SET comment_count = p.comment_count - g.n
			FROM (SELECT subject_id, count(*) AS n FROM chunk GROUP BY 1) g WHERE p.id = g.subject_id)
		SELECT id FROM chunk`, []any{author, clearChunk}, &ids); err != nil || len(ids) == 0 {
		return false, err
	}
	// A follow that was under way when the account was deleted may have come after the step for them.
	if _, err := t.dropFollowers(ids, nil); err != nil {
		return false, err
	}
	return true, t.deletePosts(ids)
}
