package bulk

import (
	"context"

	"github.com/feedline/feedline/internal/storage/postgres/db"
)

func (k postImport) apply(ctx context.Context, run *importRun) error {
	if err := k.narrow(ctx, run); err != nil {
		return err
	}
	const freshRows = `fresh JOIN staged s USING (line)`
	if err := run.createUnknown(ctx, postNamesSQL(freshRows)); err != nil {
		return err
	}
	total, err := run.plan(ctx, "planned", `
		SELECT row_number() OVER (ORDER BY after_line, depth, line) AS n, (SELECT now_ms() - count(*) FROM fresh) AS base_ms,
			key AS import_key, a.id AS author_id, subject_id, parent_key, title, content, image_urls, metadata, labels, created_ms, edited_ms,
			audience, who_can_comment, expires_ms, is_hidden, group_id, group_id IS NOT NULL AND (SELECT is_private FROM groups WHERE id = group_id) AS in_private_group,
			`+knownIDsSQL("topic", "s.topics")+` AS topic_ids, `+knownIDsSQL("user", "s.mentions")+` AS mention_ids
		FROM `+freshRows+` JOIN known a ON (a.asked, a.external_id) = ('user', s.author)`)
	if err != nil {
		return err
	}
	if run.DryRun {
		run.counts.Added = total
		return nil
	}
	if _, err := run.conn.Exec(ctx, k.rememberDeletedSQL(`passed_over`)); err != nil {
		return err
	}
	return run.inBatches(ctx, "posts", total, &run.counts.Added, func(b *importBatch) error { return k.insert(ctx, run, b) })
}

// rememberDeletedSQL returns the statement that marks the import keys of some rows as deleted.
func (k postImport) rememberDeletedSQL(rows string) string {
	return `INSERT INTO deleted_keys (kind, key_hash) SELECT ` + k.kindSQL() + `::kind, sha256(convert_to(import_key, 'UTF8')) FROM ` + rows + ` ON CONFLICT DO NOTHING`
}

// knownIDsSQL turns an array of external ids of one kind into their ids, in the same order.
func knownIDsSQL(kind, array string) string {
	return `CASE WHEN ` + array + ` IS NOT NULL THEN ARRAY(
		SELECT (SELECT id FROM known WHERE asked = '` + kind + `' AND external_id = item) FROM unnest(` + array + `) item) END`
}

// withoutGoneSQL removes from an array the ids that were not created and the deleted ones in @gone. It is null if none is left.
func withoutGoneSQL(array string) string {
	return `nullif(ARRAY(SELECT id FROM unnest(` + array + `) id WHERE id > 0 AND id <> ALL (@gone::bigint[])), '{}')`
}

func (k postImport) insert(ctx context.Context, run *importRun, b *importBatch) error {
	err := b.lock(ctx, locks{
		parents:    `SELECT id FROM (` + storedParentsSQL + `) p`,
		posts:      `SELECT subject_id FROM ` + inBatchSQL,
		heldTopics: `SELECT unnest(topic_ids) FROM ` + inBatchSQL,
		heldGroups: `SELECT group_id FROM ` + inBatchSQL,
		users:      `SELECT author_id FROM ` + inBatchSQL,
	})
	if err != nil {
		return err
	}
	if len(b.gone) > 0 {
		passedOver := inBatchSQL + ` AND import_key LIKE 'id:%' AND ARRAY[author_id, subject_id, group_id] && @gone::bigint[]`
		if _, err := b.run(ctx, k.rememberDeletedSQL(passedOver), db.Args{"gone": b.gone}); err != nil {
			return err
		}
	}
	if err := b.dropGone(ctx, "author_id", "subject_id", "group_id"); err != nil {
		return err
	}
	if run.RestoreDeleted { // A post that is waiting to be cleared gives up its key.
		_, err := b.run(ctx, `
			UPDATE posts SET import_key = NULL WHERE kind = `+k.kindSQL()+` AND `+deletedPostSQL("posts")+`
				AND import_key IN (SELECT import_key FROM `+inBatchSQL+`)`, nil)
		if err != nil {
			return err
		}
	}
	var added []int64
	err = run.create(ctx, b, k.kind, "planned", func() error {
		return b.QueryRow(ctx, `
			WITH added AS (
				INSERT INTO posts (kind, import_key, author_id, subject_id, title, content, image_urls, metadata, topic_ids, mention_ids,
					created_ms, edited_ms, as_of_ms, audience, audience_as_of_ms, who_can_comment, expires_ms, is_hidden, group_id, in_private_group, labels)
				SELECT `+k.kindSQL()+`, import_key, author_id, subject_id, title, content, coalesce(image_urls, '{}'), metadata::json,
					`+withoutGoneSQL("topic_ids")+`, `+withoutGoneSQL("mention_ids")+`, coalesce(created_ms, base_ms + n), edited_ms, edited_ms,
					audience, CASE WHEN audience IS NOT NULL THEN edited_ms END, who_can_comment, expires_ms, is_hidden, group_id, in_private_group, labels
				FROM `+inBatchSQL+` ORDER BY n
				ON CONFLICT (import_key, kind) WHERE import_key IS NOT NULL DO NOTHING
				RETURNING id)
			SELECT ARRAY(TABLE added)`, b.args(db.Args{"gone": b.gone})).Scan(&added)
	})
	if b.added = int64(len(added)); err != nil {
		return err
	}
	if err := linkReplies(ctx, b, added); err != nil {
		return err
	}
	if err := b.count(ctx, "posts", `(SELECT * FROM posts WHERE id = ANY (@added::bigint[]))`, true, db.Args{"added": added}); err != nil {
		return err
	}
	return run.markStale(ctx, b, staleLists{sources: postSourcesSQL})
}

// postSourcesSQL returns the sources of the posts of a batch, as social.Post.Sources does for one post.
const postSourcesSQL = `
	SELECT author_id FROM ` + inBatchSQL + `
	UNION ALL SELECT group_id FROM ` + inBatchSQL + ` AND group_id IS NOT NULL
	UNION ALL SELECT id FROM topics WHERE id = ANY (ARRAY(SELECT unnest(topic_ids) FROM ` + inBatchSQL + `))
	UNION ALL SELECT id FROM posts WHERE kind = 'question' AND id = ANY (ARRAY(SELECT subject_id FROM ` + inBatchSQL + `))`
