package db

import (
	"context"
	"database/sql"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/uptrace/bun"

	"github.com/feedline/feedline/internal/base/allowance"
)

// Runner is where SQL text runs: on one of the pools, or in a Tx.
type Runner interface {
	run(context.Context, pgxFunc) error
}

// ModelRunner is a Runner that can also go through database/sql, whose rows are the only ones that bun can scan.
type ModelRunner interface {
	Runner
	runSQL(context.Context, sqlFunc) error
}

// These run one statement. A Runner may call one again after a failure, on another server.
type (
	pgxFunc func(context.Context, pgxConn, pgx.QueryExecMode) error
	sqlFunc func(context.Context, sqlConn) error
)

type pgxConn interface {
	Query(ctx context.Context, query string, args ...any) (pgx.Rows, error)
	Exec(ctx context.Context, statement string, args ...any) (pgconn.CommandTag, error)
}

// sqlConn is a pool, a connection or a transaction of database/sql.
type sqlConn struct {
	bun  *bun.DB // scans the rows
	on   bun.IConn
	mode pgx.QueryExecMode // for SQL text
}

// Reads runs prepared reads, on the primary or on a standby that has all that the primary had when the read began.
func (d *DB) Reads() ModelRunner {
	if d.standbys != nil {
		return d.standbys
	}
	return d.primaryReads(d.prepared)
}

// Primary is Reads for a statement that no standby can answer: one that writes, or that asks about the server's own
// clock, transactions or name. It also suits a worker's check for work, which costs less than asking a standby.
func (d *DB) Primary() ModelRunner { return d.needsPrimary(d.prepared) }

// UnpreparedRead is Primary for a statement that should be planned each time.
func (d *DB) UnpreparedRead() Runner { return d.needsPrimary(pgx.QueryExecModeExec) }

func (d *DB) needsPrimary(mode pgx.QueryExecMode) *poolRunner {
	if d.standbys != nil {
		d.standbys.reads.WithLabelValues("primary", "needs_primary").Inc()
	}
	return d.primaryReads(mode)
}

func (d *DB) primaryReads(mode pgx.QueryExecMode) *poolRunner {
	return &poolRunner{db: d, pool: &d.reads, mode: mode}
}

// Writes runs prepared writes that need no transaction and change no cached row.
func (d *DB) Writes() Runner { return &poolRunner{db: d, pool: &d.writes, mode: d.prepared} }

// Reserved runs the process's own checks, on connections that no request can take. Each check must run
// one statement at a time.
func (d *DB) Reserved() Runner { return &poolRunner{db: d, pool: &d.reserved, mode: d.prepared} }

// Unprepared is Writes for a statement that should be planned for its values each time.
func (d *DB) Unprepared() Runner {
	return &poolRunner{db: d, pool: &d.writes, mode: pgx.QueryExecModeExec}
}

// Untimed is Unprepared without any time-out, for work that reads whole tables. It runs in a transaction.
func (d *DB) Untimed() Runner {
	return &poolRunner{db: d, pool: &d.writes, mode: pgx.QueryExecModeExec, untimed: true}
}

const (
	beginSQL        = `BEGIN ISOLATION LEVEL READ COMMITTED; ` + transactionSettingsSQL
	beginUntimedSQL = beginSQL + `; ` + LongWorkSQL
)

type poolRunner struct {
	db      *DB
	pool    *pool
	mode    pgx.QueryExecMode
	untimed bool
}

func (r *poolRunner) run(ctx context.Context, fn pgxFunc) error {
	ctx, done, err := r.start(ctx)
	if err != nil {
		return err
	}
	defer done()
	// Behind a pooler, only a transaction keeps the settings. The process's own checks are too small to need them.
	begin := beginSQL
	if r.untimed {
		begin = beginUntimedSQL
	} else if !r.db.behindPooler || r.pool == &r.db.reserved {
		return Translate(fn(ctx, r.pool.pgx, r.mode))
	}
	return Translate(pgx.BeginTxFunc(ctx, r.pool.pgx, pgx.TxOptions{BeginQuery: begin}, func(tx pgx.Tx) error { return fn(ctx, tx, r.mode) }))
}

func (r *poolRunner) runSQL(ctx context.Context, fn sqlFunc) error {
	ctx, done, err := r.start(ctx)
	if err != nil {
		return err
	}
	defer done()
	return Translate(fn(ctx, sqlConn{bun: r.pool.bun, on: r.pool.bun.DB, mode: r.mode}))
}

// start returns the context for one statement, and done, which must be called after it.
//
// A read first waits for its turn among the reads of its request. One request may use only a third of the
// pool at once, so that a query with many slow fields leaves connections for everyone else.
func (r *poolRunner) start(ctx context.Context) (_ context.Context, done func(), err error) {
	ctx, cancel := r.withTimeout(ctx)
	if r.pool != &r.db.reads {
		return ctx, cancel, nil
	}
	endRead, err := allowance.StartRead(ctx, r.db.readsPerRequest)
	if err != nil {
		cancel()
		return nil, nil, Translate(err)
	}
	return ctx, func() { cancel(); endRead() }, nil
}

func (r *poolRunner) withTimeout(ctx context.Context) (context.Context, context.CancelFunc) {
	if r.untimed {
		return context.WithCancel(ctx)
	}
	return context.WithTimeout(ctx, r.db.opts.Timeout)
}

// Tx is a write's transaction. It has bun's builder, and is a Runner for prepared SQL text.
type Tx struct {
	bun.Tx
	db   *DB
	conn *sql.Conn
}

func (t Tx) run(ctx context.Context, fn pgxFunc) error {
	// Raw holds the lock that database/sql takes to roll back a transaction whose context has ended.
	return t.conn.Raw(func(driverConn any) error {
		if err := ctx.Err(); err != nil { // It may have been rolled back, and fn must not run outside it.
			return err
		}
		return fn(ctx, driverConn.(conn).Conn.Conn(), t.db.prepared)
	})
}

func (t Tx) runSQL(ctx context.Context, fn sqlFunc) error {
	return fn(ctx, sqlConn{bun: t.db.writes.bun, on: t.Tx.Tx, mode: t.db.prepared})
}

// InUntimedTransaction runs fn once, in a transaction without the time-out and the planner settings of a write.
func (d *DB) InUntimedTransaction(ctx context.Context, fn func(Runner) error) error {
	return Translate(pgx.BeginTxFunc(ctx, d.writes.pgx, pgx.TxOptions{BeginQuery: beginUntimedSQL}, func(tx pgx.Tx) error {
		return fn(untimedTx{tx})
	}))
}

type untimedTx struct{ pgx.Tx }

func (t untimedTx) run(ctx context.Context, fn pgxFunc) error {
	return fn(ctx, t.Tx, pgx.QueryExecModeExec)
}
