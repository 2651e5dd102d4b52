package bulk

import (
	"context"
	"errors"
	"maps"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/feedline/feedline/internal/social"
	"github.com/feedline/feedline/internal/storage/postgres/db"
	"github.com/feedline/feedline/internal/storage/postgres/tables"
)

// importRun is what the steps of one import share.
type importRun struct {
	ImportOptions
	conn   *pgx.Conn
	counts ImportCounts
}

// plan stores the result of a query in a temporary table, and returns the number of rows. The query
// must number its rows from 1 in a column n.
func (r *importRun) plan(ctx context.Context, table, query string) (int64, error) {
	made, err := r.conn.Exec(ctx, `CREATE TEMP TABLE `+table+` AS `+query)
	if err != nil {
		return 0, err
	}
	_, err = r.conn.Exec(ctx, `CREATE INDEX ON `+table+` USING brin (n) WITH (pages_per_range = 8); ANALYZE `+table)
	return made.RowsAffected(), err
}

// skip runs a statement that removes rows which are not to be imported, and adds their number to a count.
func (r *importRun) skip(ctx context.Context, count *int64, statement string) error {
	removed, err := r.conn.Exec(ctx, statement)
	*count += removed.RowsAffected()
	return err
}

// importBatch is the transaction that writes the planned rows with n from first to last.
type importBatch struct {
	pgx.Tx
	first, last                    int64 // a writer that stops early lowers last
	total                          int64 // of the whole plan
	added, blocked, ended, deleted int64
	// nextSize, if set, is the least size of the next batch. A writer may ask for a large one if it ends
	// a batch as soon as another transaction waits for it.
	nextSize int64
	// gone holds the ids that could not be locked, because they were deleted after the plan was made.
	gone []int64
}

// inBatches writes a plan of total rows to table, in transactions sized to take about a second.
func (r *importRun) inBatches(ctx context.Context, table string, total int64, added *int64, write func(*importBatch) error) error {
	const target, smallest, analyzeFrom = time.Second, 1_000, 1_000
	for done, size := int64(0), int64(5*smallest); done < total; {
		r.Progress("Writing "+table, done, total)
		start := time.Now()
		b, err := r.commitBatch(ctx, done+1, min(done+size, total), total, write)
		if err != nil {
			return err
		}
		*added += b.added
		r.counts.Blocked += b.blocked
		r.counts.Ended += b.ended
		r.counts.Deleted += b.deleted
		inTarget := int64(float64(b.last-done) * float64(target) / float64(time.Since(start)))
		done, size = b.last, max(smallest, b.nextSize, min(4*size, inTarget))
	}
	if total < analyzeFrom {
		return nil
	}
	r.Progress("Writing "+table, total, total)
	_, err := r.conn.Exec(ctx, `ANALYZE `+table)
	return err
}

// commitBatch writes one batch, and tries again if it collides with a running server. Deadlocks and
// deletions pass, so they are always retried. A duplicate key may be permanent, so its retries are limited.
func (r *importRun) commitBatch(ctx context.Context, first, last, total int64, write func(*importBatch) error) (b importBatch, err error) {
	for clashes := 0; clashes < db.Attempts; {
		err = pgx.BeginTxFunc(ctx, r.conn, pgx.TxOptions{IsoLevel: pgx.ReadCommitted}, func(tx pgx.Tx) error {
			b = importBatch{Tx: tx, first: first, last: last, total: total, gone: []int64{}}
			return write(&b)
		})
		if db.HasCode(err, db.CodeUniqueViolation) {
			clashes++
		} else if !db.HasCode(err, db.CodeDeadlock) && !errors.Is(err, errDeletedMeanwhile) {
			return b, err
		}
	}
	return b, social.Errorf(social.CodeConflict, "something in the file, such as a handle, was taken while the import ran")
}

// args returns the batch's range as @first and @last, together with more, which may be nil.
func (b *importBatch) args(more db.Args) db.Args {
	args := db.Args{"first": b.first, "last": b.last}
	maps.Copy(args, more)
	return args
}

// run runs a statement over planned rows @first to @last, and returns how many rows it affects.
func (b *importBatch) run(ctx context.Context, statement string, more db.Args) (int64, error) {
	done, err := b.Exec(ctx, statement, b.args(more))
	return done.RowsAffected(), err
}

// write is like run, and counts the affected rows as added.
func (b *importBatch) write(ctx context.Context, statement string) (err error) {
	b.added, err = b.run(ctx, statement, nil)
	return err
}

// count adds some rows of a table to the stored counts, or subtracts them if added is false. rows is a
// table expression with the columns of that table.
func (b *importBatch) count(ctx context.Context, table, rows string, added bool, more db.Args) error {
	for _, statement := range tables.CountRowsSQL(map[string]string{table: rows}, added) {
		if _, err := b.run(ctx, statement, more); err != nil {
			return err
		}
	}
	return nil
}

// isBlockingOthers reports whether another transaction is waiting for this one.
func (b *importBatch) isBlockingOthers(ctx context.Context) (waiting bool, err error) {
	err = b.QueryRow(ctx, `SELECT EXISTS (SELECT FROM pg_locks WHERE NOT granted AND pg_backend_pid() = ANY (pg_blocking_pids(pid)))`).Scan(&waiting)
	return waiting, err
}
