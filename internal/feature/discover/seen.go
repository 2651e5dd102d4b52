package discover

import (
	"context"
	"time"

	"github.com/feedline/feedline/internal/social"
	"github.com/feedline/feedline/internal/storage/postgres"
	"github.com/feedline/feedline/internal/view/gate"
)

const (
	maxUnseen = 100
	// maxMarkAhead allows for a database clock that has been set back.
	maxMarkAhead = time.Hour
)

// MarkSeen moves a user's mark to a feed edge's cursor, unless it is past it.
func (s *Service) MarkSeen(ctx context.Context, viewer social.ID, cursor string) error {
	at, err := social.ParseCursor("cursor", cursor, social.Top())
	if err != nil {
		return err
	}
	return s.store.Write(ctx, func(tx *postgres.Tx) error {
		if _, err := tx.LockActor(viewer); err != nil {
			return err
		}
		now, err := tx.Now()
		if err != nil {
			return err
		}
		// The mark never moves back, so one in the future would silence the count for good. No post is
		// from before the year 0, and an export could not write such a time.
		if at.Time > now+social.Millis(maxMarkAhead.Milliseconds()) || at.Time.Time().Year() < 0 {
			return social.BadInput("cursor", "cursor names no place in the feed; pass a feed edge's cursor as you got it")
		}
		return tx.AdvanceFeedMark(viewer, at)
	})
}

// SeenCursor returns the cursor of a user's mark, or nil.
func (s *Service) SeenCursor(ctx context.Context, viewer social.ID) (*string, error) {
	mark, err := s.store.FeedMark(ctx, viewer)
	if mark == nil {
		return nil, err
	}
	return new(mark.Cursor()), err
}

// UnseenCount counts the entries of the viewer's feed that are newer than their mark, up to maxUnseen.
func (s *Service) UnseenCount(ctx context.Context, g *gate.Gate) (int, error) {
	mark, err := s.store.FeedMark(ctx, g.Viewer().UserID)
	if err != nil {
		return 0, err
	}
	span := social.Newest(maxUnseen)
	if mark != nil {
		span.Older = *mark
	}
	posts, err := s.opts.Feed(ctx, g, span)
	return len(posts), err
}
