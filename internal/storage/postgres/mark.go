package postgres

import (
	"context"

	"github.com/uptrace/bun"

	"github.com/feedline/feedline/internal/social"
)

type feedMarkRow struct {
	bun.BaseModel `bun:"table:feed_marks"`
	UserID        social.ID      `bun:",pk"`
	EntryTime     social.Millis  `bun:"entry_ms,nullzero"`
	EntryID       social.ID      `bun:",nullzero"`
	Arrival       social.Arrival `bun:",nullzero"`
}

func (r *feedMarkRow) cursor() social.FeedCursor {
	return social.FeedCursor{Position: social.Position{Time: r.EntryTime, ID: r.EntryID}, Arrival: r.Arrival}
}

// FeedMark returns how far a user has seen their feed, or the zero cursor.
func (s *Store) FeedMark(ctx context.Context, user social.ID) (social.FeedCursor, error) {
	row := feedMarkRow{UserID: user}
	_, err := s.db.Scan(ctx, s.db.Select(&row).WherePK())
	return row.cursor(), err
}

// ChangeFeedMark replaces a locked user's mark by what change makes of it.
func (t *Tx) ChangeFeedMark(user social.ID, change func(social.FeedCursor) social.FeedCursor) error {
	row := feedMarkRow{UserID: user}
	if _, err := t.scan(t.tx.NewSelect().Model(&row).WherePK()); err != nil {
		return err
	}
	mark := change(row.cursor())
	if mark == row.cursor() {
		return nil
	}
	row.EntryTime, row.EntryID, row.Arrival = mark.Time, mark.ID, mark.Arrival
	return t.run(t.tx.NewInsert().Model(&row).On("CONFLICT (user_id) DO UPDATE"))
}
