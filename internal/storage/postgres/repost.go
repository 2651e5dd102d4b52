package postgres

import (
	"context"

	"github.com/feedline/feedline/internal/base/collect"
	"github.com/feedline/feedline/internal/social"
	"github.com/feedline/feedline/internal/storage/postgres/db"
	"github.com/feedline/feedline/internal/storage/postgres/rule"
	"github.com/feedline/feedline/internal/storage/postgres/tables"
)

// Reposts returns the reposts with ids that have existed, in order, with nil for each that is undone.
func (s *Store) Reposts(ctx context.Context, ids []social.ID) ([]*social.Repost, error) {
	return s.reposts.Load(ctx, ids)
}

// FirstReposts reports which of some reposts still stand, and repeat no other that reaches a feed's reader.
func (s *Store) FirstReposts(ctx context.Context, viewer social.Caller, feed social.Feed, ids []social.ID) (map[social.ID]bool, error) {
	if len(ids) == 0 {
		return nil, nil
	}
	feedRule, args := rule.FeedOf(viewer, feed)
	args["ids"] = ids
	first, err := db.Query[social.ID](ctx, s.db.Reads(), `
		SELECT r.id FROM unnest((SELECT @ids::bigint[])) wanted (id), LATERAL (SELECT * FROM reposts WHERE id = wanted.id OFFSET 0) r
		WHERE NOT `+feedRule.RepeatsARepost(), args)
	return collect.Set(first), err
}

// AddRepost stores a repost and counts it. It returns nil if there is one already. The post and the
// user must be locked.
func (t *Tx) AddRepost(user, post social.ID) (*social.Repost, error) {
	row := repostRow{Repost: social.Repost{UserID: user, PostID: post}}
	if added, err := t.scan(t.tx.NewInsert().Model(&row).On("CONFLICT DO NOTHING").Returning("id, created_ms")); !added {
		return nil, err
	}
	return &row.Repost, t.countPair(tables.Reposts, social.Pair{User: user, Object: post}, 1)
}

// RemoveRepost undoes AddRepost, and returns the repost, or nil if there was none.
func (t *Tx) RemoveRepost(user, post social.ID) (*social.Repost, error) {
	var row repostRow
	if removed, err := t.scan(t.tx.NewDelete().Model(&row).Where("user_id = ? AND post_id = ?", user, post).Returning("?Columns")); !removed {
		return nil, err
	}
	return &row.Repost, t.countPair(tables.Reposts, social.Pair{User: user, Object: post}, -1)
}
