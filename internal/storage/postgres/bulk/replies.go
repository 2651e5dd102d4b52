package bulk

import (
	"context"

	"github.com/feedline/feedline/internal/storage/postgres/db"
)

// threadReplies orders the new comments so that none comes before the one that it answers. It records a
// fault for each reply whose chain of parents does not end at a stored, deleted or top-level comment.
func threadReplies(ctx context.Context, run *importRun) error {
	if replies, err := run.conn.Exec(ctx, `SELECT FROM fresh WHERE parent_key IS NOT NULL LIMIT 1`); replies.RowsAffected() == 0 || err != nil {
		return err
	}
	const parents = `
		fresh f LEFT JOIN fresh above ON above.key = f.parent_key
		LEFT JOIN known k ON k.asked = 'comment' AND k.external_id = substr(f.parent_key, 4) LEFT JOIN posts p ON p.id = k.id`
	// Many tables say 0 for no parent.
	_, err := run.conn.Exec(ctx, `
		CREATE INDEX ON fresh (parent_key);
		CREATE TEMP TABLE threaded AS
		WITH RECURSIVE t (line, key, subject_id, after_line, depth) AS (
			SELECT f.line, f.key, f.subject_id, f.line, 0 FROM `+parents+`
			WHERE above.line IS NULL AND (f.parent_key IS NULL OR k.deleted OR p.subject_id = f.subject_id OR k.external_id = '0' AND k.matches = 0)
			UNION ALL SELECT f.line, f.key, f.subject_id, greatest(f.line, t.after_line), t.depth + 1
			FROM t, LATERAL (SELECT * FROM fresh WHERE parent_key = t.key AND subject_id = t.subject_id OFFSET 0) f)
		SELECT line, after_line, depth FROM t;
		ANALYZE threaded;

		INSERT INTO faults
		SELECT f.line, 'reply_to', format(CASE
			WHEN coalesce(above.subject_id, p.subject_id) <> f.subject_id THEN 'the comment %s is on another subject'
			WHEN above.line IS NOT NULL THEN 'the comment %s cannot be imported: it leads back to a bad row, or round in a circle'
			ELSE 'no comment has the id %s, in the database or in a good row of this file' END, to_json(k.external_id))
		FROM `+parents+` WHERE NOT EXISTS (SELECT FROM threaded t WHERE t.line = f.line);

		DELETE FROM fresh WHERE line IN (SELECT line FROM faults);
		UPDATE fresh f SET after_line = t.after_line, depth = t.depth FROM threaded t WHERE t.line = f.line AND t.depth > 0`)
	return err
}

// storedParentsSQL selects the comments p that a batch's rows answer.
const storedParentsSQL = `
	SELECT p.id, p.import_key, p.subject_id FROM posts p
	WHERE p.kind = 'comment' AND p.import_key = ANY (ARRAY(SELECT parent_key FROM ` + inBatchSQL + ` AND parent_key IS NOT NULL))
		AND p.author_id NOT IN (SELECT id FROM deleted_users)`

// linkReplies returns the comments that a batch has added their parents, which may be among them. A reply
// outlives the comment that it answers, so one whose parent is deleted stays at the top level.
func linkReplies(ctx context.Context, b *importBatch, added []int64) error {
	_, err := b.run(ctx, `
		WITH parents AS (`+storedParentsSQL+` FOR NO KEY UPDATE OF p)
		UPDATE posts c SET reply_to_id = parents.id FROM planned r JOIN parents ON parents.import_key = r.parent_key
		WHERE r.n BETWEEN @first AND @last AND c.id = ANY (@added::bigint[]) AND c.kind = 'comment' AND c.import_key = r.import_key
			AND c.subject_id = parents.subject_id`, db.Args{"added": added})
	return err
}
