package bulk

import (
	"context"

	"github.com/feedline/feedline/internal/storage/postgres/db"
)

// insert writes one batch. It ends the batch early if another transaction starts to wait for one of its
// locks, and reports whether none did.
func (k pairImport) insert(ctx context.Context, run *importRun, b *importBatch) (undisturbed bool, err error) {
	if err := k.lockAndRecheck(ctx, b); err != nil {
		return false, err
	}
	const step = 25_000
	columns, values := k.User+`, `+k.Object+`, created_ms, as_of_ms`, `user_id, target_id, created_ms, as_of_ms`
	if k.KindColumn != "" {
		columns, values = columns+`, `+k.KindColumn, values+`, target_kind`
	}
	if k.HasReaction {
		columns, values = columns+`, reaction`, values+`, reaction`
	}
	rows := `SELECT ` + values + ` FROM ` + inBatchSQL
	done, isBlocking := b.first-1, false
	for done < b.last && !isBlocking {
		next := min(done+step, b.last)
		inserted, err := b.Exec(ctx, `INSERT INTO `+k.Table+` (`+columns+`) `+rows, db.Args{"first": done + 1, "last": next})
		if err != nil {
			return false, err
		}
		done, b.added = next, b.added+inserted.RowsAffected()
		run.Progress("Writing "+k.Table, done, b.total)
		if isBlocking, err = b.isBlockingOthers(ctx); err != nil {
			return false, err
		}
	}
	b.last = done
	if err := b.count(ctx, k.Table, `(SELECT * FROM (`+rows+`) q (`+columns+`))`, true, nil); err != nil {
		return false, err
	}
	if k.finish != nil {
		if err := k.finish(ctx, b); err != nil {
			return false, err
		}
	}
	return !isBlocking, run.markStale(ctx, b, k.stale)
}

// lockAndRecheck locks both ends of a batch's rows. It then removes the rows that a block or a ban forbids, those
// with a deleted end, and those that the server has stored since the plan was made.
func (k pairImport) lockAndRecheck(ctx context.Context, b *importBatch) error {
	const targets = `SELECT target_id FROM ` + inBatchSQL
	err := b.lock(ctx, locks{
		posts:  targets + ` AND author_id IS NOT NULL`,
		topics: targets + ` AND target_kind = 'topic'`,
		groups: targets + ` AND target_kind = 'group'`,
		users:  batchUsersSQL + ` UNION ALL ` + targets + ` AND target_kind = 'user'`,
	})
	if err != nil {
		return err
	}
	if err := b.dropGone(ctx, "user_id", "target_id"); err != nil {
		return err
	}
	// The table's statistics are out of date while it fills, and could lead to a quadratic join.
	if _, err := b.Exec(ctx, `SET LOCAL enable_nestloop = off`); err != nil {
		return err
	}
	drop := func(pairs, other string) (int64, error) {
		return b.run(ctx, `
			WITH span AS (SELECT min(user_id), max(user_id) FROM `+inBatchSQL+`)
			DELETE FROM planned p USING (`+pairs+`) u (a, b)
			WHERE n BETWEEN @first AND @last AND u.a BETWEEN (SELECT min FROM span) AND (SELECT max FROM span) AND (u.a, u.b) = (p.user_id, `+other+`)`, nil)
	}
	if _, err := drop(`SELECT `+k.User+`, `+k.Object+` FROM `+k.Table, `p.target_id`); err != nil {
		return err
	}
	if k.barred != "" {
		if b.blocked, err = drop(k.barred, `coalesce(p.author_id, p.target_id)`); err != nil {
			return err
		}
	}
	if _, err = b.Exec(ctx, `SET LOCAL enable_nestloop = on`); err != nil {
		return err
	}
	b.ended, err = b.run(ctx, `DELETE FROM planned p WHERE n BETWEEN @first AND @last AND (`+k.endedSinceSQL()+`)`, nil)
	return err
}
