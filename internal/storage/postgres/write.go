package postgres

import (
	"context"
	"database/sql"
	"encoding/json"
	"sync"

	"github.com/feedline/feedline/internal/base/collect"
	"github.com/feedline/feedline/internal/social"
	"github.com/feedline/feedline/internal/storage/postgres/db"
	"github.com/feedline/feedline/internal/storage/postgres/tables"
)

// Tx is one write. To stay clear of deadlocks, lock rows in the order of tables.LockOrder, and users in one call.
type Tx struct {
	ctx         context.Context
	tx          db.Tx
	store       *Store
	listChanges []social.ListChange
	onCommit    []func(context.Context)
	// skipsHeldRows makes the locks that batches use take a held row for a missing one.
	skipsHeldRows bool
	// sharers are the acts of a shared transaction. It is nil unless one of them is traced.
	sharers []sharer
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
	if err := s.db.InTransaction(ctx, func(ctx context.Context, btx db.Tx) error {
		tx = &Tx{ctx: ctx, tx: btx, store: s}
		return fn(tx)
	}); err != nil {
		return err
	}
	tx.afterCommit()
	return nil
}

func (t *Tx) afterCommit() {
	s, ctx := t.store, context.WithoutCancel(t.ctx)
	var caches sync.WaitGroup
	caches.Go(func() { s.opts.Fallback(ctx, "update caches", s.changes.Sync(ctx)) })
	if len(t.listChanges) > 0 {
		for _, apply := range s.listListeners {
			s.opts.Fallback(ctx, "change windows", apply(ctx, t.listChanges))
		}
	}
	caches.Wait()
	for _, fn := range t.onCommit {
		fn(ctx)
	}
}

// OnCommit has fn called if the write commits, once the windows and the caches have its changes.
func (t *Tx) OnCommit(fn func(context.Context)) { t.onCommit = append(t.onCommit, fn) }

// statement is a query from bun's builder.
type statement interface {
	Exec(ctx context.Context, dest ...any) (sql.Result, error)
	Scan(ctx context.Context, dest ...any) error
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
func (t *Tx) scan(query statement, dest ...any) (found bool, err error) {
	return db.Found(query.Scan(t.ctx, dest...))
}

// exec runs SQL text that returns no rows. Most such statements take their rows as arrays, one for each
// column, so that a batch costs as many statements as one act.
func (t *Tx) exec(statement string, args db.Args) error { return db.Exec(t.ctx, t.tx, statement, args) }

// idSet returns the ids that SQL text selects.
func (t *Tx) idSet(query string, args db.Args) (map[social.ID]bool, error) {
	ids, err := db.Query[social.ID](t.ctx, t.tx, query, args)
	return collect.Set(ids), err
}

// Now returns the time by the database's clock.
func (t *Tx) Now() (social.Millis, error) {
	return db.QueryRow[social.Millis](t.ctx, t.tx, `SELECT now_ms()`, nil)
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

// Record adds events to the log, in order, if the write commits. It looks up the external ids of their
// objects, so call it before deleting one. They are a service's if the write's caller is one.
func (t *Tx) Record(events ...social.Event) error { return t.RecordAs(t.byService(), events...) }

func (t *Tx) byService() bool { return social.CallerFrom(t.ctx).Service }

// RecordAs is Record for a write that has no caller of its own.
func (t *Tx) RecordAs(byService bool, events ...social.Event) error {
	if !t.store.opts.RecordEvents || len(events) == 0 {
		return nil
	}
	args := db.Args{"by_service": byService, "kinds": collect.Map(events, func(e social.Event) string { return string(e.Kind) })}
	args["external_ids"] = collect.Map(events, func(e social.Event) string { return e.SubjectExternalID })
	args["details"] = collect.Map(events, func(e social.Event) []byte {
		if e.Origin = string(t.spanOf(e).Origin()); e.EventDetails == (social.EventDetails{}) {
			return nil
		}
		details, _ := json.Marshal(e.EventDetails) // Strings and numbers always can be.
		return details
	})
	return t.exec(`
		INSERT INTO unnumbered_events (kind, details, by_service, actor, actor_external_id, subject, subject_external_id, recipient, recipient_external_id)
		SELECT event.kind, event.details, @by_service::boolean,
			`+eventObjectSQL(args, "actors", collect.Map(events, func(e social.Event) social.Ref { return e.Actor }), "NULL")+`,
			`+eventObjectSQL(args, "subjects", collect.Map(events, func(e social.Event) social.Ref { return e.Subject }), `nullif(event.external_id, '')`)+`,
			`+eventObjectSQL(args, "recipients", collect.Map(events, func(e social.Event) social.Ref { return e.Recipient }), "NULL")+`
		FROM unnest(@kinds::text[], @details::json[], @external_ids::text[]) WITH ORDINALITY event (kind, details, external_id, n)`, args)
}

// eventObjectSQL returns two values for the event n: the public id and the external id of one of its objects.
// It adds the arguments that they need, under names that begin with the objects' role. The external id
// is looked up unless the SQL externalID gives one.
func eventObjectSQL(args db.Args, role string, refs []social.Ref, externalID string) string {
	publicIDs, named := make([]string, len(refs)), map[string]bool{}
	for i, ref := range refs {
		if ref.ID != 0 {
			publicIDs[i], named[tables.Of(ref.Kind)] = ref.String(), true
		}
	}
	args[role], args[role+"_ids"] = publicIDs, collect.Map(refs, func(ref social.Ref) int64 { return int64(ref.ID) })

	// No two objects have the same id, so at most one of these tables has the row.
	row := ` WHERE id = (@` + role + `_ids::bigint[])[n])`
	for _, table := range []string{"users", "topics", "groups"} {
		if named[table] {
			externalID += `, (SELECT external_id FROM ` + table + row
		}
	}
	if named["posts"] {
		externalID += `, (SELECT ` + postExternalIDSQL + ` FROM posts` + row
	}
	return `nullif((@` + role + `::text[])[n], ''), coalesce(` + externalID + `)`
}

// postExternalIDSQL is the external id of a row of posts, or null. As a condition, the prefix would lead
// the planner to read every post that has an external id.
const postExternalIDSQL = `CASE WHEN starts_with(import_key, 'id:') THEN substr(import_key, 4) END`
