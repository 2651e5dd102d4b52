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

// LastID returns a number that is at least as high as every id given out so far, even those of deleted objects.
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

// EachRow calls each with some columns of every exported row of a table. If user is not zero, it gives
// only that user's own rows. The values are as pgx reads them. It returns an error from each unchanged.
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
