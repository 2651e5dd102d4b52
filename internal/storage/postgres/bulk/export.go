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

// WithSnapshot runs fn on a snapshot, which holds up no writer. That can take minutes, so it takes its
// connection out of the pool, which may then open another.
func WithSnapshot(ctx context.Context, store *postgres.Store, fn func(*Snapshot) error) error {
	pooled, err := store.DB().Pool().Acquire(ctx)
	if err != nil {
		return db.Translate(err)
	}
	conn := pooled.Hijack()
	defer func() { _ = conn.Close(ctx) }()
	tx, err := conn.BeginTx(ctx, pgx.TxOptions{IsoLevel: pgx.RepeatableRead, AccessMode: pgx.ReadOnly})
	if err != nil {
		return db.Translate(err)
	}
	defer func() { _ = tx.Rollback(ctx) }()
	if _, err := tx.Exec(ctx, db.LongWorkSQL); err != nil {
		return db.Translate(err)
	}
	return fn(&Snapshot{tx})
}

// LastID returns a number that is at least as high as every id given out so far, even those of deleted objects.
func (s *Snapshot) LastID(ctx context.Context) (id social.ID, err error) {
	err = s.tx.QueryRow(ctx, `SELECT last_value FROM ids`).Scan(&id)
	return id, db.Translate(err)
}

// FindUser returns the user who has an id, or else the one who has an external id, or zero. Either may be left empty.
func (s *Snapshot) FindUser(ctx context.Context, id social.ID, externalID string) (found social.ID, err error) {
	err = s.tx.QueryRow(ctx, `
		SELECT coalesce((SELECT id FROM users WHERE id = @id AND NOT deleted), (SELECT id FROM users WHERE external_id = @external_id), 0)`,
		db.Args{"id": int64(id), "external_id": externalID}).Scan(&found)
	return found, db.Translate(err)
}

// Scope says whose rows an export holds. The zero Scope is everyone's.
type Scope struct {
	User social.ID
	// ShowsUserIDs says whether the export may give the external ids of other users.
	ShowsUserIDs bool
}

// Column is one value of an exported row.
type Column struct {
	Name string
	// ExternalIDOf, if set, asks for the external id of the object that the column names, which is of one of
	// these kinds. The value is null unless the scope's user can see that object.
	ExternalIDOf []social.Kind
}

// EachRow calls each with some columns of every row of a table that is in the scope. The values are as
// pgx reads them. It returns an error from each unchanged, and the snapshot cannot be used after that.
func (s *Snapshot) EachRow(ctx context.Context, scope Scope, table string, columns []Column, each func([]any) error) error {
	ctx, cancel := context.WithCancel(ctx)
	rows, _ := s.tx.Query(ctx, exportSQL(scope, table, columns))
	defer rows.Close()
	defer cancel() // Otherwise Close would first read all the rows that are left.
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
