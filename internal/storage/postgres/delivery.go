package postgres

import (
	"context"
	"maps"
	"time"

	"github.com/uptrace/bun"

	"github.com/feedline/feedline/internal/base/collect"
	"github.com/feedline/feedline/internal/social"
	"github.com/feedline/feedline/internal/storage/postgres/cache"
	"github.com/feedline/feedline/internal/storage/postgres/db"
	"github.com/feedline/feedline/internal/storage/postgres/jobs"
)

// StartDelivery puts entries in their sources' outboxes and among the undelivered, with one job to end that.
// For a blog or a question it also starts to notify the followers who have asked for that, unless the delivery is
// quiet. So a post that is delivered again must be quiet.
func (t *Tx) StartDelivery(deliveries ...social.Delivery) error {
	if len(deliveries) == 0 {
		return nil
	}
	outboxes := collect.Map(deliveries, func(d social.Delivery) social.ListChange { return outboxChange(d.Source, d.Post.Entry, false) })
	if err := t.changeLists(outboxes); err != nil {
		return err
	}
	for i := range deliveries {
		deliveries[i].OutboxVersion = outboxes[i].Version
	}
	args, err := jobs.AddArgs(t.withOrigin(jobs.Job{Kind: DeliverJob, Queue: jobs.Quick, Args: DeliverArgs{Deliveries: deliveries}}))
	if err != nil {
		return err
	}
	maps.Copy(args, deliveryArgs(deliveries))
	args["times"] = collect.Map(deliveries, func(d social.Delivery) int64 { return int64(d.Post.Time) })
	args["kinds"] = collect.Map(deliveries, func(d social.Delivery) string { return string(d.Post.Kind) })
	args["is_news"] = collect.Map(deliveries, func(d social.Delivery) bool { return !d.Quiet })
	toNotifyOf, err := db.Query[postToNotifyOf](t.ctx, t.tx, `
		WITH job AS (`+jobs.AddSQL+`),
		delivery (post, source, version, time, kind, is_news) AS (
			SELECT * FROM unnest(`+deliveryArraysSQL+`, @times::bigint[], @kinds::text[]::kind[], @is_news::boolean[])),
		started AS (
			INSERT INTO undelivered (post_id, source_id, outbox_version, created_ms, kind, is_news) SELECT * FROM delivery
			ON CONFLICT (post_id, source_id) DO UPDATE SET outbox_version = excluded.outbox_version, queued_ms = DEFAULT, queued_by = DEFAULT),
		`+startNotifyingSQL, args)
	if err != nil {
		return err
	}
	return t.enqueueNotifying(toNotifyOf)
}

// deliveryArraysSQL names the arrays of deliveryArgs.
const deliveryArraysSQL = `@posts::bigint[], @sources::bigint[], @versions::bigint[]`

func deliveryArgs(deliveries []social.Delivery) db.Args {
	return db.Args{
		"posts":    collect.Map(deliveries, func(d social.Delivery) social.ID { return d.Post.ID }),
		"sources":  collect.Map(deliveries, func(d social.Delivery) social.ID { return d.Source }),
		"versions": collect.Map(deliveries, func(d social.Delivery) int64 { return d.OutboxVersion }),
	}
}

// RemoveFromOutbox takes an entry out of the outboxes of what are no longer its sources.
func (t *Tx) RemoveFromOutbox(entry social.Entry, sources ...social.ID) error {
	return t.changeLists(collect.Map(sources, func(source social.ID) social.ListChange { return outboxChange(source, entry, true) }))
}

func outboxChange(source social.ID, entry social.Entry, removed bool) social.ListChange {
	return listChange(social.List{Name: social.Outbox, Owner: source}, entry, removed)
}

// forgetSources deletes what delivery keeps of sources that are gone.
func (t *Tx) forgetSources(ids ...social.ID) error {
	return t.run(
		t.tx.NewDelete().Model((*listVersionRow)(nil)).Where("owner_id IN (?)", bun.List(ids)),
		t.tx.NewDelete().Model((*pulledRow)(nil)).Where("source_id IN (?)", bun.List(ids)))
}

// ActiveFollowers is the active readers among one chunk of a source's followers.
type ActiveFollowers struct {
	Readers []social.ID
	Next    *social.Position // where the next chunk starts; nil after the last
}

// activeFollowersSQL reads all the active readers once, if they are fewer than twice the followers in the
// chunks. Otherwise it looks up each follower, which costs several times as much for a row. Full chunks do
// not count, or a large fan-out would begin that read again for each of its chunks.
//
// The active readers go through an array so that the planner hashes them, however many it expects.
const activeFollowersSQL = `
	WITH chunks AS MATERIALIZED (
		SELECT source, ARRAY(
			SELECT follower_id FROM follows WHERE target_id = source AND (created_ms, follower_id) < (@time, @id)
			ORDER BY created_ms DESC, follower_id DESC LIMIT (SELECT @size::int)) AS followers
		FROM unnest((SELECT @sources::bigint[])) source),
	active AS MATERIALIZED (
		SELECT too_many, ARRAY(SELECT user_id FROM readers WHERE active_until > now() ORDER BY active_until DESC LIMIT too_many) AS ids
		FROM (SELECT 2 * coalesce(sum(cardinality(followers)), 0) FROM chunks WHERE cardinality(followers) < @size::int) bound (too_many))
	SELECT (` + generationSQL + `), source,
		CASE WHEN (SELECT cardinality(ids) < too_many FROM active)
			THEN ARRAY(SELECT id FROM (SELECT unnest(followers)) chunk (id) WHERE (id IN (SELECT unnest(ids) FROM active)) IS TRUE)
			ELSE ARRAY(SELECT id FROM (SELECT unnest(followers)) chunk (id) WHERE (SELECT active_until FROM readers WHERE user_id = id) > now()) END,
		(SELECT ARRAY[created_ms, follower_id] FROM follows WHERE follower_id = followers[@size::int] AND target_id = source)
	FROM chunks`

