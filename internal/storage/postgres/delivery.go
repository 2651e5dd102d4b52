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
		INSERT INTO undelivered (post_id, source_id, created_ms, kind, outbox_version) VALUES (@post, @source, @time, @kind::text::kind, @version)
		ON CONFLICT (post_id, source_id) DO UPDATE SET outbox_version = excluded.outbox_version, queued_ms = DEFAULT, queued_by = DEFAULT`,
		db.Args{"post": d.Post.ID, "source": d.Source, "time": d.Post.Time, "kind": string(d.Post.Kind), "version": d.OutboxVersion}); err != nil {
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
		t.bun.NewDelete().Model((*listVersionRow)(nil)).Where("owner_id IN (?)", bun.List(ids)),
		t.bun.NewDelete().Model((*pulledRow)(nil)).Where("source_id IN (?)", bun.List(ids)))
}

// Audience is the active readers among one chunk of a source's followers.
type Audience struct {
	Generation string
	Readers    []social.ID
	Next       *social.Position // where the next chunk starts; nil after the last
}

const (
	followerChunkSQL = `
		FROM follows WHERE target_id = $1 AND (created_ms, follower_id) < ($2, $3) ORDER BY created_ms DESC, follower_id DESC`
	activeSQL = `EXISTS (SELECT FROM readers WHERE user_id = follower_id AND active_until > now() OFFSET 0)`
)

// Audience looks at up to size followers of source that are older than from.
func (s *Store) Audience(ctx context.Context, source social.ID, from social.Position, size int) (Audience, error) {
	var a Audience
	var readers, last []int64
	err := s.db.One(ctx, `
		WITH chunk AS MATERIALIZED (SELECT created_ms, follower_id `+followerChunkSQL+` LIMIT (SELECT $4::int))
		SELECT (`+generationSQL+`), ARRAY(SELECT follower_id FROM chunk WHERE `+activeSQL+`),
			(SELECT ARRAY[created_ms, follower_id] FROM chunk OFFSET (SELECT $4::int - 1))`,
		[]any{source, from.Time, from.ID, size}, &a.Generation, &readers, &last)
	a.Readers = db.IDs(readers)
	if last != nil {
		a.Next = &social.Position{Time: social.Millis(last[0]), ID: social.ID(last[1])}
	}
	return a, err
}

// HasMoreActiveFollowers reports whether more than n followers of source are active.
func (s *Store) HasMoreActiveFollowers(ctx context.Context, source social.ID, n int) (more bool, err error) {
	err = s.db.One(ctx, `
		SELECT EXISTS (SELECT FROM follows JOIN readers ON user_id = follower_id WHERE target_id = $1 AND active_until > now() OFFSET $2)`,
		[]any{source, n}, &more)
	return more, err
}

// ContinueDelivery queues the rest of a large fan-out behind other large ones, apart from small ones.
func (s *Store) ContinueDelivery(ctx context.Context, d social.Delivery) error {
	return s.Write(ctx, func(tx *Tx) error { return tx.enqueue(DeliverJob, jobs.Bulk, d) })
}

// A post that lost a topic and gained it again has a later delivery, which an earlier job must not end.
const endDeliverySQL = `DELETE FROM undelivered WHERE post_id = $1 AND source_id = $2 AND outbox_version <= $3`

// MarkPushed ends a delivery that reached the inbox of every active follower.
func (s *Store) MarkPushed(ctx context.Context, d social.Delivery) error {
	return s.db.Exec(ctx, endDeliverySQL, d.Post.ID, d.Source, d.OutboxVersion)
}

// MarkPulled ends a delivery by telling readers to fetch the post from its source's outbox.
func (s *Store) MarkPulled(ctx context.Context, d social.Delivery) error {
	return s.db.Exec(ctx, `
		WITH ended AS (`+endDeliverySQL+` RETURNING source_id)
		INSERT INTO pulled AS p (source_id, outbox_version) SELECT source_id, $3 FROM ended
		WHERE EXISTS (SELECT FROM list_versions WHERE owner_id = source_id) -- not deleted meanwhile
		ON CONFLICT (source_id) DO UPDATE SET outbox_version = greatest(p.outbox_version, excluded.outbox_version), tick = DEFAULT`,
		d.Post.ID, d.Source, d.OutboxVersion)
}

// Backlog returns the number of undelivered posts, and the longest that one has waited.
func (s *Store) Backlog(ctx context.Context) (count int, age social.Millis, err error) {
	_, err = s.db.Scan(ctx, s.db.Select((*undeliveredRow)(nil)).
		ColumnExpr("count(DISTINCT post_id), coalesce(now_ms() - min(coalesce(queued_ms, created_ms)), 0)"), &count, &age)
	return count, age, err
}
