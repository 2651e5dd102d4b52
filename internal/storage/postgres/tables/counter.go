package tables

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/feedline/feedline/internal/social"
)

// Counter says what a stored count counts. Table.Column is the number of rows r of the table Counted for
// which the condition Filter holds and whose column Key is the id of the count's owner.
type Counter struct{ Table, Column, Counted, Key, Filter string }

// The counts of comments.
var (
	CommentsByUser = Counter{Table: "users", Column: "comment_count", Counted: "posts", Key: "author_id", Filter: "r.kind = 'comment'"}
	CommentsOnPost = Counter{Table: "posts", Column: "comment_count", Counted: "posts", Key: "subject_id", Filter: "r.subject_id IS NOT NULL"}
	Replies        = Counter{Table: "posts", Column: "reply_count", Counted: "posts", Key: "reply_to_id", Filter: "r.reply_to_id IS NOT NULL"}
)

// LockOrder lists the tables that keep counts, in the order in which every write locks their rows.
var LockOrder = []string{"posts", "reports", "topics", "groups", "users"}

// Counters lists every stored count.
func Counters() []Counter {
	all := []Counter{CommentsByUser, CommentsOnPost, Replies}
	for _, pairs := range AllPairs {
		all = slices.Concat(all, pairs.UserCounters(pairs.ObjectKinds...), pairs.ObjectCounters(pairs.ObjectKinds...))
	}
	return all
}

// UserCounters returns the counts in a user's row that include their pairs with objects of some kinds.
func (p Pairs) UserCounters(kinds ...social.Kind) (counters []Counter) {
	for _, count := range p.UserCounts {
		if count.includes(kinds) {
			counters = append(counters, p.counter(count, Of(social.KindUser), p.User))
		}
	}
	return counters
}

// ObjectCounters returns the counts that objects of some kinds keep of their pairs.
func (p Pairs) ObjectCounters(kinds ...social.Kind) (counters []Counter) {
	for _, count := range p.ObjectCounts {
		if count.includes(kinds) {
			counters = append(counters, p.counter(count, Of(cmp.Or(count.Kind, p.ObjectKinds[0])), p.Object))
		}
	}
	return counters
}

func (c Count) includes(kinds []social.Kind) bool {
	return c.Kind == "" || slices.Contains(kinds, c.Kind)
}

func (p Pairs) counter(count Count, table, key string) Counter {
	counter := Counter{Table: table, Column: count.Column, Counted: p.Table, Key: key, Filter: "true"}
	if count.Kind != "" {
		counter.Filter = "r.target_kind = '" + string(count.Kind) + "'"
	}
	return counter
}

// CountRowsSQL returns the statements that add whole sets of rows to every count of them, or that take
// them off if added is false. For each counted table, rows has a table expression with the same columns.
// There is one statement for each table of owners, so that an owner's row is written once.
func CountRowsSQL(rows map[string]string, added bool) (statements []string) {
	sign := "+"
	if !added {
		sign = "-"
	}
	for _, table := range LockOrder {
		var changes, groups, sums []string
		for _, c := range Counters() {
			if from, ok := rows[c.Counted]; ok && c.Table == table {
				n := len(groups)
				groups = append(groups, fmt.Sprintf(`SELECT r.%s, %d, count(*) FROM %s r WHERE %s GROUP BY 1`, c.Key, n, from, c.Filter))
				sums = append(sums, fmt.Sprintf(`coalesce(min(n) FILTER (WHERE counter = %[1]d), 0) AS n%[1]d`, n))
				changes = append(changes, fmt.Sprintf(`%[1]s = o.%[1]s %[2]s d.n%[3]d`, c.Column, sign, n))
			}
		}
		if len(groups) > 0 {
			statements = append(statements, fmt.Sprintf(`
				UPDATE %s o SET %s FROM (SELECT id, %s FROM (%s) g (id, counter, n) GROUP BY id ORDER BY id) d WHERE o.id = d.id`,
				table, strings.Join(changes, ", "), strings.Join(sums, ", "), strings.Join(groups, " UNION ALL ")))
		}
	}
	return statements
}

// CountAllSQL returns the statements that work out every count in a database where all are zero.
func CountAllSQL() []string {
	rows := map[string]string{}
	for _, c := range Counters() {
		rows[c.Counted] = c.Counted
	}
	return CountRowsSQL(rows, true)
}
