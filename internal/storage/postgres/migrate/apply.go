package migrate

import (
	"context"
	"log/slog"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"

	"github.com/feedline/feedline/internal/base/pace"
	"github.com/feedline/feedline/internal/storage/postgres/db"
)

const (
	noTransaction = "-- no transaction\n"
	reportEvery   = 2 * time.Second
	retryAfter    = time.Second

	recordSQL = `INSERT INTO feedline_migrations (name) VALUES (@name) ON CONFLICT DO NOTHING`
)

// grantSQL lets each role that may write to users use the tables and sequences that this transaction
// has made. A server that runs as such a role needs them at the commit, if only through a trigger.
const grantSQL = `DO $$ DECLARE statement text; BEGIN
	FOR statement IN
		SELECT format('GRANT %s ON %s TO %s',
			CASE made.relkind WHEN 'S' THEN 'USAGE' ELSE 'SELECT, INSERT, UPDATE, DELETE' END, made.oid::regclass, held.grantee::regrole)
		FROM pg_class users, aclexplode(users.relacl) held, pg_class made
		WHERE users.oid = to_regclass('users') AND held.privilege_type = 'INSERT' AND held.grantee NOT IN (0, users.relowner)
			AND made.relnamespace = users.relnamespace AND made.relkind IN ('r', 'v', 'S') AND made.xmin = pg_current_xact_id()::xid
	LOOP
		EXECUTE statement;
	END LOOP;
END $$`

// migrator runs files on a connection of its own.
type migrator struct {
	database *db.DB
	conn     *pgx.Conn
	log      *slog.Logger
	lastInfo atomic.Value // the text of the running file's last RAISE INFO
}

func newMigrator(ctx context.Context, database *db.DB, log *slog.Logger) (m *migrator, err error) {
	m = &migrator{database: database, log: log}
	config := database.Pool().Config().ConnConfig
	config.OnNotice = func(_ *pgconn.PgConn, notice *pgconn.Notice) {
		if notice.SeverityUnlocalized == "INFO" {
			m.lastInfo.Store(notice.Message)
		}
	}
	m.conn, err = pgx.ConnectConfig(ctx, config)
	return m, err
}

// apply runs and records one file, and logs how far it is while that takes long.
func (m *migrator) apply(ctx context.Context, name, script string) error {
	m.lastInfo.Store("")
	watching, stop := context.WithCancel(ctx)
	var wg sync.WaitGroup
	defer wg.Wait()
	defer stop()
	pid := m.conn.PgConn().PID()
	wg.Go(func() { m.reportProgress(watching, name, pid) })

	run := m.inTransaction
	if strings.HasPrefix(script, noTransaction) {
		run = m.statementByStatement
	}
	for {
		err := run(ctx, name, script)
		if !db.HasCode(err, db.CodeLockTimeout) && !db.HasCode(err, db.CodeDeadlock) {
			return err
		}
		m.log.WarnContext(ctx, "a migration is waiting for a table that another transaction is using", "migration", name)
		if !pace.Sleep(ctx, retryAfter) {
			return ctx.Err()
		}
	}
}

// inTransaction runs a file as one transaction. It waits only briefly for a lock, because every other
// user of that table queues behind it meanwhile.
func (m *migrator) inTransaction(ctx context.Context, name, script string) error {
	return pgx.BeginTxFunc(ctx, m.conn, pgx.TxOptions{IsoLevel: pgx.ReadCommitted}, func(tx pgx.Tx) error {
		if _, err := tx.Exec(ctx, db.NoTimeoutsInTransactionSQL+`; SET LOCAL lock_timeout = '1s'; SET LOCAL standard_conforming_strings = on`); err != nil {
			return err
		}
		// The record comes first, in case the commit of a killed process was still on its way.
		recorded, err := tx.Exec(ctx, recordSQL, db.Args{"name": name})
		if err != nil || recorded.RowsAffected() == 0 {
			return err
		}
		if _, err = tx.Exec(ctx, script); err == nil {
			_, err = tx.Exec(ctx, grantSQL)
		}
		return err
	})
}

// statementByStatement runs a file whose statements are separated by blank lines. After a failure the
// whole file runs again, so each statement must be safe to repeat.
func (m *migrator) statementByStatement(ctx context.Context, name, script string) error {
	for _, statement := range append([]string{db.NoTimeoutsInSessionSQL}, strings.Split(script, "\n\n")...) {
		if _, err := m.conn.Exec(ctx, statement); err != nil {
			return err
		}
	}
	_, err := m.conn.Exec(ctx, recordSQL, db.Args{"name": name})
	return err
}

func (m *migrator) reportProgress(ctx context.Context, name string, pid uint32) {
	start := time.Now()
	for pace.Sleep(ctx, reportEvery) {
		progress, err := db.QueryRow[string](ctx, m.database.Primary(), `
			SELECT concat(relid::regclass, ': ', phase, ', ' || 100 * blocks_done / nullif(blocks_total, 0) || ' %')
			FROM pg_stat_progress_create_index WHERE pid = @pid`, db.Args{"pid": pid})
		if progress == "" { // No index is being built.
			progress, _ = m.lastInfo.Load().(string)
		}
		if err != nil && ctx.Err() == nil {
			progress = "unknown: " + err.Error()
		}
		m.log.InfoContext(ctx, "migrating", "migration", name, "for", time.Since(start).Round(time.Second), "progress", progress)
	}
}
