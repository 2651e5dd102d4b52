// Package bulk holds the SQL of import and export. It moves rows with COPY and works on whole sets of them.
//
// An import keeps its work in temporary tables:
//
//   - staged has the rows of the file, each with its line number.
//   - faults has the lines that cannot be imported, each with the reason.
//   - known says which user, topic, group or post each external id in the file stands for.
//   - planned has the rows to write, numbered from 1 in the column n. A batch is a range of those numbers.
package bulk

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"

	"github.com/feedline/feedline/internal/storage/postgres"
	"github.com/feedline/feedline/internal/storage/postgres/db"
)

// Import loads one file in three steps. Stage copies its rows into a temporary table. Check removes
// those that do not fit the database, so nothing is written before the whole file is known. Apply then
// writes the rest in short transactions. Each locks its users against a running server, and leaves
// counts and feeds exact.
type Import struct {
	run  importRun
	kind ImportKind
}

// ImportKind has the steps that differ between the kinds of file.
type ImportKind interface {
	// staging returns the definition of the table staged, which starts with the column line.
	staging() string
	// check fills the table faults, and removes the staged rows that name something deleted.
	check(ctx context.Context, run *importRun) error
	// apply writes what is staged, or in a dry run only counts it.
	apply(ctx context.Context, run *importRun) error
}

// ImportOptions say how an import runs.
type ImportOptions struct {
	DryRun         bool // count, but write nothing
	RestoreDeleted bool // make anew the users, topics, groups and posts that were deleted
	Undirected     bool // each pair goes both ways
	// Progress is called to say how far a step has come.
	Progress func(step string, done, total int64)
}

// ImportRow is an ImportedUser, an ImportedTopic, an ImportedGroup, an ImportedPair or an ImportedPost.
type ImportRow interface{ staged() []any }

// ImportFault is a row that is well formed but does not fit the database or the rest of its file.
type ImportFault struct {
	Line          int
	Column, Cause string
}

// ImportCounts says what Apply did, even if it failed part of the way through.
type ImportCounts struct {
	Added       int64 // of the kind that the file holds
	Updated     int64 // users, topics or groups whose details changed, or posts that fewer can now see
	NewUsers    int64 // made for ids that another kind of file named
	NewTopics   int64
	NewAdmins   int64
	Blocked     int64 // rows left out because of a block or a ban
	Expired     int64 // posts left out because their time is up
	Ended       int64 // rows left out because their pair has been ended since
	NotPublic   int64 // reposts left out because not everyone can see their post
	KeptPrivate int64 // private accounts that the file calls public
	Deleted     int64 // rows left out because they name something deleted
}

// BeginImport takes a connection for one import, until Close.
func BeginImport(ctx context.Context, store *postgres.Store, kind ImportKind, options ImportOptions) (*Import, error) {
	pooled, err := store.DB().Pool().Acquire(ctx)
	if err != nil {
		return nil, db.Translate(err)
	}
	i := &Import{importRun{ImportOptions: options, conn: pooled.Hijack()}, kind} // Closing the connection drops its settings, its lock and its tables.
	if err := store.DB().RequireSession(ctx, i.run.conn); err != nil {
		i.Close(ctx)
		return nil, db.Translate(err)
	}
	_, err = i.run.conn.Exec(ctx, db.LongWorkInSessionSQL+`;
		SET work_mem = '128MB'; SET temp_buffers = '128MB';
		CREATE TEMP TABLE staged (`+kind.staging()+`);
		CREATE TEMP TABLE faults (line bigint PRIMARY KEY, column_name text, cause text)`)
	if err != nil {
		i.Close(ctx)
		return nil, db.Translate(err)
	}
	return i, nil
}

// Close frees the import's connection.
func (i *Import) Close(ctx context.Context) { _ = i.run.conn.Close(ctx) }

// Stage copies rows until next returns nil. It returns an error from next unchanged.
func (i *Import) Stage(ctx context.Context, next func() (ImportRow, error)) error {
	empty, err := i.run.conn.Query(ctx, `SELECT * FROM staged`)
	if err != nil {
		return db.Translate(err)
	}
	var columns []string
	for _, field := range empty.FieldDescriptions() {
		columns = append(columns, field.Name)
	}
	empty.Close()
	_, err = copyRows(ctx, i.run.conn, "staged", columns, func() ([]any, error) {
		row, err := next()
		if row == nil {
			return nil, err
		}
		return row.staged(), nil
	})
	return err
}

// copyRows runs COPY. It returns an error from next unchanged, where pgx would wrap it in one from the server.
func copyRows(ctx context.Context, conn *pgx.Conn, table string, columns []string, next func() ([]any, error)) (int64, error) {
	var sourceErr error
	n, err := conn.CopyFrom(ctx, pgx.Identifier{table}, columns, pgx.CopyFromFunc(func() (row []any, err error) {
		row, sourceErr = next()
		return row, sourceErr
	}))
	if sourceErr != nil {
		return 0, sourceErr
	}
	if failure, ok := errors.AsType[*pgconn.PgError](err); ok && failure.Code[:2] == "23" { // a constraint
		return 0, fmt.Errorf("%s: %s: %s", table, failure.Message, failure.Detail)
	}
	return n, db.Translate(err)
}

// Check reports the faults in the order of their lines, and removes their staged rows. It waits for any
// other import to end, so that what it finds still holds in Apply.
func (i *Import) Check(ctx context.Context, report func(ImportFault)) error {
	if _, err := i.run.conn.Exec(ctx, `SELECT pg_advisory_lock(hashtext('feedline import')); ANALYZE staged`); err != nil {
		return db.Translate(err)
	}
	if err := i.kind.check(ctx, &i.run); err != nil {
		return db.Translate(err)
	}
	var f ImportFault
	rows, _ := i.run.conn.Query(ctx, `SELECT line, column_name, cause FROM faults ORDER BY line`)
	found, err := pgx.ForEachRow(rows, []any{&f.Line, &f.Column, &f.Cause}, func() error { report(f); return nil })
	if err == nil && found.RowsAffected() > 0 {
		_, err = i.run.conn.Exec(ctx, `DELETE FROM staged WHERE line IN (SELECT line FROM faults)`)
	}
	return db.Translate(err)
}

// Apply writes the staged rows that are not there yet. A dry run counts them and writes nothing.
func (i *Import) Apply(ctx context.Context) (ImportCounts, error) {
	err := i.kind.apply(ctx, &i.run)
	if !i.run.DryRun {
		err = cmp.Or(err, i.run.settlePulled(ctx), i.run.awaitServers(ctx))
	}
	return i.run.counts, db.Translate(err)
}
