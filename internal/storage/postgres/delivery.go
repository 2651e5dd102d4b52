package postgres

import (
	"context"

	"github.com/uptrace/bun"

	"github.com/feedline/feedline/internal/social"
	"github.com/feedline/feedline/internal/storage/postgres/db"
	"github.com/feedline/feedline/internal/storage/postgres/jobs"
)

// StartDelivery puts an entry in a source's outbox and among the undelivered, with a job to end that.
func (t *Tx) StartDelivery(d social.Delivery) error {
	outbox := []social.ListChange{listChange(social.List{Name: social.Outbox, Owner: d.Source}, d.Post.Entry, false)}
	if err := t.changeLists(outbox); err != nil {
		return err
	}
	d.OutboxVersion = outbox[0].Version
	if err := t.exec(`
		INSERT INTO undelivered (post_id, source_id, created_ms, kind, outbox_version, is_news)
		VALUES (@post, @source, @time, @kind::text::kind, @version, @is_news)
		ON CONFLICT (post_id, source_id) DO UPDATE SET outbox_version = excluded.outbox_version, queued_ms = DEFAULT, queued_by = DEFAULT`,
		db.Args{
			"post": d.Post.ID, "source": d.Source, "time": d.Post.Time, "kind": string(d.Post.Kind), "version": d.OutboxVersion, "is_news": !d.Quiet,
		}); err != nil {
		return err
	}
	return t.enqueue(DeliverJob, jobs.Quick, d)
}

// RemoveFromOutbox takes an entry out of the outbox of what is no longer its source.
func (t *Tx) RemoveFromOutbox(entry social.Entry, source social.ID) error {
	return t.changeLists([]social.ListChange{listChange(social.List{Name: social.Outbox, Owner: source}, entry, true)})
}

// forgetSources deletes what delivery keeps of sources that are gone.
func (t *Tx) forgetSources(ids ...social.ID) error {
	return t.run(
		t.tx.NewDelete().Model((*listVersionRow)(nil)).Where("owner_id IN (?)", bun.List(ids)),
		t.tx.NewDelete().Model((*pulledRow)(nil)).Where("source_id IN (?)", bun.List(ids)))
}

// ActiveFollowers is the active readers among one chunk of a source's followers.
type ActiveFollowers struct {
	Generation string
	Readers    []social.ID
	Next       *social.Position // where the next chunk starts; nil after the last
}

// ActiveFollowers looks at up to size followers of a source who followed it before a position.
func (s *Store) ActiveFollowers(ctx context.Context, source social.ID, from social.Position, size int) (ActiveFollowers, error) {
	row, err := db.QueryRow[struct {
		Generation string
		Readers    []social.ID
		Last       []int64
	}](ctx, s.db.Reads(), `
		WITH chunk AS MATERIALIZED (
			SELECT created_ms, follower_id FROM follows WHERE target_id = @source AND (created_ms, follower_id) < (@time, @id)
			ORDER BY created_ms DESC, follower_id DESC LIMIT (SELECT @size::int))
		SELECT (`+generationSQL+`),
			ARRAY(SELECT follower_id FROM chunk WHERE EXISTS (SELECT FROM readers WHERE user_id = follower_id AND active_until > now() OFFSET 0)),
			(SELECT ARRAY[created_ms, follower_id] FROM chunk OFFSET (SELECT @size::int - 1))`,
		db.Args{"source": source, "time": from.Time, "id": from.ID, "size": size})
	chunk := ActiveFollowers{Generation: row.Generation, Readers: row.Readers}
	if row.Last != nil {
		chunk.Next = &social.Position{Time: social.Millis(row.Last[0]), ID: social.ID(row.Last[1])}
	}
	return chunk, err
}

// HasMoreActiveFollowers reports whether more than n followers of source are active.
func (s *Store) HasMoreActiveFollowers(ctx context.Context, source social.ID, n int) (bool, error) {
	return db.QueryRow[bool](ctx, s.db.Reads(), `
		SELECT EXISTS (SELECT FROM follows JOIN readers ON user_id = follower_id WHERE target_id = @source AND active_until > now() OFFSET @n)`,
		db.Args{"source": source, "n": n})
}

// ContinueDelivery queues the rest of a large fan-out behind other large ones, apart from small ones.
func (s *Store) ContinueDelivery(ctx context.Context, d social.Delivery) error {
	return s.Write(ctx, func(tx *Tx) error { return tx.enqueue(DeliverJob, jobs.Bulk, d) })
}

// A post that lost a topic and gained it again has a later delivery, which an earlier job must not end.
const endDeliverySQL = `DELETE FROM undelivered WHERE post_id = @post AND source_id = @source AND outbox_version <= @version`

func endDeliveryArgs(d social.Delivery) db.Args {
	return db.Args{"post": d.Post.ID, "source": d.Source, "version": d.OutboxVersion}
}

// MarkPushed ends a delivery that reached the inbox of every active follower.
func (s *Store) MarkPushed(ctx context.Context, d social.Delivery) error {
	return db.Exec(ctx, s.db.Writes(), endDeliverySQL, endDeliveryArgs(d))
}

// MarkPulled ends a delivery by telling readers to fetch the post from its source's outbox.
func (s *Store) MarkPulled(ctx context.Context, d social.Delivery) error {
	return db.Exec(ctx, s.db.Writes(), `
		WITH ended AS (`+endDeliverySQL+` RETURNING source_id)
		INSERT INTO pulled AS p (source_id, outbox_version) SELECT source_id, @version FROM ended
		WHERE EXISTS (SELECT FROM list_versions WHERE owner_id = source_id) -- not deleted meanwhile
		ON CONFLICT (source_id) DO UPDATE SET outbox_version = greatest(p.outbox_version, excluded.outbox_version), tick = DEFAULT`,
		endDeliveryArgs(d))
}

// Backlog returns the number of undelivered posts, and the longest that one has waited.
func (s *Store) Backlog(ctx context.Context) (count int, age social.Millis, err error) {
	_, err = s.db.Scan(ctx, s.db.Select((*undeliveredRow)(nil)).
		ColumnExpr("count(DISTINCT post_id), coalesce(now_ms() - min(coalesce(queued_ms, created_ms)), 0)"), &count, &age)
	return count, age, err
}
