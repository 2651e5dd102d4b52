package repair

import (
	"context"
	"fmt"
	"strings"

	"github.com/feedline/feedline/internal/social"
	"github.com/feedline/feedline/internal/storage/postgres/db"
	"github.com/feedline/feedline/internal/storage/postgres/rule"
	"github.com/feedline/feedline/internal/storage/postgres/tables"
)

// Miscount is a stored count that differs from the rows that it counts.
type Miscount struct {
	social.Ref     // the user, post or topic that has the count
	Column         string
	Stored, Actual int
}

// counters lists the counts that Go keeps, and the one that triggers keep.
func counters() []tables.Counter {
	return append(tables.Counters(),
		tables.Counter{Table: "posts", Column: "unranked_comment_count", Counted: "unranked_comments", Key: "subject_id", Filter: "true"})
}

// Miscounts recounts everything. It passes over a deleted account and its posts, whose counts are not
// kept up while the account is cleared.
func (s *Store) Miscounts(ctx context.Context) ([]Miscount, error) {
	var all []Miscount
	for _, c := range counters() {
		kind, user := "o.kind::text", "o.author_id"
		if c.Table != "posts" {
			kind, user = "'"+strings.TrimSuffix(c.Table, "s")+"'", "o.id"
		}
		wrong, err := db.Query[Miscount](ctx, s.db.Untimed(), fmt.Sprintf(`
			SELECT %[6]s, o.id, '%[2]s', o.%[2]s, coalesce(g.n, 0) FROM %[1]s o
			LEFT JOIN (SELECT r.%[4]s AS id, count(*) AS n FROM %[3]s r WHERE %[5]s GROUP BY 1) g USING (id)
			WHERE o.%[2]s <> coalesce(g.n, 0) AND %[7]s ORDER BY o.id`,
			c.Table, c.Column, c.Counted, c.Key, c.Filter, kind, rule.NotDeleted(user)), nil)
		if err != nil {
			return nil, err
		}
		all = append(all, wrong...)
	}
	summaries, err := s.wrongSummaries(ctx)
	return append(all, summaries...), err
}

// Recount mends a count. It locks the owner first, so that no write slips between the count and the update.
func (s *Store) Recount(ctx context.Context, m Miscount) error {
	owner := []social.ID{m.ID}
	for _, c := range counters() {
		if c.Table == tables.Of(m.Kind) && c.Column == m.Column {
			return s.rebuild(ctx, owner,
				`SELECT FROM `+c.Table+` WHERE id = ANY (@ids::bigint[]) FOR NO KEY UPDATE`,
				fmt.Sprintf(`UPDATE %s o SET %s = (SELECT count(*) FROM %s r WHERE r.%s = o.id AND %s) WHERE id = ANY (@ids::bigint[])`,
					c.Table, c.Column, c.Counted, c.Key, c.Filter))
		}
	}
	return s.rebuild(ctx, owner, `SELECT summarize_notifications(id, id) FROM unnest(@ids::bigint[]) id`)
}
