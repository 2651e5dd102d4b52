package bulk

import (
	"context"
	"strings"

	"github.com/feedline/feedline/internal/base/collect"
	"github.com/feedline/feedline/internal/social"
)

// records imports users, topics or groups. A row creates the object with its external_id, or updates the one that exists.
type records struct {
	kind  social.Kind
	table string
	// staged defines the table staged.
	staged string
	// columns are those that a file can change, apart from metadata. merged gives their values once the staged
	// row p is applied to the stored row u.
	columns []string
	merged  string
	// insert adds the rows p as u. It can use base_ms + n as a row's time.
	insert string
	lock   func(ids string) locks
	isLive string
}

func (k records) staging() string { return k.staged }

// check leaves the first row for each external id that may be written.
func (k records) check(ctx context.Context, run *importRun) error {
	err := run.skip(ctx, &run.counts.Deleted, `
		DELETE FROM staged p WHERE NOT EXISTS (SELECT FROM `+k.table+` u WHERE u.external_id = p.external_id) AND `+run.staysDeletedSQL(k.kind))
	if err != nil {
		return err
	}
	_, err = run.conn.Exec(ctx, `
		DELETE FROM staged USING (SELECT external_id, min(line) AS line FROM staged GROUP BY 1 HAVING count(*) > 1) first
		WHERE staged.external_id = first.external_id AND staged.line > first.line`)
	return err
}

func (k records) apply(ctx context.Context, run *importRun) error {
	// Metadata is compared as text, because JSON values cannot be compared.
	const metadata = `coalesce(CASE WHEN u.as_of_ms IS NULL THEN p.metadata END, u.metadata::text)`
	columns, merged := strings.Join(k.columns, `, `)+`, metadata`, k.merged+`, `+metadata+`::json`
	changed, err := run.plan(ctx, "changed", `
		SELECT row_number() OVER (ORDER BY u.id) AS n, u.id, p.* FROM staged p JOIN `+k.table+` u USING (external_id)
		WHERE (`+k.merged+`, `+metadata+`) IS DISTINCT FROM (u.`+strings.Join(k.columns, `, u.`)+`, u.metadata::text)`)
	if err != nil {
		return err
	}
	added, err := run.plan(ctx, "planned", `
		SELECT row_number() OVER (ORDER BY line) AS n, (SELECT now_ms()) - count(*) OVER () AS base_ms, p.* FROM staged p
		WHERE NOT EXISTS (SELECT FROM `+k.table+` u WHERE u.external_id = p.external_id)`)
	if err != nil {
		return err
	}
	if run.DryRun {
		run.counts.Added, run.counts.Updated = added, changed
		return nil
	}
	err = run.inBatches(ctx, k.table, changed, &run.counts.Updated, func(b *importBatch) error {
		if err := b.lock(ctx, k.lock(`SELECT id FROM changed WHERE n BETWEEN @first AND @last`)); err != nil {
			return err
		}
		b.deleted = int64(len(b.gone))
		return b.write(ctx, `
			UPDATE `+k.table+` u SET (`+columns+`) = (`+merged+`) FROM changed p WHERE p.n BETWEEN @first AND @last AND u.id = p.id AND `+k.isLive)
	})
	if err != nil {
		return err
	}
	// One that the server has created since the plan was made is filled in too.
	return run.inBatches(ctx, k.table, added, &run.counts.Added, func(b *importBatch) error {
		return run.create(ctx, b, k.kind, "planned", func() error {
			return b.write(ctx, k.insert+`
				ON CONFLICT (external_id) DO UPDATE SET (`+columns+`) = (SELECT `+merged+` FROM p WHERE p.external_id = u.external_id)`)
		})
	})
}

// filledInSQL gives some columns of the stored row u, with the values that the staged row p has. A file does not
// say how old it is, so it changes none that a backend has synced with an asOf.
func filledInSQL(columns ...string) string {
	return strings.Join(collect.Map(columns, func(column string) string {
		return `coalesce(CASE WHEN u.as_of_ms IS NULL THEN p.` + column + ` END, u.` + column + `)`
	}), ", ")
}
