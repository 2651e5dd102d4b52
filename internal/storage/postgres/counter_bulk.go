package postgres

import (
	"fmt"
	"strings"
)

// CountRowsSQL returns the statements that take whole sets of rows into every count of them, or with
// added false out of it. For a counted table, rows has a table expression with the same columns.
func CountRowsSQL(rows map[string]string, added bool) (statements []string) {
	for _, table := range []string{"posts", "reports", "topics", "users"} {
		var changes, groups []string
		for _, c := range counters() {
			if from, ok := rows[c.counted]; ok && c.table == table {
				changes = append(changes, fmt.Sprintf(`%[1]s = o.%[1]s + d.n%[2]d`, c.column, len(groups)))
				groups = append(groups, fmt.Sprintf(`SELECT r.%s, %d, count(*) FROM %s r WHERE %s GROUP BY 1`, c.key, len(groups), from, c.filter))
			}
		}
		if len(groups) == 0 {
			continue
		}
		sums := make([]string, len(groups))
		for i := range groups {
			sums[i] = fmt.Sprintf(`%[1]d * coalesce(min(n) FILTER (WHERE counter = %[2]d), 0) AS n%[2]d`, step(added), i)
		}
		statements = append(statements, fmt.Sprintf(`
			UPDATE %s o SET %s FROM (SELECT id, %s FROM (%s) g (id, counter, n) GROUP BY id ORDER BY id) d WHERE o.id = d.id`,
			table, strings.Join(changes, ", "), strings.Join(sums, ", "), strings.Join(groups, " UNION ALL ")))
	}
	return statements
}

// CountAllSQL returns the statements that work out every count in a database where all are zero.
func CountAllSQL() []string {
	rows := map[string]string{}
	for _, c := range counters() {
		rows[c.counted] = c.counted
	}
	return CountRowsSQL(rows, true)
}
