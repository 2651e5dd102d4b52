package feed

import (
	"context"

	"github.com/feedline/feedline/internal/social"
	"github.com/feedline/feedline/internal/view/gate"
)

// admitted loads the entries' posts, and returns nil for each that the feed rule leaves out. A window or the
// rough feed may hold too much. The caller sees to reposts that repeat others.
func (s *Service) admitted(ctx context.Context, g *gate.Gate, feed social.Feed, filter *social.FeedFilter, entries []social.Entry) ([]*gate.Post, error) {
	refs := make([]social.Ref, len(entries))
	for i, entry := range entries {
		if mayHold(feed, entry.Kind) { // Others are not worth loading.
			refs[i] = entry.Ref()
		}
	}
	posts, err := g.EntriesThatPass(ctx, refs, feed.Filter)
	if err != nil {
		return nil, err
	}
	_, err = g.KeepInFeed(ctx, feed, filter, posts)
	return posts, err
}

func mayHold(feed social.Feed, kind social.Kind) bool {
	return feed.Kinds.Has(kind) || (kind == social.KindRepost && feed.IncludeReposts)
}

// Announced loads an entry that the live hub has offered to a reader with this filter. It returns nil
// unless the entry is in their feed. The hub has left out the repeats.
func (s *Service) Announced(ctx context.Context, g *gate.Gate, feed social.Feed, filter *social.FeedFilter, entry social.Entry) (*gate.Post, error) {
	posts, err := s.admitted(ctx, g, feed, filter, []social.Entry{entry})
	if err != nil {
		return nil, err
	}
	return posts[0], nil
}
