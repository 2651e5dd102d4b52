package bulk

import "context"

// An import changes a stored post only so that fewer can see it. That needs no change in Redis, because reads
// leave out what their viewer cannot see. Widening would need a delivery, since inboxes hold no drafts.

// breadthSQL gives a number for an audience. A wider one has a higher number.
func breadthSQL(audience string) string {
	return `CASE ` + audience + ` WHEN 'author' THEN 0 WHEN 'followers' THEN 1 ELSE 2 END`
}

// narrow hides the stored posts that the file calls hidden, and gives them the file's audience if that is
// narrower. It leaves a choice alone that has a time, unless the row was edited later.
func (k postImport) narrow(ctx context.Context, run *importRun) error {
	// These compare the file's row k with the stored row p.
	narrows := breadthSQL("k.audience") + ` < ` + breadthSQL("p.audience") + ` AND (p.audience_as_of_ms IS NULL OR k.edited_ms > p.audience_as_of_ms)`
	const hides = `k.is_hidden AND NOT p.is_hidden AND p.hidden_as_of_ms IS NULL`
	total, err := run.plan(ctx, "narrowed", `
		SELECT row_number() OVER (ORDER BY p.id) AS n, p.id, bool_or(k.is_hidden) AS is_hidden, max(k.edited_ms) AS edited_ms,
			(array_agg(k.audience ORDER BY `+breadthSQL("k.audience")+`))[1] AS audience
		FROM keyed k JOIN posts p ON `+k.isStoredSQL()+`
		WHERE (k.audience IS NOT NULL OR k.is_hidden) AND (`+narrows+` OR `+hides+`) AND NOT EXISTS (SELECT FROM faults f WHERE f.line = k.line)
		GROUP BY p.id`)
	if err != nil || run.DryRun {
		run.counts.Updated = total
		return err
	}
	return run.inBatches(ctx, "posts", total, &run.counts.Updated, func(b *importBatch) error {
		if err := b.lock(ctx, locks{posts: `SELECT id FROM narrowed WHERE n BETWEEN @first AND @last`}); err != nil {
			return err
		}
		return b.write(ctx, `
			UPDATE posts p SET is_hidden = p.is_hidden OR `+hides+`,
				audience = CASE WHEN `+narrows+` THEN k.audience ELSE p.audience END,
				audience_as_of_ms = CASE WHEN `+narrows+` THEN k.edited_ms ELSE p.audience_as_of_ms END
			FROM narrowed k WHERE k.n BETWEEN @first AND @last AND p.id = k.id`)
	})
}
