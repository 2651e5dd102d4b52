package postgres

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"

	"github.com/feedline/feedline/internal/social"
)

// Import loads one file. Stage copies its rows into a temporary table and Check takes out those
// that do not fit the database, so that nothing is written before the whole file is known. Apply
// then writes in short transactions, each of which leaves counters and feeds exact, because the
// users in one are locked against a running server until it ends.
type Import struct {
	conn *pgx.Conn
	kind importKind
}

// importKind is what differs between users, follows and posts.
type importKind interface {
	// staging gives the definition of the table staged, which starts with the column line.
	staging() string
	// check fills the table faults.
	check(ctx context.Context, conn *pgx.Conn) error
	// apply writes what is staged, or in a dry run only counts it.
	apply(ctx context.Context, run *importRun) error
}

// ImportRow is an ImportedUser, an ImportedFollow or an ImportedPost.
type ImportRow interface{ staged() []any }

// ImportFault is a row that is well formed but does not fit the database or the rest of its file.
type ImportFault struct {
	Line          int
	Column, Cause string
}

// ImportCounts says what Apply did, also when it failed part-way.
type ImportCounts struct {
	Added    int64 // of the kind that the file holds
	Updated  int64 // users whose profile changed
	NewUsers int64 // made for ids that a file of follows or posts named
	Blocked  int64 // follows left out because of a block
}

// ImportProgress hears how far a step has come.
type ImportProgress func(step string, done, total int64)

func (s *Store) beginImport(ctx context.Context, kind importKind) (*Import, error) {
	pooled, err := s.pool.Acquire(ctx)
	if err != nil {
		return nil, translate(err)
	}
	i := &Import{pooled.Hijack(), kind} // closing it drops the settings, the lock and the tables
	_, err = i.conn.Exec(ctx, `
		SET statement_timeout = 0; SET lock_timeout = 0; SET jit = off; SET work_mem = '128MB'; SET temp_buffers = '128MB';
		CREATE TEMP TABLE staged (`+kind.staging()+`);
		CREATE TEMP TABLE faults (line bigint PRIMARY KEY, column_name text, cause text)`)
	if err != nil {
		i.Close(ctx)
		return nil, translate(err)
	}
	return i, nil
}

// Close frees the import's connection.
func (i *Import) Close(ctx context.Context) { _ = i.conn.Close(ctx) }

// Stage copies rows until next gives nil. An error from next comes back as it is.
func (i *Import) Stage(ctx context.Context, next func() (ImportRow, error)) error {
	empty, err := i.conn.Query(ctx, `SELECT * FROM staged`)
	if err != nil {
		return translate(err)
	}
	var columns []string
	for _, field := range empty.FieldDescriptions() {
		columns = append(columns, field.Name)
	}
	empty.Close()
	_, err = copyRows(ctx, i.conn, "staged", columns, func() ([]any, error) {
		row, err := next()
		if row == nil {
			return nil, err
		}
		return row.staged(), nil
	})
	return err
}

// copyRows is COPY, but keeps an error from next, which pgx would wrap in one from the server.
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
	return n, translate(err)
}

// Check reports the faults in the order of their lines, and unstages their rows. It waits for any
// other import to end, so that what it finds still holds in Apply.
func (i *Import) Check(ctx context.Context, report func(ImportFault)) error {
	if _, err := i.conn.Exec(ctx, `SELECT pg_advisory_lock(hashtext('feedline import')); ANALYZE staged`); err != nil {
		return translate(err)
	}
	if err := i.kind.check(ctx, i.conn); err != nil {
		return translate(err)
	}
	var f ImportFault
	rows, _ := i.conn.Query(ctx, `SELECT line, column_name, cause FROM faults ORDER BY line`)
	found, err := pgx.ForEachRow(rows, []any{&f.Line, &f.Column, &f.Cause}, func() error { report(f); return nil })
	if err == nil && found.RowsAffected() > 0 {
		_, err = i.conn.Exec(ctx, `DELETE FROM staged WHERE line IN (SELECT line FROM faults)`)
	}
	return translate(err)
}

// Apply writes the staged rows that are not there yet. A dry run counts them and writes nothing.
func (i *Import) Apply(ctx context.Context, dryRun bool, progress ImportProgress) (ImportCounts, error) {
	run := &importRun{conn: i.conn, dryRun: dryRun, progress: progress}
	err := i.kind.apply(ctx, run)
	return run.counts, translate(err)
}

// importRun is one call of Apply.
type importRun struct {
	conn     *pgx.Conn
	dryRun   bool
	progress ImportProgress
	counts   ImportCounts
}

// plan keeps the result of a query, whose column n numbers its rows from 1, and gives its size.
func (r *importRun) plan(ctx context.Context, table, query string, args ...any) (int64, error) {
	made, err := r.conn.Exec(ctx, `CREATE TEMP TABLE `+table+` AS `+query, args...)
	if err != nil {
		return 0, err
	}
	_, err = r.conn.Exec(ctx, `CREATE INDEX ON `+table+` USING brin (n) WITH (pages_per_range = 8); ANALYZE `+table)
	return made.RowsAffected(), err
}

// importBatch writes the planned rows with n from first to last, and says how many it added.
type importBatch func(tx pgx.Tx, first, last int64) (int64, error)

// inBatches writes a plan of total rows to table, in transactions sized to take about a second.
func (r *importRun) inBatches(ctx context.Context, table string, total int64, added *int64, write importBatch) error {
	const target, smallest, analyzeFrom = time.Second, 1_000, 1_000
	for done, size := int64(0), int64(5*smallest); done < total; {
		r.progress("Writing "+table, done, total)
		start, last := time.Now(), min(done+size, total)
		n, err := r.commitBatch(ctx, done+1, last, write)
		if err != nil {
			return err
		}
		*added += n
		done, size = last, max(smallest, min(4*size, int64(float64(size)*float64(target)/float64(time.Since(start)))))
	}
	if total < analyzeFrom {
		return nil
	}
	r.progress("Writing "+table, total, total)
	_, err := r.conn.Exec(ctx, `ANALYZE `+table)
	return err
}

// commitBatch tries again after a clash with the server over a unique key, or between two random handles.
func (r *importRun) commitBatch(ctx context.Context, first, last int64, write importBatch) (added int64, err error) {
	for range 3 {
		err = pgx.BeginTxFunc(ctx, r.conn, pgx.TxOptions{IsoLevel: pgx.ReadCommitted}, func(tx pgx.Tx) (err error) {
			added, err = write(tx, first, last)
			return err
		})
		if !hasCode(err, codeDeadlock) && !hasCode(err, codeUniqueViolation) {
			return added, err
		}
	}
	return 0, social.Errorf(social.CodeConflict, "something in the file, such as a handle, was taken while the import ran")
}

// lockPlannedUsers locks, in the server's order, the users whose ids a query over planned rows $1
// to $2 gives. It returns those that have been deleted since the plan was made.
func lockPlannedUsers(ctx context.Context, tx pgx.Tx, query string, first, last int64) (gone []int64, err error) {
	err = tx.QueryRow(ctx, `
		WITH wanted (id) AS (`+query+`),
		locked AS (SELECT id, deleted FROM users WHERE id = ANY (ARRAY(SELECT id FROM wanted)) ORDER BY id FOR NO KEY UPDATE)
		SELECT ARRAY(SELECT id FROM wanted EXCEPT SELECT id FROM locked WHERE NOT deleted)`, first, last).Scan(&gone)
	return gone, err
}
