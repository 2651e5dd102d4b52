package db

import (
	"cmp"
	"context"
	"database/sql"
	"database/sql/driver"
	"fmt"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/jackc/pgx/v5/stdlib"
)

// openSQL returns a pool as database/sql sees it, for bun and River.
func openSQL(pool *pgxpool.Pool, prepared pgx.QueryExecMode, alwaysInTransaction bool) *sql.DB {
	database := sql.OpenDB(connector{Connector: stdlib.GetPoolConnector(pool), prepared: prepared, alwaysInTransaction: alwaysInTransaction})
	database.SetMaxIdleConns(0) // Idle connections belong to the pool.
	return database
}

type connector struct {
	driver.Connector
	prepared            pgx.QueryExecMode
	alwaysInTransaction bool
}

func (c connector) Connect(ctx context.Context) (driver.Conn, error) {
	opened, err := c.Connector.Connect(ctx)
	if err != nil {
		return nil, err
	}
	return conn{Conn: opened.(*stdlib.Conn), prepared: c.prepared, alwaysInTransaction: c.alwaysInTransaction}, nil
}

// conn gives each transaction its settings in the round trip of its BEGIN. Those of a session would
// not do: behind a pooler, the next transaction may run in another.
//
// bun puts values into the SQL text, and quotes them for standard_conforming_strings = on. Without
// that, a backslash could end a string. So text with a backslash runs only inside such a transaction.
type conn struct {
	*stdlib.Conn
	prepared pgx.QueryExecMode
	// alwaysInTransaction gives every statement those settings. Reads behind a pooler need that.
	alwaysInTransaction bool
}

type patienceKey struct{}

// writePlans has each prepared statement of a write planned once. A write finds its rows by their keys,
// so a plan that was made while a table was small must use an index too. ANALYZE has it made anew.
const writePlans = "; SET LOCAL plan_cache_mode = force_generic_plan; SET LOCAL enable_seqscan = off"

// withPatience makes the transaction that begins with the returned context a write, with this lock_timeout.
func withPatience(ctx context.Context, patience time.Duration) context.Context {
	return context.WithValue(ctx, patienceKey{}, patience)
}

func (c conn) BeginTx(ctx context.Context, opts driver.TxOptions) (driver.Tx, error) {
	if c.Conn.Conn().IsClosed() {
		return nil, driver.ErrBadConn
	}
	begin := "BEGIN"
	if level := sql.IsolationLevel(opts.Isolation); level != sql.LevelDefault {
		begin += " ISOLATION LEVEL " + level.String()
	}
	if opts.ReadOnly {
		begin += " READ ONLY"
	}
	begin += "; " + transactionSettingsSQL
	if patience, ok := ctx.Value(patienceKey{}).(time.Duration); ok {
		begin += fmt.Sprint("; SET LOCAL lock_timeout = ", patience.Milliseconds(), writePlans)
	}
	tx, err := c.Conn.Conn().BeginTx(ctx, pgx.TxOptions{BeginQuery: begin})
	if err != nil {
		return nil, err
	}
	return transaction{ctx, tx}, nil
}

type transaction struct {
	ctx context.Context
	tx  pgx.Tx
}

func (t transaction) Commit() error   { return t.tx.Commit(t.ctx) }
func (t transaction) Rollback() error { return t.tx.Rollback(t.ctx) }

func (c conn) needsTransaction(query string) bool {
	return c.Conn.Conn().PgConn().TxStatus() == 'I' && (c.alwaysInTransaction || strings.Contains(query, `\`))
}

// prepareInWrite has pgx prepare a write's statements that take arguments: River's and our own SQL text, but not bun's.
func (c conn) prepareInWrite(ctx context.Context, args []driver.NamedValue) []driver.NamedValue {
	if len(args) == 0 || ctx.Value(patienceKey{}) == nil {
		return args
	}
	return append([]driver.NamedValue{{Value: c.prepared}}, args...)
}

func (c conn) ExecContext(ctx context.Context, query string, args []driver.NamedValue) (driver.Result, error) {
	if !c.needsTransaction(query) {
		return c.Conn.ExecContext(ctx, query, c.prepareInWrite(ctx, args))
	}
	tx, err := c.BeginTx(ctx, driver.TxOptions{})
	if err != nil {
		return nil, err
	}
	result, err := c.Conn.ExecContext(ctx, query, args)
	return result, cmp.Or(err, tx.Commit()) // After an error, COMMIT rolls back.
}

func (c conn) QueryContext(ctx context.Context, query string, args []driver.NamedValue) (driver.Rows, error) {
	if !c.needsTransaction(query) {
		return c.Conn.QueryContext(ctx, query, c.prepareInWrite(ctx, args))
	}
	tx, err := c.BeginTx(ctx, driver.TxOptions{})
	if err != nil {
		return nil, err
	}
	rows, err := c.Conn.QueryContext(ctx, query, args)
	if err != nil {
		return nil, cmp.Or(err, tx.Rollback())
	}
	return committingRows{rows, tx}, nil
}

// committingRows ends the transaction that was begun for its query.
type committingRows struct {
	driver.Rows
	tx driver.Tx
}

func (r committingRows) Close() error { return cmp.Or(r.Rows.Close(), r.tx.Commit()) }