// ActiveFollowers looks, for each of some sources, at up to size followers who followed it before a position.
// It also returns the generation of their inboxes.
func (s *Store) ActiveFollowers(
	ctx context.Context, sources []social.ID, from social.Position, size int,
) (generation string, chunks map[social.ID]ActiveFollowers, err error) {
	type chunkRow struct {
		Generation string
		Source     social.ID
		Readers    []int64 // pgx would scan a []social.ID by reflection.
		Last       []int64
	}
	chunks = map[social.ID]ActiveFollowers{}
	err = db.ForEach(ctx, s.db.Primary(), activeFollowersSQL,
		db.Args{"sources": sources, "time": from.Time, "id": from.ID, "size": size}, func(row chunkRow) {
			chunk := ActiveFollowers{Readers: collect.Map(row.Readers, func(id int64) social.ID { return social.ID(id) })}
			if row.Last != nil {
				chunk.Next = &social.Position{Time: social.Millis(row.Last[0]), ID: social.ID(row.Last[1])}
			}
			generation, chunks[row.Source] = row.Generation, chunk
		})
	return generation, chunks, err
}

// HasMoreActiveFollowers reports whether more than n followers of source are active.
func (s *Store) HasMoreActiveFollowers(ctx context.Context, source social.ID, n int) (bool, error) {
	return db.QueryRow[bool](ctx, s.db.Reads(), `
		SELECT EXISTS (SELECT FROM follows JOIN readers ON user_id = follower_id WHERE target_id = @source AND active_until > now() OFFSET @n)`,
		db.Args{"source": source, "n": n})
}

// ContinueDelivery queues the rest of a long job behind other long ones, apart from short ones.
func (s *Store) ContinueDelivery(ctx context.Context, deliveries ...social.Delivery) error {
	if len(deliveries) == 0 {
		return nil
	}
	return s.Write(ctx, func(tx *Tx) error { return tx.enqueue(DeliverJob, jobs.Bulk, DeliverArgs{Deliveries: deliveries}) })
}

// A post that lost a topic and gained it again has a later delivery, which an earlier job must not end.
// Such a delivery updates the row, which gives it another ctid.
const endDeliveriesSQL = `
	DELETE FROM undelivered WHERE ctid = ANY (ARRAY(
		SELECT (SELECT ctid FROM undelivered WHERE post_id = post AND source_id = source AND outbox_version <= version)
		FROM unnest(` + deliveryArraysSQL + `) delivery (post, source, version)))`

// MarkPushed ends deliveries that reached the inbox of every active follower.
func (s *Store) MarkPushed(ctx context.Context, deliveries ...social.Delivery) error {
	return s.endDeliveries(ctx, endDeliveriesSQL, deliveries)
}

// MarkPulled ends deliveries by telling readers to fetch the posts from their sources' outboxes.
func (s *Store) MarkPulled(ctx context.Context, deliveries ...social.Delivery) error {
	return s.endDeliveries(ctx, `
		WITH ended AS (`+endDeliveriesSQL+` RETURNING source_id)
		INSERT INTO pulled AS p (source_id, outbox_version)
		SELECT source, max(version) FROM unnest(`+deliveryArraysSQL+`) delivery (post, source, version)
		WHERE source IN (SELECT source_id FROM ended) AND EXISTS (SELECT FROM list_versions WHERE owner_id = source OFFSET 0) -- not deleted meanwhile
		GROUP BY source ORDER BY source
		ON CONFLICT (source_id) DO UPDATE SET outbox_version = greatest(p.outbox_version, excluded.outbox_version), tick = DEFAULT`, deliveries)
}

// endDeliveries runs in a transaction for its planner settings: undelivered is often empty, and sometimes huge.
//
// Its commit does not wait for the disk, where it would hold up those of publishes. A crash that loses it
// also loses the end of its job, which is committed later, so the job runs again.
func (s *Store) endDeliveries(ctx context.Context, statement string, deliveries []social.Delivery) error {
	if len(deliveries) == 0 {
		return nil
	}
	return s.db.InTransaction(ctx, func(ctx context.Context, tx db.Tx) error {
		if err := db.Exec(ctx, tx, `SET LOCAL synchronous_commit = off`, nil); err != nil {
			return err
		}
		return db.Exec(ctx, tx, statement, deliveryArgs(deliveries))
	})
}

// Backlog returns the number of undelivered posts, and the longest that one has waited.
func (s *Store) Backlog(ctx context.Context) (count int, age social.Millis, err error) {
	_, err = s.db.Scan(ctx, s.db.Select((*undeliveredRow)(nil)).
		ColumnExpr("count(DISTINCT post_id), coalesce(now_ms() - min(coalesce(queued_ms, created_ms)), 0)"), &count, &age)
	return count, age, err
}

// LateAfter is the age from which a post that comes into feeds is late.
const LateAfter = 30 * time.Second

// LatePosts tells which sources have had a late post.
func (s *Store) LatePosts() *cache.Clock { return &s.latePosts }

// SettledBefore returns a time before which only late posts can still come into feeds.
func (s *Store) SettledBefore(ctx context.Context) (social.Millis, error) {
	// A write that is under way commits within its time-out.
	age := LateAfter + 2*s.opts.Timeout
	return db.QueryRow[social.Millis](ctx, s.db.Reads(), `SELECT now_ms() - @age::bigint`, db.Args{"age": age.Milliseconds()})
}
