package transfer_test

import (
	"context"
	"log/slog"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/stretchr/testify/require"

	"github.com/feedline/feedline/internal/feature/transfer"
	"github.com/feedline/feedline/internal/storage/postgres"
	"github.com/feedline/feedline/internal/storage/postgres/repair"
	"github.com/feedline/feedline/internal/test/testenv"
)

func TestMain(m *testing.M) { os.Exit(testenv.Main(m)) }

// database is a private, migrated database.
type database struct {
	t     testing.TB
	store *postgres.Store
	conn  *pgx.Conn
}

func newDatabase(t testing.TB) *database {
	t.Helper()
	open := func(url string) (*postgres.Store, error) {
		return postgres.Open(t.Context(), url, postgres.Options{Timeout: time.Minute, CacheBytes: 1 << 20, Log: slog.New(slog.DiscardHandler)})
	}
	url := testenv.MigratedDatabase(t, func(url string) error {
		store, err := open(url)
		if err == nil {
			defer store.Close()
			_, err = store.Migrate(t.Context())
		}
		return err
	})
	store, err := open(url)
	require.NoError(t, err)
	t.Cleanup(store.Close)
	_, err = store.Migrate(t.Context())
	require.NoError(t, err)
	conn, err := pgx.Connect(t.Context(), url)
	require.NoError(t, err)
	t.Cleanup(func() { _ = conn.Close(context.Background()) })
	return &database{t, store, conn}
}

// try imports text, and also gives what went to the console.
func (d *database) try(options transfer.Options, text string) (transfer.Summary, string, error) {
	d.t.Helper()
	source, err := transfer.OpenSource(d.t.Context(), "-", strings.NewReader(text))
	require.NoError(d.t, err)
	defer source.Close()
	var notes strings.Builder
	file, err := transfer.NewImport(source, options, transfer.NewConsole(&notes))
	if err != nil {
		return transfer.Summary{}, notes.String(), err
	}
	summary, err := file.Run(d.t.Context(), d.store)
	return summary, notes.String(), err
}

func (d *database) load(kind transfer.Kind, text string) transfer.Summary {
	d.t.Helper()
	summary, notes, err := d.try(transfer.Options{Kind: kind}, text)
	require.NoError(d.t, err, notes)
	return summary
}

func (d *database) exec(statement string) {
	d.t.Helper()
	_, err := d.conn.Exec(d.t.Context(), statement)
	require.NoError(d.t, err)
}

// texts returns the one column of a query.
func (d *database) texts(query string) []string {
	d.t.Helper()
	rows, _ := d.conn.Query(d.t.Context(), `SELECT v::text FROM (`+query+`) q (v)`)
	texts, err := pgx.CollectRows(rows, pgx.RowTo[string])
	require.NoError(d.t, err)
	return texts
}

// follows returns each follow as "follower>followee", oldest first.
func (d *database) follows() []string {
	return d.texts(`SELECT a.external_id || '>' || b.external_id FROM follows f
		JOIN users a ON a.id = follower_id JOIN users b ON b.id = target_id ORDER BY f.created_ms, a.id`)
}

func (d *database) requireExactCounts() {
	d.t.Helper()
	miscounts, err := repair.New(d.store.DB(), d.store.Discovery).Miscounts(d.t.Context())
	require.NoError(d.t, err)
	require.Empty(d.t, miscounts)
}
