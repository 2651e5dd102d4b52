package bulk

import (
	"context"
	"time"

	"github.com/feedline/feedline/internal/social"
	"github.com/feedline/feedline/internal/storage/postgres"
	"github.com/feedline/feedline/internal/storage/postgres/db"
)

// An import never talks to Redis. It marks in PostgreSQL which windows are out of date, and servers
// rebuild those when they next read them.

// mostRowsMarkedOneByOne is the size of the largest import that marks only the lists that it touches.
// A larger one touches much of the graph, and discards every window with one write.
const mostRowsMarkedOneByOne = 5_000

// staleLists says what the rows of a batch change. Each field is a query over the planned rows @first to @last, or empty.
type staleLists struct {
	lists   string // the owner and the name of each list of followers or followees
	readers string // the users whose follows, mutes or blocks have changed, or who have become admins
	sources string // the users, questions, topics and groups that have a new post or repost
}

// markStale makes servers stop using the windows and the feed filters that a batch changes.
func (r *importRun) markStale(ctx context.Context, b *importBatch, stale staleLists) (err error) {
	if stale == (staleLists{}) {
		return nil
	}
	if b.total > mostRowsMarkedOneByOne {
		_, err = b.Exec(ctx, postgres.NewGenerationSQL)
		return err
	}
	if stale.lists != "" {
		_, err = b.run(ctx, raiseVersionsSQL(stale.lists), nil)
	}
	if stale.readers != "" && err == nil {
		// As in Tx.DiscardInboxes, inactive readers get a row too, because one may be becoming active.
		_, err = b.run(ctx, `
			INSERT INTO readers (user_id) SELECT DISTINCT id FROM (`+stale.readers+`) q (id) ORDER BY 1
			ON CONFLICT (user_id) DO UPDATE SET inbox_version = DEFAULT`, nil)
	}
	if stale.sources != "" && err == nil {
		// Each source is marked as pulled, so its followers keep their inboxes and merge its outbox into them.
		// The entry in late_posts makes each process read the older part of their ranked feeds again.
		_, err = b.run(ctx, `
			WITH raised AS (`+raiseVersionsSQL(`SELECT id, '`+string(social.Outbox)+`' FROM (`+stale.sources+`) s (id)`)+` RETURNING owner_id, version),
			late AS (INSERT INTO changes (topic, id) SELECT 'late_posts', owner_id FROM raised)
			INSERT INTO pulled (source_id, outbox_version, tick) SELECT owner_id, version, `+lastTick+` FROM raised
			ON CONFLICT (source_id) DO UPDATE SET outbox_version = excluded.outbox_version, tick = excluded.tick`, nil)
	}
	return err
}

func raiseVersionsSQL(lists string) string {
	return `
		INSERT INTO list_versions AS v (owner_id, list) SELECT DISTINCT owner, list FROM (` + lists + `) q (owner, list) ORDER BY 1, 2
		ON CONFLICT (owner_id, list) DO UPDATE SET version = v.version + 1`
}

// A reader merges an outbox only if its source was pulled after their inbox was made. An inbox that is
// made while a batch is open lacks the batch's posts, so the batch cannot use the present tick. It writes
// lastTick, which is after every inbox, and settlePulled replaces that once the batch has committed.
// If the import is killed in between, feeds stay exact, and the next import or pull settles the source.
const lastTick = `9223372036854775807`

func (r *importRun) settlePulled(ctx context.Context) error {
	_, err := r.conn.Exec(context.WithoutCancel(ctx), `UPDATE pulled SET tick = DEFAULT WHERE tick = `+lastTick)
	return err
}

// awaitServers returns once every running server has heard of what the import wrote, or has stopped
// using its caches. It does not wait if nobody has read a feed lately.
func (r *importRun) awaitServers(ctx context.Context) error {
	const longestCacheLag = 250 * time.Millisecond
	_, err := r.conn.Exec(ctx, `SELECT pg_sleep(@seconds) WHERE EXISTS (SELECT FROM readers WHERE active_until > now())`,
		db.Args{"seconds": longestCacheLag.Seconds()})
	return err
}

// followListsSQL returns a query for the two lists that each of some follows is in. follows gives the
// follower, the target and the target's kind.
func followListsSQL(follows string) string {
	lists := `SELECT target, '` + string(social.Followers) + `' FROM (` + follows + `) f (follower, target, kind)`
	for _, kind := range social.SourceKinds() {
		followed, _ := social.Followed(kind) // Every kind of source has such a list.
		lists += ` UNION ALL SELECT follower, '` + string(followed) + `' FROM (` + follows + `) f (follower, target, kind) WHERE kind::text = '` + string(kind) + `'`
	}
	return lists
}
