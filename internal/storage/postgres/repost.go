package postgres

import (
	"context"

	"github.com/uptrace/bun"

	"github.com/feedline/feedline/internal/social"
	"github.com/feedline/feedline/internal/storage/postgres/db"
)

func (s *Store) fetchReposts(ctx context.Context, ids []social.ID) (map[social.ID]*social.Repost, error) {
	var rows []*repostRow
	_, err := s.db.Scan(ctx, s.db.Select(&rows).Where("id IN (?)", bun.List(ids)))
	reposts := make(map[social.ID]*social.Repost, len(rows))
	for _, row := range rows {
		reposts[row.ID] = &row.Repost
	}
	return reposts, err
}

// Reposts returns the reposts with ids that have existed, in order, with nil for each that is undone.
func (s *Store) Reposts(ctx context.Context, ids []social.ID) ([]*social.Repost, error) {
	return s.reposts.Load(ctx, ids)
}

// FirstReposts reports which of some reposts still stand, and repeat no other that reaches a feed's reader.
func (s *Store) FirstReposts(ctx context.Context, viewer social.Caller, feed social.Feed, ids []social.ID) (map[social.ID]bool, error) {
	first := map[social.ID]bool{}
	if len(ids) == 0 {
		return first, nil
	}
	rule, args := newFeedRule(viewer, feed)
	args["ids"] = db.Int64s(ids)
	var id int64
	err := s.db.Each(ctx, `
		SELECT r.id FROM unnest((SELECT @ids::bigint[])) wanted (id), LATERAL (SELECT * FROM reposts WHERE id = wanted.id OFFSET 0) r
		WHERE NOT `+rule.repeatsARepost(), []any{args}, []any{&id}, func() { first[social.ID(id)] = true })
	return first, err
}

// AddRepost stores a repost and counts it. It returns nil if there is one already. The post and the
// user must be locked.
func (t *Tx) AddRepost(user, post social.ID) (*social.Repost, error) {
	row := repostRow{Repost: social.Repost{UserID: user, PostID: post}}
	if added, err := t.scan(t.bun.NewInsert().Model(&row).On("CONFLICT DO NOTHING").Returning("id, created_ms")); !added {
		return nil, err
	}
	return &row.Repost, t.run(t.count(repostCounter, post, 1))
}

// RemoveRepost undoes AddRepost, and returns the repost, or nil if there was none.
func (t *Tx) RemoveRepost(user, post social.ID) (*social.Repost, error) {
	var row repostRow
	if removed, err := t.scan(t.bun.NewDelete().Model(&row).Where("user_id = ? AND post_id = ?", user, post).Returning("?Columns")); !removed {
		return nil, err
	}
	return &row.Repost, t.run(t.count(repostCounter, post, -1))
}
