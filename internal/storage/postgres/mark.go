package postgres

import (
	"context"

	"github.com/uptrace/bun"

	"github.com/feedline/feedline/internal/social"
)

type feedMarkRow struct {
	bun.BaseModel `bun:"table:feed_marks,alias:m"`
	UserID        social.ID     `bun:",pk"`
	EntryTime     social.Millis `bun:"entry_ms"`
	EntryID       social.ID
}

// FeedMark returns the newest place in their feed that a user has seen, or nil.
func (s *Store) FeedMark(ctx context.Context, user social.ID) (*social.Position, error) {
	row := feedMarkRow{UserID: user}
	found, err := s.db.Scan(ctx, s.db.Select(&row).WherePK())
	return onlyIf(found, &social.Position{Time: row.EntryTime, ID: row.EntryID}), err
}

// AdvanceFeedMark moves a locked user's mark to a place, unless it is there or past it.
func (t *Tx) AdvanceFeedMark(user social.ID, to social.Position) error {
	return t.run(t.tx.NewInsert().Model(&feedMarkRow{UserID: user, EntryTime: to.Time, EntryID: to.ID}).
		On("CONFLICT (user_id) DO UPDATE").Set("entry_ms = excluded.entry_ms, entry_id = excluded.entry_id").
		Where("(m.entry_ms, m.entry_id) < (excluded.entry_ms, excluded.entry_id)"))
}
