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
	return s.admit(ctx, g, feed, filter, posts)
}

func mayHold(feed social.Feed, kind social.Kind) bool {
	return feed.Kinds.Has(kind) || (kind == social.KindRepost && feed.IncludeReposts)
}

// admit puts nil in the place of each post that the feed rule leaves out.
func (s *Service) admit(ctx context.Context, g *gate.Gate, feed social.Feed, filter *social.FeedFilter, posts []*gate.Post) ([]*gate.Post, error) {
	deleted, err := g.DeletedSources(ctx, filter, posts)
	if err != nil {
		return nil, err
	}
	var reposts []social.ID
	for i, post := range posts {
		switch {
		case post == nil:
		case post.Repost() == nil && filter.Admits(feed, post.Row(), deleted):
		case post.Repost() != nil && filter.AdmitsRepost(feed, post.Repost().Row(), post.Row(), deleted):
			reposts = append(reposts, post.Repost().ID)
		default:
			posts[i] = nil
		}
	}
	first, err := s.store.FirstReposts(ctx, g.Viewer(), feed, reposts)
	for i, post := range posts {
		if post != nil && post.Repost() != nil && !first[post.Repost().ID] {
			posts[i] = nil
		}
	}
	return posts, err
}

// Announced loads the post or the repost with an id from the live hub, which has applied the reader's
// filter. It returns nil for one that they cannot see, and for a repost that repeats another.
func (s *Service) Announced(ctx context.Context, g *gate.Gate, feed social.Feed, id social.ID) (*gate.Post, error) {
	posts, err := g.Posts(ctx, []social.ID{id})
	if err == nil && posts[0] == nil && feed.IncludeReposts {
		var first map[social.ID]bool
		if first, err = s.store.FirstReposts(ctx, g.Viewer(), feed, []social.ID{id}); first[id] {
			posts, err = g.Entries(ctx, []social.Ref{{Kind: social.KindRepost, ID: id}})
		}
	}
	if err != nil {
		return nil, err
	}
	return posts[0], nil
}
