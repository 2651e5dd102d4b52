package postgres

import (
	"context"

	"github.com/feedline/feedline/internal/social"
	"github.com/feedline/feedline/internal/storage/postgres/db"
	"github.com/feedline/feedline/internal/storage/postgres/tables"
)

// Reposts returns the reposts with some ids, in order, with nil for each that is undone. The cache does
// not remember that a repost is missing, because redoing it brings its id back.
func (s *Store) Reposts(ctx context.Context, ids []social.ID) ([]*social.Repost, error) {
	return s.reposts.Find(ctx, ids)
}

// AddRepost stores a repost and counts it. It returns nil if there is one already. A repost that the user
// undid within social.RedoWindow is redone: it gets its old id and time back, unless the pair has another time.
// The post and the user must be locked.
func (t *Tx) AddRepost(pair NewPair) (repost *social.Repost, redone bool, err error) {
	added, err := db.QueryRow[struct {
		ID        social.ID
		CreatedAt social.Millis
		Redone    bool
	}](t.ctx, t.tx, `
		WITH undone AS (DELETE FROM undone_reposts WHERE user_id = @user AND post_id = @post RETURNING *),
		recent AS (SELECT * FROM undone WHERE undone_ms > now_ms() - @window::bigint AND created_ms = coalesce(@at, created_ms)),
		replaced AS (DELETE FROM arrivals WHERE entry_id = (SELECT id FROM undone EXCEPT SELECT id FROM recent))
		INSERT INTO reposts (id, user_id, post_id, created_ms, as_of_ms)
		VALUES (coalesce((SELECT id FROM recent), nextval('ids')), @user, @post, coalesce((SELECT created_ms FROM recent), @at, now_ms()), @as_of)
		ON CONFLICT DO NOTHING RETURNING id, created_ms, EXISTS (SELECT FROM recent)`,
		db.Args{"user": pair.User, "post": pair.Object, "at": (*int64)(pair.CreatedAt), "as_of": (*int64)(pair.AsOf), "window": social.RedoWindow})
	if added.ID == 0 || err != nil {
		return nil, false, err
	}
	repost = &social.Repost{ID: added.ID, UserID: pair.User, PostID: pair.Object, CreatedAt: added.CreatedAt}
	return repost, added.Redone, t.countPair(tables.Reposts, pair.Pair, 1)
}

// RemoveRepost undoes AddRepost, and remembers the repost's place. It returns the repost, or nil if there was none.
func (t *Tx) RemoveRepost(user, post social.ID) (*social.Repost, error) {
	removed, err := db.QueryRow[social.Position](t.ctx, t.tx, `
		WITH removed AS (DELETE FROM reposts WHERE user_id = @user AND post_id = @post RETURNING *)
		INSERT INTO undone_reposts (id, user_id, post_id, created_ms) SELECT id, user_id, post_id, created_ms FROM removed
		ON CONFLICT (user_id, post_id) DO UPDATE SET id = excluded.id, created_ms = excluded.created_ms, undone_ms = DEFAULT
		RETURNING created_ms, id`, db.Args{"user": user, "post": post})
	if removed.ID == 0 || err != nil {
		return nil, err
	}
	repost := &social.Repost{ID: removed.ID, UserID: user, PostID: post, CreatedAt: removed.Time}
	return repost, t.countPair(tables.Reposts, social.Pair{User: user, Object: post}, -1)
}

// ForgetUndoneReposts deletes some of the undone reposts that are too old to be redone, and reports whether there may be more.
func (s *Store) ForgetUndoneReposts(ctx context.Context) (more bool, err error) {
	return db.QueryRow[bool](ctx, s.db.Writes(), `
		WITH forgotten AS (
			DELETE FROM undone_reposts WHERE ctid = ANY (ARRAY(
				SELECT ctid FROM undone_reposts WHERE undone_ms <= (SELECT now_ms() - @window::bigint)
				ORDER BY undone_ms LIMIT @size::int FOR UPDATE SKIP LOCKED))
			RETURNING id),
		arrived AS (DELETE FROM arrivals WHERE entry_id = ANY (ARRAY(SELECT id FROM forgotten)))
		SELECT count(*) = @size::int FROM forgotten`, db.Args{"window": social.RedoWindow, "size": 2_000})
}
