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
func openSQL(pool *pgxpool.Pool, alwaysInTransaction bool) *sql.DB {
	database := sql.OpenDB(connector{Connector: stdlib.GetPoolConnector(pool), alwaysInTransaction: alwaysInTransaction})
	database.SetMaxIdleConns(0) // Idle connections belong to the pool.
	return database
}

type connector struct {
	driver.Connector
	alwaysInTransaction bool
}

func (c connector) Connect(ctx context.Context) (driver.Conn, error) {
	opened, err := c.Connector.Connect(ctx)
	if err != nil {
		return nil, err
	}
	return conn{Conn: opened.(*stdlib.Conn), alwaysInTransaction: c.alwaysInTransaction}, nil
}

// conn sends each transaction's settings together with its BEGIN. Settings of the session would not be
// enough, because behind a pooler the next transaction may run in another session.
//
// bun puts values into the SQL text, and quotes them for standard_conforming_strings = on. Without that
// setting, a backslash could end a string. So a statement with a backslash always runs in a transaction.
type conn struct {
	*stdlib.Conn
	// alwaysInTransaction gives every statement those settings. Reads behind a pooler need that.
	alwaysInTransaction bool
}

type lockTimeoutKey struct{}

// writePlans makes PostgreSQL plan each prepared statement of a write only once. A write finds its rows by
// their keys, so the plan must use an index even if it is made while the table is still small.
const writePlans = "; SET LOCAL plan_cache_mode = force_generic_plan; SET LOCAL enable_seqscan = off"

// asWrite returns a context whose transaction gets the settings of a write, and this lock_timeout.
func asWrite(ctx context.Context, lockTimeout time.Duration) context.Context {
	return context.WithValue(ctx, lockTimeoutKey{}, lockTimeout)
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
	if lockTimeout, ok := ctx.Value(lockTimeoutKey{}).(time.Duration); ok {
		begin += fmt.Sprint("; SET LOCAL lock_timeout = ", lockTimeout.Milliseconds(), writePlans)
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

func (c conn) ExecContext(ctx context.Context, query string, args []driver.NamedValue) (driver.Result, error) {
	if !c.needsTransaction(query) {
		return c.Conn.ExecContext(ctx, query, args)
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
		return c.Conn.QueryContext(ctx, query, args)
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
