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

// parseConfig returns the settings in url, with Feedline's defaults for those that it leaves out.
func parseConfig(url string) (*pgxpool.Config, error) {
	config, err := pgxpool.ParseConfig(url)
	if err != nil {
		// The parser's message repeats the URL, and cannot always hide its password.
		return nil, errors.New("DATABASE_URL is not a PostgreSQL URL such as postgres://user:password@host:5432/database")
	}
	if !strings.Contains(url, "pool_max_conns") {
		config.MaxConns = defaultPoolSize
	}
	config.MaxConns = max(config.MaxConns, 2) // an import or an export keeps one
	if config.ConnConfig.ConnectTimeout == 0 {
		config.ConnConfig.ConnectTimeout = connectTimeout
	}
	// A connection to a standby would outlive the failover that led to it, and serve stale reads.
	if !strings.Contains(url, "target_session_attrs") && config.ConnConfig.ValidateConnect == nil {
		config.ConnConfig.ValidateConnect = pgconn.ValidateConnectTargetSessionAttrsReadWrite
	}
	config.ConnConfig.RuntimeParams["client_encoding"] = "UTF8"
	// The planner cannot see a page's limit, so it would take some for large queries and compile them.
	config.AfterConnect = func(ctx context.Context, conn *pgx.Conn) error {
		return conn.PgConn().Exec(ctx, `SET jit = off; SET standard_conforming_strings = on`).Close()
	}
	return config, nil
}
