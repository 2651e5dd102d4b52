package db

import (
	"context"
	"errors"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgxpool"
)

const (
	defaultPoolSize = 10
	connectTimeout  = 3 * time.Second
)

// Every statement needs these settings. The planner cannot see a page's limit, so it takes some pages for large queries. It would
// spend seconds compiling them with jit, or have parallel workers sort a whole table for them. conn explains the last setting.
const (
	sessionSettingsSQL     = `SET jit = off; SET max_parallel_workers_per_gather = 0; SET standard_conforming_strings = on`
	transactionSettingsSQL = `SET LOCAL jit = off; SET LOCAL max_parallel_workers_per_gather = 0; SET LOCAL standard_conforming_strings = on`
)

// planOnceSQL has each prepared read planned once for its connection. Those reads find their rows by an
// index whatever their values are, and planning the feed's query takes several times as long as running it.
const planOnceSQL = `SET plan_cache_mode = force_generic_plan`

// A role or a database may come with time-outs that suit requests. Migrations, imports, exports and
// checks take as long as the data is large, so they turn those off. The statements go through
// pg_settings because SET would refuse transaction_timeout before PostgreSQL 17.
const (
	// NoTimeoutsInTransactionSQL turns the time-outs off until the transaction ends.
	NoTimeoutsInTransactionSQL = `SELECT set_config(name, '0', true) ` + activeTimeoutsSQL
	// NoTimeoutsInSessionSQL turns them off for good. It is for a connection that is closed afterwards.
	NoTimeoutsInSessionSQL = `SELECT set_config(name, '0', false) ` + activeTimeoutsSQL

	// LongWorkSQL sets up a transaction that reads or writes whole tables, for which parallel workers do pay.
	LongWorkSQL = NoTimeoutsInTransactionSQL + `; SET LOCAL jit = off; SET LOCAL max_parallel_workers_per_gather = DEFAULT`
	// LongWorkInSessionSQL is the same for a connection that is closed afterwards.
	LongWorkInSessionSQL = NoTimeoutsInSessionSQL + `; SET jit = off; SET max_parallel_workers_per_gather = DEFAULT`

	activeTimeoutsSQL = `FROM pg_settings WHERE setting <> '0' AND name IN (
		'statement_timeout', 'lock_timeout', 'transaction_timeout', 'idle_in_transaction_session_timeout', 'idle_session_timeout')`
)

// parseConfig returns the settings in url, with Feedline's defaults for those that it leaves out.
// setting names it in an error.
func parseConfig(setting, url string) (*pgxpool.Config, error) {
	config, err := pgxpool.ParseConfig(url)
	if err != nil {
		// The parser's message repeats the URL, and cannot always hide its password.
		return nil, errors.New(setting + " is not a PostgreSQL URL such as postgres://user:password@host:5432/database")
	}
	if !hasOption(url, "pool_max_conns") {
		config.MaxConns = defaultPoolSize
	}
	config.MaxConns = max(config.MaxConns, 2) // An import or an export keeps one for itself.
	if config.ConnConfig.ConnectTimeout == 0 {
		config.ConnConfig.ConnectTimeout = connectTimeout
	}
	// A connection to a standby would outlive the failover that led to it, and serve stale reads.
	if !hasOption(url, "target_session_attrs") && config.ConnConfig.ValidateConnect == nil {
		config.ConnConfig.ValidateConnect = pgconn.ValidateConnectTargetSessionAttrsReadWrite
	}
	config.ConnConfig.RuntimeParams["client_encoding"] = "UTF8"
	config.AfterConnect = setUpSession(sessionSettingsSQL)
	config.ShouldPing = shouldPing
	return config, nil
}

func hasOption(url, name string) bool { return strings.Contains(url, name) }

// shouldPing reports whether to test an idle connection before using it. pgx does so after a second, which
// would double the transactions of an idle process. Background work can simply fail and be repeated.
func shouldPing(ctx context.Context, idle pgxpool.ShouldPingParams) bool {
	if isBackground(ctx) {
		return idle.IdleDuration > time.Minute
	}
	return idle.IdleDuration > time.Second
}

// setUpConnection is all that a connection needs if it has no session of its own.
func setUpConnection(_ context.Context, conn *pgx.Conn) error {
	scanIDsPlainly(conn)
	return nil
}

func setUpSession(settings string) func(context.Context, *pgx.Conn) error {
	return func(ctx context.Context, conn *pgx.Conn) error {
		scanIDsPlainly(conn)
		return conn.PgConn().Exec(ctx, settings).Close()
	}
}
