package postgres

import (
	"context"
	"database/sql"

	"github.com/uptrace/bun"

	"github.com/feedline/feedline/internal/social"
	"github.com/feedline/feedline/internal/storage/postgres/db"
)

// Tx is one write. To stay clear of deadlocks, lock posts before users, and users in one call.
type Tx struct {
	ctx         context.Context
	bun         bun.Tx
	store       *Store
	listChanges []social.ListChange
	// skipsHeldRows makes the locks that batches use take a held row for a missing one.
	skipsHeldRows bool
}

// OnListChanges has Write call apply after each commit that changed lists. Call it before any Write.
func (s *Store) OnListChanges(apply func(context.Context, []social.ListChange) error) {
	s.listListeners = append(s.listListeners, apply)
}

// Write runs fn in a transaction, takes the changes of lists to their windows, and brings this
// process's caches up to date. fn may run more than once.
//
// The last two steps cannot fail a write. A window that misses a change is rebuilt, and caches that
// are behind are bypassed.
func (s *Store) Write(ctx context.Context, fn func(*Tx) error) error {
	var tx *Tx
	if err := s.db.InTransaction(ctx, func(ctx context.Context, btx bun.Tx) error {
		tx = &Tx{ctx: ctx, bun: btx, store: s}
		return fn(tx)
	}); err != nil {
		return err
	}
	tx.afterCommit()
	return nil
}

func (t *Tx) afterCommit() {
	s, ctx := t.store, context.WithoutCancel(t.ctx)
	if len(t.listChanges) > 0 {
		for _, apply := range s.listListeners {
			s.opts.Fallback(ctx, "change windows", apply(ctx, t.listChanges))
		}
	}
	s.opts.Fallback(ctx, "update caches", s.changes.Sync(ctx))
}

// statement is one of bun's queries, built or raw.
type statement interface {
	Exec(ctx context.Context, dest ...any) (sql.Result, error)
}

// affects runs a statement, and reports whether it affected a row.
func (t *Tx) affects(s statement) (bool, error) {
	result, err := s.Exec(t.ctx)
	if err != nil {
		return false, err
	}
	n, err := result.RowsAffected()
	return n > 0, err
}

// run runs statements in order, up to the first that fails.
func (t *Tx) run(statements ...statement) error {
	for _, s := range statements {
		if _, err := s.Exec(t.ctx); err != nil {
			return err
		}
	}
	return nil
}

// scan runs a query into dest, or with none into its model. It reports false if one row was wanted
// and there is none.
func (t *Tx) scan(query db.Query, dest ...any) (found bool, err error) {
	return db.Found(query.Scan(t.ctx, dest...))
}

// forWrite is the row lock of a write. Unlike UPDATE, it lets others add rows that refer to this one.
const forWrite = "NO KEY UPDATE"

// rowLock returns what follows FOR in a statement that batches use.
func (t *Tx) rowLock(strength string) string {
	if t.skipsHeldRows {
		return strength + " SKIP LOCKED"
	}
	return strength
}
