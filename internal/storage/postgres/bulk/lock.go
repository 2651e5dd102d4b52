package bulk

import (
	"context"
	"strings"

	"github.com/feedline/feedline/internal/base/collect"
	"github.com/feedline/feedline/internal/storage/postgres/db"
)

// locks are the rows that a batch needs. Each is a query for ids over planned rows @first to @last, or empty.
type locks struct {
	parents, posts, topics, groups, users string
	heldTopics, heldGroups                string // These must not be deleted, but may be changed meanwhile.
}

// lock locks rows in the same order as the server does. It adds the ids of deleted rows to b.gone.
func (b *importBatch) lock(ctx context.Context, l locks) error {
	for _, step := range []struct{ ids, table, mode, isLive string }{
		{l.parents, "posts", "NO KEY UPDATE", `true`},
		{l.posts, "posts", "NO KEY UPDATE", `NOT ` + deletedPostSQL("posts")},
		{l.topics, "topics", "NO KEY UPDATE", `true`},
		{l.heldTopics, "topics", "KEY SHARE", `true`},
		{l.groups, "groups", "NO KEY UPDATE", `true`},
		{l.heldGroups, "groups", "KEY SHARE", `true`},
		{l.users, "users", "NO KEY UPDATE", `NOT deleted`},
	} {
		if step.ids == "" {
			continue
		}
		var gone []int64
		err := b.QueryRow(ctx, `
			WITH wanted AS (SELECT id FROM (`+step.ids+`) q (id) WHERE id IS NOT NULL GROUP BY id),
			locked AS (SELECT id, `+step.isLive+` AS live FROM `+step.table+` WHERE id = ANY (ARRAY(TABLE wanted)) ORDER BY id FOR `+step.mode+`)
			SELECT ARRAY(TABLE wanted EXCEPT SELECT id FROM locked WHERE live)`, b.args(nil)).Scan(&gone)
		if err != nil {
			return err
		}
		b.gone = append(b.gone, gone...)
	}
	return nil
}

// dropGone removes the batch's planned rows in which any of some columns holds an id from b.gone.
func (b *importBatch) dropGone(ctx context.Context, columns ...string) error {
	if len(b.gone) == 0 {
		return nil
	}
	isGone := collect.Map(columns, func(column string) string { return column + ` IN (SELECT unnest(@gone::bigint[]))` })
	dropped, err := b.run(ctx, `DELETE FROM `+inBatchSQL+` AND (`+strings.Join(isGone, ` OR `)+`)`, db.Args{"gone": b.gone})
	b.deleted += dropped
	return err
}
