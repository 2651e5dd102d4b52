// Package db is the connections to PostgreSQL, and the ways to run a statement on them.
package db

import (
	"context"
	"database/sql"
	"fmt"
	"log/slog"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/uptrace/bun"
	"github.com/uptrace/bun/dialect/pgdialect"

	"github.com/feedline/feedline/internal/base/coalesce"
	"github.com/feedline/feedline/internal/base/fallback"
)

const (
	// reservedPoolSize leaves a connection for health checks while the change log is read.
	reservedPoolSize = 2
	// reservedForStandbys is one more for each statement that reads from standbys share on the primary.
	reservedForStandbys = 3
)

// Options tune a DB.
type Options struct {
	Timeout  time.Duration // for one read or one transaction
	Log      *slog.Logger
	Fallback fallback.Report // by default it only logs
	Tracer   pgx.QueryTracer // sees every statement; may be nil
	Spans    bool            // whether statements get spans
	// AfterCommit runs after each write transaction that commits. It must not block, and may be nil.
	AfterCommit func()
	Standbys    StandbyOptions
}

// DB holds three pools of connections. Reads have their own, so that writes cannot starve them. The reserved
// pool serves the process's own checks, such as reading the change log, and no request can take its connections.
type DB struct {
	opts                    Options
	writes, reads, reserved pool
	standbys                *standbys // nil without any
	queues                  *queues
	behindPooler            bool
	readsPerRequest         int
	pings                   func(context.Context) error
	prepared                pgx.QueryExecMode          // for the statements whose text does not hold their values
	validate                pgconn.ValidateConnectFunc // nil if any server will do
}

type pool struct {
	pgx *pgxpool.Pool
	bun *bun.DB
}

// Open connects to the database at url.
func Open(ctx context.Context, url string, opts Options) (*DB, error) {
	config, err := parseConfig("DATABASE_URL", url)
	if err != nil {
		return nil, err
	}
	if opts.Fallback == nil {
		opts.Fallback = fallback.New(opts.Log, nil)
	}
	behindPooler, err := isBehindPooler(ctx, config.ConnConfig, opts.Timeout)
	if err != nil {
		return nil, errUnreachable(err)
	}
	if behindPooler {
		opts.Log.InfoContext(ctx, "connecting through a pooler")
		adaptToPooler(config, url, opts.Timeout)
	}
	d := &DB{opts: opts, behindPooler: behindPooler, queues: newQueues(int(config.MaxConns)), prepared: pgx.QueryExecModeCacheStatement, validate: config.ConnConfig.ValidateConnect}
	d.readsPerRequest = max(int(config.MaxConns)/3, 1)
	d.pings = coalesce.Step(d.ping)
	// Any other mode means that prepared statements would be lost. Only their descriptions are then kept.
	if config.ConnConfig.DefaultQueryExecMode != d.prepared {
		d.prepared = pgx.QueryExecModeCacheDescribe
	}
	// bun puts values into the SQL text, so by default pgx would prepare every distinct statement.
	config.ConnConfig.DefaultQueryExecMode = pgx.QueryExecModeExec
	config.ConnConfig.Tracer = opts.queryTracer()
	keepsConnection := config.ConnConfig.OnPgError
	config.ConnConfig.OnPgError = func(conn *pgconn.PgConn, err *pgconn.PgError) bool {
		if err.Code == codeReadOnly && d.validate != nil {
			d.Reset() // The other connections are likely to the same server.
		}
		return keepsConnection(conn, err)
	}

	for _, p := range d.pools() {
		own := config.Copy()
		if p == &d.reserved {
			own.MaxConns, own.MinConns, own.MinIdleConns = reservedPoolSize, 0, 0
			if len(opts.Standbys.URLs) > 0 {
				own.MaxConns += reservedForStandbys
			}
		}
		if p != &d.writes && !behindPooler {
			own.AfterConnect = setUpSession(sessionSettingsSQL + "; " + planOnceSQL)
		}
		if p.pgx, err = pgxpool.NewWithConfig(ctx, own); err != nil {
			d.Close()
			return nil, err
		}
		p.bun = bun.NewDB(openSQL(p.pgx, behindPooler && p == &d.reads), pgdialect.New())
	}
	if err = d.writes.pgx.Ping(ctx); err != nil {
		d.Close()
		return nil, errUnreachable(err)
	}
	if len(opts.Standbys.URLs) > 0 {
		if err = d.openStandbys(ctx); err != nil {
			d.Close()
			return nil, err
		}
	}
	return d, nil
}

// errUnreachable puts pgx's error, which has a line for each address that it tried, on one line.
func errUnreachable(err error) error {
	return fmt.Errorf("cannot reach PostgreSQL: %s", strings.Join(strings.Fields(err.Error()), " "))
}

func (d *DB) pools() []*pool { return []*pool{&d.writes, &d.reads, &d.reserved} }

// Close ends every connection.
func (d *DB) Close() {
	pools := d.pools()
	if d.standbys != nil {
		d.standbys.close()
		for _, one := range d.standbys.all {
			pools = append(pools, &one.pool)
		}
	}
	for _, p := range pools {
		if p.pgx != nil {
			_ = p.bun.Close() // It owns no connection.
			p.pgx.Close()
		}
	}
}

// Reset replaces every connection to the primary. One that is in use is closed when it is given back.
func (d *DB) Reset() {
	for _, p := range d.pools() {
		p.pgx.Reset()
	}
}

// Ping returns an error unless the database answers, and takes writes. Concurrent callers share one check.
func (d *DB) Ping(ctx context.Context) error {
	return Translate(d.pings(ctx))
}

func (d *DB) ping(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, connectTimeout)
	defer cancel()
	err := d.reserved.pgx.AcquireFunc(ctx, func(conn *pgxpool.Conn) error {
		if d.validate == nil {
			return conn.Ping(ctx)
		}
		return d.validate(ctx, conn.Conn().PgConn())
	})
	if err != nil { // Or the next check could pass on a new connection, while requests still got the dead ones.
		d.Reset()
	}
	return err
}

// Pool returns the pool for writes, for work to which no time-out applies.
func (d *DB) Pool() *pgxpool.Pool { return d.writes.pgx }

// SQL returns the same pool as Pool, for libraries that are built on database/sql.
func (d *DB) SQL() *sql.DB { return d.writes.bun.DB }
