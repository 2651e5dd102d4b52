package bulk

import (
	"context"

	"github.com/feedline/feedline/internal/social"
)

// postNamesSQL is the query for lookUp over some of the staged rows.
func postNamesSQL(rows string) string {
	return `
		SELECT 'user', author, line FROM ` + rows + `
		UNION ALL SELECT 'user', unnest(mentions), line FROM ` + rows + `
		UNION ALL SELECT 'comment', reply_to, line FROM ` + rows + ` WHERE reply_to IS NOT NULL
		UNION ALL SELECT 'topic', unnest(topics), line FROM ` + rows + `
		UNION ALL SELECT 'group', in_group, line FROM ` + rows + ` WHERE in_group IS NOT NULL
		UNION ALL SELECT subject_kind, subject, line FROM ` + rows + ` WHERE subject IS NOT NULL`
}

// check finds the faults, and fills the temporary table fresh with the posts to add. Each has its
// subject, its group and its final import key. Of several rows for one post, it has the one that fewest can see.
func (k postImport) check(ctx context.Context, run *importRun) error {
	if err := run.lookUp(ctx, postNamesSQL("staged")); err != nil {
		return err
	}
	// A post that has expired, or whose author, subject or group is deleted, is passed over. It counts as deleted
	// from now on, also to its replies.
	_, err := run.conn.Exec(ctx, `
		CREATE TEMP TABLE passed_over AS SELECT import_key FROM staged s WHERE import_key LIKE 'id:%' AND (
			expires_ms <= now_ms()
			OR ('user', s.author) IN (SELECT asked, external_id FROM known WHERE deleted)
			OR s.in_group IN (SELECT external_id FROM known WHERE deleted AND asked = 'group')
			OR (s.subject_kind, s.subject) IN (SELECT asked, external_id FROM known WHERE deleted));
		UPDATE known SET deleted = true WHERE asked = 'comment' AND matches = 0 AND 'id:' || external_id IN (TABLE passed_over)`)
	if err != nil {
		return err
	}
	if err := run.skipIfDeleted(ctx, `'user'`, "author"); err != nil {
		return err
	}
	if err := checkGroupsAndExpiry(ctx, run); err != nil {
		return err
	}
	if err := k.checkSubjects(ctx, run); err != nil {
		return err
	}
	if err := k.checkKeys(ctx, run); err != nil {
		return err
	}
	_, err = run.conn.Exec(ctx, `
		CREATE TEMP TABLE fresh AS
		SELECT DISTINCT ON (import_key COLLATE "C") line, import_key AS key, subject_id, group_id,
			'id:' || reply_to AS parent_key, line AS after_line, 0 AS depth
		FROM keyed k
		WHERE NOT EXISTS (SELECT FROM faults f WHERE f.line = k.line) AND NOT EXISTS (SELECT FROM posts p WHERE `+k.isStoredSQL()+`)
		ORDER BY import_key COLLATE "C", group_id, is_hidden DESC, `+breadthSQL("audience")+`, line;
		ANALYZE fresh;
		CREATE INDEX ON known (external_id)`)
	if err != nil {
		return err
	}
	return threadReplies(ctx, run)
}

// checkGroupsAndExpiry removes the staged rows that have expired or whose group is deleted. An unknown group is a fault.
func checkGroupsAndExpiry(ctx context.Context, run *importRun) error {
	if err := run.skip(ctx, &run.counts.Expired, `DELETE FROM staged WHERE expires_ms <= now_ms()`); err != nil {
		return err
	}
	if err := run.skipIfDeleted(ctx, `'group'`, "in_group"); err != nil {
		return err
	}
	return run.requireKnown(ctx, `'group'`, "in_group", "group", "")
}

// checkKeys fills the temporary table keyed with the good rows and their final import keys, leaving out deleted posts.
func (k postImport) checkKeys(ctx context.Context, run *importRun) error {
	_, err := run.conn.Exec(ctx, `
		CREATE TEMP TABLE keyed AS
		SELECT line, author, reply_to, k.id AS subject_id, g.id AS group_id, audience, is_hidden, edited_ms,
			import_key || CASE WHEN import_key LIKE 'sum:%' THEN coalesce(':' || k.kind, '') ELSE '' END AS import_key
		FROM staged s LEFT JOIN known k ON (k.asked, k.external_id) = (subject_kind, subject)
		LEFT JOIN known g ON (g.asked, g.external_id) = ('group', in_group)
		WHERE NOT EXISTS (SELECT FROM faults f WHERE f.line = s.line);
		ANALYZE keyed`)
	if err != nil {
		return err
	}
	// A post that counts as deleted keeps its row until a job has cleared it.
	if !run.RestoreDeleted {
		err = run.skip(ctx, &run.counts.Deleted, `
			DELETE FROM keyed k WHERE coalesce(
				(SELECT `+deletedPostSQL("p")+` FROM posts p WHERE p.import_key = k.import_key AND p.kind = `+k.kindSQL()+`),
				`+run.staysDeletedSQL(k.kind)+`)`)
		if err != nil {
			return err
		}
	}
	// A row with a known id but another author, subject or group is a different post. Skipping it as a duplicate would lose it.
	_, err = run.conn.Exec(ctx, `
		INSERT INTO faults
		SELECT line, 'id', format('the id %s belongs to another %s, with another %s', to_json(substr(import_key, 4)), `+k.kindSQL()+`,
			CASE WHEN in_other_group THEN 'group; a post never moves' ELSE 'author or subject' END)
		FROM (
			SELECT k.*, coalesce(u.external_id, first_value(author) OVER same) AS first_author,
				coalesce(p.subject_id, first_value(k.subject_id) OVER same) AS first_subject_id,
				k.group_id <> coalesce(CASE WHEN p.id IS NULL THEN first_value(k.group_id) OVER same ELSE p.group_id END, 0) AS in_other_group
			FROM keyed k LEFT JOIN posts p ON `+k.isStoredSQL()+` LEFT JOIN users u ON u.id = p.author_id
			WHERE k.import_key LIKE 'id:%'
			WINDOW same AS (PARTITION BY k.import_key COLLATE "C" ORDER BY line)
		) k
		WHERE in_other_group OR (author, subject_id) IS DISTINCT FROM (first_author, first_subject_id)`)
	return err
}

// isStoredSQL is true when p is the post that the row k of keyed stands for.
func (k postImport) isStoredSQL() string {
	return `p.import_key = k.import_key AND p.kind = ` + k.kindSQL() + ` AND NOT ` + deletedPostSQL("p")
}

func (k postImport) checkSubjects(ctx context.Context, run *importRun) error {
	if k.kind != social.KindComment {
		return nil
	}
	if err := run.skipIfDeleted(ctx, `s.subject_kind`, "subject"); err != nil {
		return err
	}
	// A comment that is stored already is no fault if its subject is unknown. The first release kept no record
	// of deleted posts, so the subject may have been deleted.
	_, err := run.conn.Exec(ctx, `
		DELETE FROM staged s USING known k WHERE (k.asked, k.external_id) = (subject_kind, subject) AND matches = 0 AND EXISTS (
			SELECT FROM posts p WHERE p.kind = 'comment' AND p.import_key IN (s.import_key, s.import_key || ':blog', s.import_key || ':question'))`)
	if err != nil {
		return err
	}
	return run.requireKnown(ctx, `s.subject_kind`, "subject", "subject", "say which with --subject-kind or a subject_kind column")
}
