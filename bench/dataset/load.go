package dataset

import (
	"bufio"
	"context"
	"fmt"
	"io"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"
	"golang.org/x/sync/errgroup"
)

// Load fills a migrated, empty database, and leaves it vacuumed and analysed.
func (d *Data) Load(ctx context.Context, db *pgxpool.Pool) error {
	group, groupCtx := errgroup.WithContext(ctx)
	for _, t := range d.tables() {
		group.Go(func() error {
			if err := pgx.BeginFunc(groupCtx, db, func(tx pgx.Tx) error { return t.load(groupCtx, tx) }); err != nil {
				return fmt.Errorf("load %s: %w", t.name, err)
			}
			return nil
		})
	}
	if err := group.Wait(); err != nil {
		return err
	}
	if _, err := db.Exec(ctx, `SELECT setval('ids', $1)`, d.repostID(len(d.reposts)-1)); err != nil {
		return err
	}
	_, err := db.Exec(ctx, `VACUUM ANALYZE`)
	return err
}

// indexesSQL gives the statements that drop and make again each index that no foreign key needs, but for the key of posts,
// which its triggers need. They also pause the one trigger that needs other indexes, which matters only to servers that are running.
const indexesSQL = `
	SELECT CASE WHEN c.oid IS NULL THEN format('DROP INDEX %s', indexrelid::regclass)
			ELSE format('ALTER TABLE %s DROP CONSTRAINT %I', indrelid::regclass, conname) END,
		CASE WHEN c.oid IS NULL THEN pg_get_indexdef(indexrelid)
			ELSE format('ALTER TABLE %s ADD CONSTRAINT %I %s', indrelid::regclass, conname, pg_get_constraintdef(c.oid)) END
	FROM pg_index LEFT JOIN pg_constraint c ON conindid = indexrelid
	WHERE indrelid = $1::text::regclass AND indexrelid NOT IN (SELECT conindid FROM pg_constraint WHERE contype = 'f')
		AND indexrelid <> 'posts_pkey'::regclass
	UNION ALL
	SELECT format('ALTER TABLE %s DISABLE TRIGGER %I', tgrelid::regclass, tgname), format('ALTER TABLE %s ENABLE TRIGGER %I', tgrelid::regclass, tgname)
	FROM pg_trigger WHERE tgrelid = $1::text::regclass AND tgname = 'note_order'`

// load builds the indexes after the rows, which is several times faster.
func (t table) load(ctx context.Context, tx pgx.Tx) error {
	// FREEZE, which spares VACUUM a rewrite, needs the table truncated in this transaction. The generic plans
	// spare the triggers planning for each row.
	before, after := `SET LOCAL plan_cache_mode = force_generic_plan; TRUNCATE `+t.name+` CASCADE;`, `SET LOCAL maintenance_work_mem = '512MB';`
	var drop, create string
	rows, _ := tx.Query(ctx, indexesSQL, t.name)
	if _, err := pgx.ForEachRow(rows, []any{&drop, &create}, func() error {
		before, after = before+drop+";", after+create+";"
		return nil
	}); err != nil {
		return err
	}
	if _, err := tx.Exec(ctx, before); err != nil {
		return err
	}

	r, w := io.Pipe()
	defer r.Close()
	go func() {
		buffered := bufio.NewWriterSize(w, 1<<16)
		t.write(buffered)
		w.CloseWithError(buffered.Flush())
	}()
	if _, err := tx.Conn().PgConn().CopyFrom(ctx, r, fmt.Sprintf(`COPY %s (%s) FROM STDIN (FREEZE)`, t.name, t.columns)); err != nil {
		return err
	}
	_, err := tx.Exec(ctx, after)
	return err
}
