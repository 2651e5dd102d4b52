package bulk

import (
	"context"

	"github.com/feedline/feedline/internal/social"
	"github.com/feedline/feedline/internal/storage/postgres/db"
)

// These stand in for the kind of a post when a row gives only its id.
const (
	AnyPost    social.Kind = "post"
	AnySubject social.Kind = "subject" // a blog or a question
)

// lookUp fills the table known with the objects that the external ids in a file stand for.
//
// names is a query with three columns: the kind that the row asks for, the external id, and a number
// that orders the places where the file names it. In known, a user or topic that does not exist yet has
// a negative id, and the column matches says how many posts or groups have the external id.
func (r *importRun) lookUp(ctx context.Context, names string) error {
	creatable := func(kind social.Kind, table string) string {
		return `
			SELECT asked, external_id, '` + string(kind) + `'::kind AS kind, coalesce(o.id, -place) AS id, NULL::bigint AS author_id, 1 AS matches,
				o.id IS NULL AND ` + r.staysOutSQL(kind) + ` AS deleted
			FROM named LEFT JOIN ` + table + ` o USING (external_id) WHERE asked = '` + string(kind) + `'`
	}
	// A deleted post is a match too, so that its rows do not fall to another kind of post with the same id.
	_, err := r.conn.Exec(ctx, `
		CREATE TEMP TABLE named AS SELECT asked, external_id, min(place) AS place FROM (`+names+`) q (asked, external_id, place) GROUP BY 1, 2;
		ANALYZE named;
		CREATE TEMP TABLE known AS `+creatable(social.KindUser, "users")+` UNION ALL `+creatable(social.KindTopic, "topics")+`
		UNION ALL SELECT asked, external_id, 'group', o.id, NULL, (o.id IS NOT NULL)::int, o.id IS NULL AND `+r.staysOutSQL(social.KindGroup)+`
		FROM named LEFT JOIN groups o USING (external_id) WHERE asked = 'group'
		UNION ALL SELECT asked, external_id, m.* FROM named, LATERAL (
			SELECT min(k.kind), min(p.id), min(p.author_id), count(*), count(*) > 0 AND NOT bool_or(coalesce(p.live, false))
			FROM (VALUES ('blog'::kind), ('question'), ('comment')) k (kind) LEFT JOIN LATERAL (
				SELECT id, author_id, NOT `+deletedPostSQL("posts")+` AS live
				FROM posts WHERE import_key = 'id:' || named.external_id AND kind = k.kind OFFSET 0) p ON true
			WHERE (asked IN (k.kind::text, 'post') OR asked = 'subject' AND k.kind <> 'comment')
				AND (p.id IS NOT NULL OR `+keyWasDeletedSQL(`k.kind`, `'id:' || named.external_id`)+`)) m
		WHERE asked NOT IN ('user', 'topic', 'group');
		ANALYZE known`)
	return err
}

// skipIfDeleted removes the staged rows in which a column names something deleted. asked is SQL for that thing's kind.
func (r *importRun) skipIfDeleted(ctx context.Context, asked, column string) error {
	return r.skip(ctx, &r.counts.Deleted, `DELETE FROM staged s USING known k WHERE k.deleted AND (k.asked, k.external_id) = (`+asked+`, s.`+column+`)`)
}

// requireKnown records a fault for each staged row in which a column names a post or a group, and not exactly one matches.
// label is the column's name in messages, and advice tells the user how to say which kind of post is meant.
func (r *importRun) requireKnown(ctx context.Context, asked, column, label, advice string) error {
	_, err := r.conn.Exec(ctx, `
		INSERT INTO faults
		SELECT line, @label::text, CASE
			WHEN matches = 0 THEN format('no %s was imported with the id %s; import those first',
				replace(k.asked, 'subject', 'blog or question'), to_json(k.external_id))
			WHEN k.asked = 'subject' THEN format('a blog and a question both have the id %s; %s', to_json(k.external_id), @advice::text)
			ELSE format('more than one kind of post has the id %s; %s', to_json(k.external_id), @advice::text) END
		FROM staged s JOIN known k ON (k.asked, k.external_id) = (`+asked+`, s.`+column+`) WHERE matches <> 1
		ON CONFLICT DO NOTHING`, db.Args{"label": label, "advice": advice})
	return err
}

// createUnknown creates the missing users and topics that the remaining rows name, in the order of the
// file, and puts their ids into known. names is as for lookUp. The id stays negative for one that is not
// created, in a dry run or because it was deleted meanwhile.
func (r *importRun) createUnknown(ctx context.Context, names string) error {
	for _, c := range []struct {
		kind          social.Kind
		table, insert string
		made          *int64
	}{
		{social.KindUser, "users", `
			WITH p AS (SELECT external_id, ` + generatedHandleSQL + ` AS handle FROM unknown_users WHERE n BETWEEN @first AND @last ORDER BY n)
			INSERT INTO users (external_id, handle, handle_key, tokens_valid_after_ms)
			SELECT external_id, handle, handle, ` + tokensValidFromSQL + ` FROM p`, &r.counts.NewUsers},
		{social.KindTopic, "topics", `
			INSERT INTO topics (external_id) SELECT external_id FROM unknown_topics WHERE n BETWEEN @first AND @last ORDER BY n`, &r.counts.NewTopics},
	} {
		plan, ofKind := "unknown_"+c.table, `asked = '`+string(c.kind)+`'`
		total, err := r.plan(ctx, plan, `
			SELECT row_number() OVER (ORDER BY id DESC) AS n, external_id FROM known
			WHERE `+ofKind+` AND id < 0 AND NOT deleted
				AND external_id IN (SELECT external_id FROM (`+names+`) q (asked, external_id) WHERE `+ofKind+`)`)
		if err != nil {
			return err
		}
		if r.DryRun {
			*c.made = total
			continue
		}
		err = r.inBatches(ctx, c.table, total, c.made, func(b *importBatch) error {
			err := r.create(ctx, b, c.kind, plan, func() error { return b.write(ctx, c.insert+` ON CONFLICT (external_id) DO NOTHING`) })
			b.deleted = 0 // the rows that name them are counted in their own batch
			return err
		})
		if err != nil {
			return err
		}
		_, err = r.conn.Exec(ctx, `UPDATE known k SET id = o.id FROM `+c.table+` o WHERE `+ofKind+` AND k.id < 0 AND o.external_id = k.external_id`)
		if err != nil {
			return err
		}
	}
	r.Progress("Sorting", 0, 0)
	_, err := r.conn.Exec(ctx, `ANALYZE known`)
	return err
}
