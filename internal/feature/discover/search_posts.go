package discover

import (
	"context"

	"github.com/feedline/feedline/internal/social"
	"github.com/feedline/feedline/internal/view/gate"
)

// SearchPosts returns a page of the posts that match a text and a query's kinds and filter, newest first.
//
// The index only proposes. Whether a post matches is decided on its row as that is now.
func (s *Service) SearchPosts(
	ctx context.Context, g *gate.Gate, text string, query social.ListQuery, req social.PageRequest,
) (page social.Page[gate.Object], err error) {
	search, err := social.ParsePostSearch(text)
	if err != nil || len(search.Phrases) == 0 || query.Kinds == 0 {
		return social.NewPage(req, page.Items), err
	}
	found := social.NewCollector[gate.Object](req.Span(query))
	for !found.Done() {
		stretch, err := s.store.Discovery.SearchPosts(ctx, g.Viewer(), search, query.Kinds, query.Filter, found.Rest())
		if err != nil {
			return page, err
		}
		posts, err := g.Entries(ctx, social.EntryRefs(stretch.Entries))
		if err != nil {
			return page, err
		}
		matches := make([]gate.Object, len(posts))
		for i, post := range posts {
			if post != nil && search.Matches(post.Body) {
				matches[i] = post
			}
		}
		found.Add(stretch, matches)
	}
	return social.NewPage(req, found.Items), nil
}

// IndexPosts indexes new and edited posts until ctx ends. Any number of processes may run it.
func (s *Service) IndexPosts(ctx context.Context) {
	for alive := true; alive; alive = s.store.Pace().Wait(ctx, indexWhenBusy, indexWhenIdle) {
		s.opts.Fallback(ctx, "index posts", s.store.Discovery.IndexPosts(ctx))
	}
}
