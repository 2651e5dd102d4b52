package feed

import (
	"context"

	"github.com/feedline/feedline/internal/social"
	"github.com/feedline/feedline/internal/view/gate"
)

// admitted loads the entries' posts, and returns nil for each that the feed rule leaves out. A window
// may hold too much.
func (s *Service) admitted(ctx context.Context, g *gate.Gate, feed social.Feed, filter *social.FeedFilter, entries []social.Entry) ([]*gate.Post, error) {
	refs := make([]social.Ref, len(entries))
	for i, entry := range entries {
		if mayHold(feed, entry.Kind) { // Others are not worth loading.
			refs[i] = entry.Ref()
		}
	}
	posts, err := g.Entries(ctx, refs)
	if err != nil {
		return nil, err
	}
	if _, err := g.KeepInFeed(ctx, feed, filter, posts); err != nil {
		return nil, err
	}
	return posts, s.dropRepeats(ctx, g, feed, posts)
}

func mayHold(feed social.Feed, kind social.Kind) bool {
	return feed.Kinds.Has(kind) || (kind == social.KindRepost && feed.IncludeReposts)
}

// dropRepeats puts nil in the place of each repost that repeats another.
func (s *Service) dropRepeats(ctx context.Context, g *gate.Gate, feed social.Feed, posts []*gate.Post) error {
	var reposts []social.ID
	for _, post := range posts {
		if post != nil && post.Repost() != nil {
			reposts = append(reposts, post.Repost().ID)
		}
	}
	first, err := s.store.FirstReposts(ctx, g.Viewer(), feed, reposts)
	for i, post := range posts {
		if post != nil && post.Repost() != nil && !first[post.Repost().ID] {
			posts[i] = nil
		}
	}
	return err
}

// Announced loads an entry that the live hub has offered to a reader with this filter. It returns nil
// unless the entry is in their feed.
func (s *Service) Announced(ctx context.Context, g *gate.Gate, feed social.Feed, filter *social.FeedFilter, entry social.Entry) (*gate.Post, error) {
	posts, err := s.admitted(ctx, g, feed, filter, []social.Entry{entry})
	if err != nil {
		return nil, err
	}
	return posts[0], nil
}
