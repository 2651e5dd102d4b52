package postgres

import (
	"reflect"
	"strings"

	"github.com/feedline/feedline/internal/social"
	"github.com/feedline/feedline/internal/storage/postgres/db"
)

// This file runs the hot statements of writes, which are SQL text that pgx prepares. Most take their
// rows as arrays, one for each column, so that a batch costs as many statements as one act.

func (t *Tx) exec(query string, args db.Args) error {
	_, err := t.bun.Tx.ExecContext(t.ctx, query, args)
	return err
}

// each calls fn after scanning each row into dest.
func (t *Tx) each(query string, args db.Args, dest []any, fn func()) error {
	rows, err := t.bun.Tx.QueryContext(t.ctx, query, args)
	if err != nil {
		return err
	}
	defer rows.Close()
	for rows.Next() {
		if err := rows.Scan(dest...); err != nil {
			return err
		}
		fn()
	}
	return rows.Err()
}

// idSet returns the ids that a query returns.
func (t *Tx) idSet(query string, args db.Args) (map[social.ID]bool, error) {
	set := map[social.ID]bool{}
	var id int64
	return set, t.each(query, args, []any{&id}, func() { set[social.ID(id)] = true })
}

// selectModels returns the rows of a model's table that a statement picks, given its text from FROM on.
func selectModels[Row any](t *Tx, from string, args db.Args) (found []*Row, err error) {
	var columns []string
	for _, field := range t.bun.Dialect().Tables().Get(reflect.TypeFor[Row]()).Fields {
		columns = append(columns, string(field.SQLName))
	}
	rows, err := t.bun.Tx.QueryContext(t.ctx, `SELECT `+strings.Join(columns, ", ")+` `+from, args) //nolint:gosec,rowserrcheck // The text holds no values, and ScanModels checks.
	if err != nil {
		return nil, err
	}
	err = t.store.db.ScanModels(t.ctx, rows, &found)
	return found, err
}

// column returns one value of each row.
func column[Row, V any](rows []Row, value func(Row) V) []V {
	values := make([]V, len(rows))
	for i, row := range rows {
		values[i] = value(row)
	}
	return values
}

// pairsSQL is a table of the pairs in pairArgs.
const pairsSQL = `unnest(@a::bigint[], @b::bigint[]) pair (a, b)`

func pairArgs(pairs []social.Pair) db.Args {
	return db.Args{
		"a": column(pairs, func(p social.Pair) int64 { return int64(p.User) }),
		"b": column(pairs, func(p social.Pair) int64 { return int64(p.Object) }),
	}
}

// deletePairsSQL returns the statement that deletes the pairs in pairArgs from a table, with an index probe for each.
func deletePairsSQL(table, user, object string) string {
	return `DELETE FROM ` + table + ` WHERE ctid = ANY (ARRAY(
		SELECT found.ctid FROM ` + pairsSQL + `, LATERAL (SELECT ctid FROM ` + table + ` WHERE ` + user + ` = a AND ` + object + ` = b OFFSET 0) found))`
}
