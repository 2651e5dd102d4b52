package db

import (
	"context"
	"errors"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"
)

// This file adapts the connections to a pooler such as PgBouncer. A pooler does not say in which mode it
// runs, so the settings here suit both:
//
//   - In transaction mode, each transaction may run in another session. Prepared statements and the
//     settings of a session are then lost.
//   - In session mode, a connection keeps one of the pooler's few sessions until it closes. Other
//     connections wait for that.

const (
	// With the reserved pool this makes 18 connections. PgBouncer has 20 sessions by default.
	poolSizeBehindPooler = 8
	// Connections are replaced this often, so that those of several processes take turns at the sessions.
	lifetimeBehindPooler = 2 * time.Second
)

// isBehindPooler connects once, and reports whether a pooler has answered. PostgreSQL greets a client with
// the id of the process that serves it. A pooler has no such process yet, and makes an id up.
func isBehindPooler(ctx context.Context, config *pgx.ConnConfig, timeout time.Duration) (bool, error) {
	config = config.Copy()
	config.ValidateConnect = nil // Its query would have to get a session within the time-out for connecting.
	conn, err := pgx.ConnectConfig(ctx, config)
	if err != nil {
		return false, err
	}
	defer conn.Close(ctx)
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	var pid int64
	err = conn.QueryRow(ctx, `SELECT pg_backend_pid()`, pgx.QueryExecModeExec).Scan(&pid)
	return pid != int64(conn.PgConn().PID()), err
}

// adaptToPooler changes the settings that url leaves out. timeout is how long a request may wait.
func adaptToPooler(config *pgxpool.Config, url string, timeout time.Duration) {
	if !hasOption(url, "default_query_exec_mode") {
		config.ConnConfig.DefaultQueryExecMode = pgx.QueryExecModeExec
	}
	if !hasOption(url, "pool_max_conns") {
		config.MaxConns = poolSizeBehindPooler
	}
	if !hasOption(url, "pool_max_conn_lifetime") {
		config.MaxConnLifetime, config.MaxConnLifetimeJitter = lifetimeBehindPooler, lifetimeBehindPooler/2
		config.HealthCheckPeriod = lifetimeBehindPooler / 4 // It closes the idle connections that are too old.
	}
	if !hasOption(url, "connect_timeout") {
		config.ConnConfig.ConnectTimeout = max(connectTimeout, timeout) // Connecting includes the wait for a session.
	}
	config.AfterConnect = setUpConnection // Each transaction makes the settings for itself.
}

// RequireSession fails if a pooler in transaction mode may move conn from one session to another.
func (d *DB) RequireSession(ctx context.Context, conn *pgx.Conn) error {
	if !d.behindPooler {
		return nil
	}
	// Such a pooler either gives conn's session to another connection, or gives conn another one meanwhile or afterwards.
	// Other clients can hide that by chance, so it is tried a few times.
	const sessionSQL = `SELECT pg_backend_pid()`
	var first, other, meanwhile, afterwards int64
	if err := conn.QueryRow(ctx, sessionSQL).Scan(&first); err != nil {
		return err
	}
	for range 5 {
		if err := pgx.BeginFunc(ctx, d.writes.pgx, func(tx pgx.Tx) error {
			return errors.Join(tx.QueryRow(ctx, sessionSQL).Scan(&other), conn.QueryRow(ctx, sessionSQL).Scan(&meanwhile))
		}); err != nil {
			return err
		}
		if err := conn.QueryRow(ctx, sessionSQL).Scan(&afterwards); err != nil {
			return err
		}
		if other == first || meanwhile != first || afterwards != first {
			return errors.New("this command needs a session of its own, which a pooler in transaction mode does not give; " +
				"set DATABASE_URL to PostgreSQL's own address")
		}
	}
	return nil
}
