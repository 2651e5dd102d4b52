package db

import (
	"context"
	"encoding/json"
	"log/slog"
	"os"
	"sync/atomic"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/uptrace/bun"
	"github.com/uptrace/bun/dialect/pgdialect"

	"github.com/feedline/feedline/internal/social"
	"github.com/feedline/feedline/internal/test/testenv"
)

func TestMain(m *testing.M) { os.Exit(testenv.Main(m)) }

type statementCounter struct{ atomic.Int64 }

func (c *statementCounter) TraceQueryStart(ctx context.Context, _ *pgx.Conn, _ pgx.TraceQueryStartData) context.Context {
	c.Add(1)
	return ctx
}

func (*statementCounter) TraceQueryEnd(context.Context, *pgx.Conn, pgx.TraceQueryEndData) {}

func open(t *testing.T, tracer pgx.QueryTracer) *DB {
	d, err := Open(t.Context(), testenv.Database(t), Options{Timeout: time.Minute, Log: slog.New(slog.DiscardHandler), Tracer: tracer})
	require.NoError(t, err)
	t.Cleanup(d.Close)
	return d
}

func TestSettingsCostNoRoundTripAndEndWithTheTransaction(t *testing.T) {
	var statements statementCounter
	d := open(t, &statements)
	var timeout string
	require.NoError(t, d.InTransaction(t.Context(), func(ctx context.Context, tx Tx) error {
		return tx.NewRaw(`SHOW lock_timeout`).Scan(ctx, &timeout)
	}))
	assert.Equal(t, "250ms", timeout)
	assert.EqualValues(t, 3, statements.Load(), "BEGIN, the statement and COMMIT")

	timeout, err := QueryRow[string](t.Context(), d.Unprepared(), `SHOW lock_timeout`, nil)
	require.NoError(t, err)
	assert.Equal(t, "0", timeout)
}

// Behind a pooler, a statement may run in a session that Feedline has not set up.
func TestBackslashesStayTextInAnySession(t *testing.T) {
	d, ctx := open(t, nil), t.Context()
	for _, p := range d.pools() {
		_, err := p.pgx.Exec(ctx, `SET standard_conforming_strings = off`)
		require.NoError(t, err)
	}
	const text = `it\'s C:\new\`
	encoded, err := json.Marshal(text)
	require.NoError(t, err)
	requireKept := func(on bun.IDB) {
		var plain, inArray, inJSON, inBytes string
		require.NoError(t, on.NewRaw(`SELECT ?, (?::text[])[1], ?::json #>> '{}', convert_from(?, 'UTF8')`,
			text, pgdialect.Array([]string{text}), json.RawMessage(encoded), []byte(text)).Scan(ctx, &plain, &inArray, &inJSON, &inBytes))
		assert.Equal(t, []string{text, text, text, text}, []string{plain, inArray, inJSON, inBytes})

		result, err := on.NewRaw(`SELECT WHERE length(?) = ?`, text, len(text)).Exec(ctx)
		require.NoError(t, err)
		rows, _ := result.RowsAffected()
		assert.EqualValues(t, 1, rows)
	}
	requireKept(d.reads.bun)
	require.NoError(t, d.InTransaction(ctx, func(_ context.Context, tx Tx) error { requireKept(tx.Tx); return nil }))

	setting, err := QueryRow[string](ctx, d.Reads(), `SHOW standard_conforming_strings`, nil)
	require.NoError(t, err)
	assert.Equal(t, "off", setting, "the queries ran in the spoiled session")
}

func TestATransactionThatPostgreSQLCancelsIsRepeated(t *testing.T) {
	d := open(t, nil)
	for _, cancellations := range []int{Attempts - 1, Attempts} {
		tries := 0
		err := d.InTransaction(t.Context(), func(ctx context.Context, tx Tx) (err error) {
			if tries++; tries <= cancellations {
				_, err = tx.ExecContext(ctx, `SELECT pg_cancel_backend(pg_backend_pid()), pg_sleep(60)`)
			}
			return err
		})
		assert.Equal(t, Attempts, tries)
		assert.Equal(t, cancellations == Attempts, HasCode(err, CodeCanceled), err)
	}
}

func TestAFailedPingReplacesEveryConnection(t *testing.T) {
	d, err := Open(t.Context(), testenv.Database(t), Options{Timeout: time.Minute, Log: slog.New(slog.DiscardHandler)})
	require.NoError(t, err)
	defer d.Close()
	require.NoError(t, Exec(t.Context(), d.Reads(), `SELECT`, nil))
	require.NoError(t, d.Ping(t.Context()))
	require.NoError(t, Exec(t.Context(), d.Writes(), `
		SELECT pg_terminate_backend(pid, 60000) FROM pg_stat_activity WHERE datname = current_database() AND pid <> pg_backend_pid()`, nil))

	_ = d.Ping(t.Context()) // It fails, unless the pool has tested the connection first.
	require.NoError(t, Exec(t.Context(), d.Reads(), `SELECT`, nil))
}

func TestAStatementGetsEachCallsOwnArguments(t *testing.T) {
	d := open(t, nil)
	type row struct {
		First  social.ID
		Others []social.ID
		Last   *social.ID
		Text   string
	}
	const query = `SELECT @first::bigint, @others::bigint[] || @first::bigint, @last::bigint, '@text' -- @comment`
	got, err := QueryRow[row](t.Context(), d.Reads(), query, Args{"first": 1, "others": []social.ID{2, 3}, "unused": 4})
	require.NoError(t, err)
	assert.Equal(t, row{First: 1, Others: []social.ID{2, 3, 1}, Text: "@text"}, got)

	got, err = QueryRow[row](t.Context(), d.Reads(), query, Args{"first": 5, "last": 6})
	require.NoError(t, err)
	assert.Equal(t, row{First: 5, Others: []social.ID{5}, Last: new(social.ID(6)), Text: "@text"}, got)
}
