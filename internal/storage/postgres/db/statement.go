package db

import (
	"cmp"
	"context"
	"database/sql"
	"errors"
	"reflect"
	"strings"

	"github.com/jackc/pgx/v5"
	"github.com/uptrace/bun"
)

// There are two ways to run a statement. Plain ones use bun's builder: Select and Scan here, and the
// builder of a Tx. The rest are SQL text with @name placeholders, which Query, QueryRow and Exec run.

// Select starts a read with bun's builder. Run it with Scan.
func (d *DB) Select(model any) *bun.SelectQuery { return d.reads.bun.NewSelect().Model(model) }

// Scan runs a query into dest, or into the query's model if there is no dest. It reports false if one
// row was wanted and there is none.
func (d *DB) Scan(ctx context.Context, query *bun.SelectQuery, dest ...any) (found bool, err error) {
	err = d.Reads().runSQL(ctx, func(ctx context.Context, conn sqlConn) (err error) {
		found, err = Found(query.Conn(conn.on).Scan(ctx, dest...))
		return err
	})
	return found, err
}

// Found turns the error for no row into false.
func Found(err error) (bool, error) {
	if errors.Is(err, sql.ErrNoRows) {
		return false, nil
	}
	return err == nil, err
}

// ForEach runs a query and calls fn with each row. A Row that is a struct takes the columns in the
// order of its exported fields. Any other type takes the only column.
func ForEach[Row any](ctx context.Context, on Runner, query string, args Args, fn func(Row)) error {
	if _, mayRepeat := on.(*standbys); !mayRepeat {
		return scanRows(ctx, on, query, args, func() {}, fn)
	}
	rows, err := Query[Row](ctx, on, query, args) // fn must not get the rows of a try that fails.
	if err == nil {
		for _, row := range rows {
			fn(row)
		}
	}
	return err
}

// scanRows calls begin before each try of a query, and fn with each of its rows.
func scanRows[Row any](ctx context.Context, on Runner, query string, args Args, begin func(), fn func(Row)) error {
	scan := pgx.RowTo[Row]
	if reflect.TypeFor[Row]().Kind() == reflect.Struct {
		scan = pgx.RowToStructByPos[Row]
	}
	return on.run(ctx, func(ctx context.Context, conn pgxConn, mode pgx.QueryExecMode) error {
		begin()
		rows, _ := conn.Query(ctx, query, mode, args) // rows.Err has its error.
		defer rows.Close()
		for rows.Next() {
			row, err := scan(rows)
			if err != nil {
				return err
			}
			fn(row)
		}
		return rows.Err()
	})
}

// Query returns the rows of a query, scanned as ForEach does.
func Query[Row any](ctx context.Context, on Runner, query string, args Args) (rows []Row, err error) {
	err = scanRows(ctx, on, query, args, func() { rows = nil }, func(row Row) { rows = append(rows, row) })
	return rows, err
}

// QueryRow returns the only row of a query, or the zero Row if there is none.
func QueryRow[Row any](ctx context.Context, on Runner, query string, args Args) (only Row, err error) {
	err = ForEach(ctx, on, query, args, func(row Row) { only = row })
	return only, err
}

// Exec runs a statement that returns no rows. Without args, the text may hold several.
func Exec(ctx context.Context, on Runner, statement string, args Args) error {
	return on.run(ctx, func(ctx context.Context, conn pgxConn, mode pgx.QueryExecMode) error {
		_, err := conn.Exec(ctx, statement, mode, args)
		return err
	})
}

// Models is Query for the rows of a bun model. It selects the model's columns, so the text begins at FROM.
// Unlike a query from bun's builder, it is prepared.
func Models[Model any](ctx context.Context, on ModelRunner, from string, args Args) (models []*Model, err error) {
	err = on.runSQL(ctx, func(ctx context.Context, conn sqlConn) error {
		var columns []string
		for _, field := range conn.bun.Table(reflect.TypeFor[Model]()).Fields {
			columns = append(columns, string(field.SQLName))
		}
		models = nil
		rows, err := conn.on.QueryContext(ctx, "SELECT "+strings.Join(columns, ", ")+" "+from, conn.mode, args)
		if err != nil {
			return err
		}
		return cmp.Or(conn.bun.ScanRows(ctx, rows, &models), rows.Err())
	})
	return models, err
}
