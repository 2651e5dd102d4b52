package bulk

import (
	"context"

	"github.com/jackc/pgx/v5"

	"github.com/feedline/feedline/internal/social"
	"github.com/feedline/feedline/internal/storage/postgres"
	"github.com/feedline/feedline/internal/storage/postgres/db"
)

// Snapshot is the database at one instant.
type Snapshot struct{ tx pgx.Tx }

// WithSnapshot runs fn on a snapshot, which holds up no writer.
func WithSnapshot(ctx context.Context, store *postgres.Store, fn func(*Snapshot) error) error {
	tx, err := store.DB().Pool().BeginTx(ctx, pgx.TxOptions{IsoLevel: pgx.RepeatableRead, AccessMode: pgx.ReadOnly})
	if err != nil {
		return db.Translate(err)
	}
	defer func() { _ = tx.Rollback(ctx) }()
	if _, err := tx.Exec(ctx, db.NoTimeoutsInTransactionSQL); err != nil {
		return db.Translate(err)
	}
	return fn(&Snapshot{tx})
}

// LastID is no less than any id that has been given out, also to what has been deleted.
func (s *Snapshot) LastID(ctx context.Context) (id social.ID, err error) {
	err = s.tx.QueryRow(ctx, `SELECT last_value FROM ids`).Scan(&id)
	return id, db.Translate(err)
}

// FindUser returns the id of the user whom text names as Feedline's id, or else as an external id, or zero.
func (s *Snapshot) FindUser(ctx context.Context, text string) (id social.ID, err error) {
	err = s.tx.QueryRow(ctx, `
		SELECT coalesce((SELECT id FROM users WHERE id = $1 AND $2 AND NOT deleted), (SELECT id FROM users WHERE external_id = $3), 0)`,
		int64(social.ParseRef(text).ID), social.ParseRef(text).Kind == social.KindUser, text).Scan(&id)
	return id, db.Translate(err)
}

// EachRow streams some columns of a table: of every row, or of those that are one user's own if that is
// not zero. A value is nil, a bool, an int64, a string, a []byte or a []any. An error from each comes back as it is.
func (s *Snapshot) EachRow(ctx context.Context, table string, columns []string, user social.ID, each func([]any) error) error {
	rows, _ := s.tx.Query(ctx, exportSQL(table, columns, user))
	defer rows.Close()
	for rows.Next() {
		values, err := rows.Values()
		if err != nil {
			return db.Translate(err)
		}
		if err := each(values); err != nil {
			return err
		}
	}
	return db.Translate(rows.Err())
}
