package postgres

import (
	"context"
	"database/sql"
	"errors"

	"github.com/uptrace/bun"

	"github.com/feedline/feedline/internal/social"
)

// Tx is one write. To stay clear of deadlocks, lock posts before users, and users in one call.
type Tx struct {
	ctx     context.Context
	tx      bun.Tx
	store   *Store
	changes []social.ListChange
}

const deadlockAttempts = 3

// Write runs fn in a transaction, and gives the changes that the windows in Redis should now get.
// fn may run more than once. After Write returns, this process's caches reflect the write.
func (s *Store) Write(ctx context.Context, fn func(*Tx) error) ([]social.ListChange, error) {
	changes, err := s.WriteUncached(ctx, fn)
	if err == nil {
		// A failed sync turns the caches off, which serves as well.
		_ = s.SyncChanges(context.WithoutCancel(ctx))
	}
	return changes, err
}

// WriteUncached is Write, less one statement, for an fn that updates and deletes no user, post or session.
func (s *Store) WriteUncached(ctx context.Context, fn func(*Tx) error) (changes []social.ListChange, err error) {
	ctx, cancel := context.WithTimeout(ctx, s.opts.Timeout)
	defer cancel()
	for range deadlockAttempts {
		tx := &Tx{ctx: ctx, store: s}
		err = s.db.RunInTx(ctx, &sql.TxOptions{Isolation: sql.LevelReadCommitted}, func(_ context.Context, btx bun.Tx) error {
			tx.tx = btx
			return fn(tx)
		})
		if err == nil {
			return tx.changes, nil
		}
		if !hasCode(err, codeDeadlock) {
			break
		}
		s.opts.Log.WarnContext(ctx, "retrying a transaction after a deadlock")
	}
	return nil, translate(err)
}

// exec runs a statement with bun's ? placeholders, and reports whether it affected a row.
func (t *Tx) exec(query string, args ...any) (bool, error) {
	result, err := t.tx.ExecContext(t.ctx, query, args...)
	if err != nil {
		return false, err
	}
	n, err := result.RowsAffected()
	return n > 0, err
}

// do is exec for a caller that does not care about rows.
func (t *Tx) do(query string, args ...any) error {
	_, err := t.exec(query, args...)
	return err
}

// scan runs a query into dest, and reports whether it gave a row.
func (t *Tx) scan(query string, args []any, dest ...any) (bool, error) {
	err := t.tx.NewRaw(query, args...).Scan(t.ctx, dest...)
	if errors.Is(err, sql.ErrNoRows) {
		return false, nil
	}
	return err == nil, err
}

// changeList raises a list's version, and records the change for its window.
func (t *Tx) changeList(list social.List, entry social.Entry, removed bool) (version int64, err error) {
	change := social.ListChange{Stamp: social.Stamp{List: list}, Entry: entry, Removed: removed}
	_, err = t.scan(`
		INSERT INTO list_versions AS v (owner_id, list) VALUES (?, ?)
		ON CONFLICT (owner_id, list) DO UPDATE SET version = v.version + 1
		RETURNING version, (`+generationSQL+`)`,
		[]any{list.Owner, list.Name}, &change.Version, &change.Generation)
	t.changes = append(t.changes, change)
	return change.Version, err
}
