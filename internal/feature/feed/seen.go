package feed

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

// MarkSeen records that a user has seen their feed up to a cursor. The mark never moves back.
func (s *Service) MarkSeen(ctx context.Context, viewer social.ID, cursor string) error {
	seen, err := social.ParseFeedCursor("cursor", cursor)
	if err != nil {
		return err
	}
	state, err := s.snapshot(ctx, viewer)
	if err != nil {
		return err
	}
	seen.Arrival = min(seen.Arrival, state.NewestArrival)
	return s.store.Write(ctx, func(tx *postgres.Tx) error {
		if _, err := tx.LockActor(viewer); err != nil {
			return err
		}
		now, err := tx.Now()
		if err != nil {
			return err
		}
		// A mark in the future would silence the count for good. No post is from before the year 0, and an
		// export could not write such a time.
		if cursor == "" || seen.Time > now+social.Millis(maxMarkAhead.Milliseconds()) || seen.Time.Time().Year() < 0 {
			return social.BadInput("cursor", "cursor names no place in the feed; pass the feed's startCursor or an edge's cursor as you got it")
		}
		return tx.ChangeFeedMark(viewer, func(mark social.FeedCursor) social.FeedCursor { return advanceMark(mark, seen) })
	})
}

// advanceMark returns the mark of a user who has also seen their feed up to another cursor.
func advanceMark(mark, seen social.FeedCursor) social.FeedCursor {
	higher := mark.PlaceOr(social.Bottom()).OlderThan(seen.PlaceOr(social.Bottom()))
	switch {
	case seen.Arrival == 0 && mark.Arrival != 0 && mark.Arrival.After(seen.Time):
		// The mark may cover newer entries than this one, even if its place is lower: that can be a late entry's.
		return mark
	case higher && seen.Arrival == 0:
		return seen
	case higher:
		mark.Position = seen.Position
	case mark.Arrival == 0 && mark.ID != 0 && !seen.Arrival.After(mark.Time): // The marked entry is newer than this cursor.
		return mark
	}
	mark.Arrival = max(mark.Arrival, seen.Arrival)
	return mark
}

// SeenCursor returns the cursor of a user's mark, or nil.
func (s *Service) SeenCursor(ctx context.Context, viewer social.ID) (*string, error) {
	mark, err := s.store.FeedMark(ctx, viewer)
	if mark == (social.FeedCursor{}) {
		return nil, err
	}
	return new(mark.String()), err
}

// UnseenCount counts, up to maxUnseen, the entries that the viewer's feed would give with their mark as before.
func (s *Service) UnseenCount(ctx context.Context, g *gate.Gate) (int, error) {
	feed := social.DefaultFeed(g.Viewer().UserID)
	mark, err := s.store.FeedMark(ctx, feed.Reader)
	if err != nil {
		return 0, err
	}
	state, err := s.snapshot(ctx, feed.Reader)
	if err != nil {
		return 0, err
	}
	if mark.Arrival != 0 {
		news, _, err := s.newsAfter(ctx, g, feed, state, mark.Arrival, maxUnseen)
		return len(news), err
	}
	items, _, err := s.collect(ctx, g, feed, state, social.Span{Newer: social.Top(), Older: mark.PlaceOr(social.Bottom()), Limit: maxUnseen})
	return len(items), err
}
