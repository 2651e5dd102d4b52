package db

import (
	"cmp"
	"context"
	"database/sql"
	"errors"

	"github.com/jackc/pgx/v5"
	"github.com/uptrace/bun"

	"github.com/feedline/feedline/internal/social"
)

// Select starts a read with bun's builder. Run it with Scan.
func (d *DB) Select(model any) *bun.SelectQuery { return d.reads.bun.NewSelect().Model(model) }

// Query is a statement of bun's that returns rows.
type Query interface {
	Scan(ctx context.Context, dest ...any) error
}

// Scan runs a query into dest, or with none into its model. It reports false if one row was wanted
// and there is none.
func (d *DB) Scan(ctx context.Context, query Query, dest ...any) (found bool, err error) {
	ctx, cancel := context.WithTimeout(ctx, d.opts.Timeout)
	defer cancel()
	found, err = Found(query.Scan(ctx, dest...))
	return found, Translate(err)
}

// ScanPrepared runs a query of Select's into its model, a slice, and has it planned only once. Its text
// must hold no values: they go in args, as $1 and so on.
func (d *DB) ScanPrepared(ctx context.Context, query *bun.SelectQuery, args ...any) error {
	ctx, cancel := context.WithTimeout(ctx, d.opts.Timeout)
	defer cancel()
	rows, err := d.reads.bun.DB.QueryContext(ctx, query.String(), append([]any{d.prepared}, args...)...)
	if err != nil {
		return Translate(err)
	}
	defer rows.Close()
	_, err = query.GetModel().ScanRows(ctx, rows)
	return Translate(cmp.Or(err, rows.Err()))
}

// Found turns the error for no row into false.
func Found(err error) (bool, error) {
	if errors.Is(err, sql.ErrNoRows) {
		return false, nil
	}
	return err == nil, err
}

// Args are the values of a statement's @names. One that it does not mention is left out.
type Args = pgx.NamedArgs

// Each runs a prepared read, and calls fn after scanning each row into dest.
//
// PostgreSQL plans a prepared query anew on every call if it expects the values to give a cheaper
// plan. Hot queries therefore wrap arrays and limits in (SELECT $1), which hides them.
func (d *DB) Each(ctx context.Context, query string, args, dest []any, fn func()) error {
	ctx, cancel := context.WithTimeout(ctx, d.opts.Timeout)
	defer cancel()
	rows, _ := d.reads.pgx.Query(ctx, query, append([]any{d.prepared}, args...)...)
	_, err := pgx.ForEachRow(rows, dest, func() error { fn(); return nil })
	return Translate(err)
}

// One is Each for a query of at most one row. With none, dest stays as it is.
func (d *DB) One(ctx context.Context, query string, args []any, dest ...any) error {
	return d.Each(ctx, query, args, dest, func() {})
}

// Exec runs one prepared write that needs no transaction and changes no cached row.
func (d *DB) Exec(ctx context.Context, query string, args ...any) error {
	ctx, cancel := context.WithTimeout(ctx, d.opts.Timeout)
	defer cancel()
	_, err := d.writes.pgx.Exec(ctx, query, append([]any{d.prepared}, args...)...)
	return Translate(err)
}

// ScanModels reads rows into a slice of bun's models, and closes them.
func (d *DB) ScanModels(ctx context.Context, rows *sql.Rows, models any) error {
	return d.reads.bun.ScanRows(ctx, rows, models)
}

// Unprepared runs a write that returns one row, and is planned for its values each time.
func (d *DB) Unprepared(ctx context.Context, query string, args []any, dest ...any) error {
	return d.queryRow(ctx, d.writes, query, args, dest)
}

// Reserved runs a prepared read of one row, on a connection that no request can take. It is for the
// process's own checks, each of which must run one statement at a time.
func (d *DB) Reserved(ctx context.Context, query string, args []any, dest ...any) error {
	return d.queryRow(ctx, d.reserved, query, append([]any{d.prepared}, args...), dest)
}

func (d *DB) queryRow(ctx context.Context, on pool, query string, args, dest []any) error {
	ctx, cancel := context.WithTimeout(ctx, d.opts.Timeout)
	defer cancel()
	return Translate(on.pgx.QueryRow(ctx, query, args...).Scan(dest...))
}

// Int64s returns ids in the form that pgx encodes without reflection.
func Int64s(ids []social.ID) []int64 {
	numbers := make([]int64, len(ids))
	for i, id := range ids {
		numbers[i] = int64(id)
	}
	return numbers
}

// IDs is the reverse of Int64s.
func IDs(numbers []int64) []social.ID {
	ids := make([]social.ID, len(numbers))
	for i, n := range numbers {
		ids[i] = social.ID(n)
	}
	return ids
}
