package bulk

import "context"

// locks are the rows that a batch needs. Each is a query for ids over planned rows $1 to $2, or empty.
type locks struct {
	parents, posts, topics, users string
	heldTopics                    string // These must not be deleted, but may be changed meanwhile.
}

// lock locks rows in the same order as the server does. It adds the ids of deleted rows to b.gone.
func (b *importBatch) lock(ctx context.Context, l locks) error {
	for _, step := range []struct{ ids, table, mode, isLive string }{
		{l.parents, "posts", "NO KEY UPDATE", `true`},
		{l.posts, "posts", "NO KEY UPDATE", `author_id NOT IN (SELECT id FROM deleted_users)`},
		{l.topics, "topics", "NO KEY UPDATE", `true`},
		{l.heldTopics, "topics", "KEY SHARE", `true`},
		{l.users, "users", "NO KEY UPDATE", `NOT deleted`},
	} {
		if step.ids == "" {
			continue
		}
		var gone []int64
		err := b.QueryRow(ctx, `
			WITH wanted AS (SELECT id FROM (`+step.ids+`) q (id) WHERE id IS NOT NULL GROUP BY id),
			locked AS (SELECT id, `+step.isLive+` AS live FROM `+step.table+` WHERE id = ANY (ARRAY(TABLE wanted)) ORDER BY id FOR `+step.mode+`)
			SELECT ARRAY(TABLE wanted EXCEPT SELECT id FROM locked WHERE live)`, b.first, b.last).Scan(&gone)
		if err != nil {
			return err
		}
		b.gone = append(b.gone, gone...)
	}
	return nil
}

// dropGone removes the batch's planned rows in which either of two columns holds an id from b.gone.
func (b *importBatch) dropGone(ctx context.Context, one, other string) error {
	if len(b.gone) == 0 {
		return nil
	}
	dropped, err := b.run(ctx, `
		DELETE FROM planned WHERE n BETWEEN $1 AND $2
			AND (`+one+` IN (SELECT unnest($3::bigint[])) OR `+other+` IN (SELECT unnest($3::bigint[])))`, b.gone)
	b.deleted += dropped
	return err
}
