package feed

import (
	"context"
	"slices"

	"github.com/feedline/feedline/internal/base/collect"
	"github.com/feedline/feedline/internal/social"
	"github.com/feedline/feedline/internal/view/gate"
)

// This file is catching up: reading a feed in the order in which its entries were stored, not by their
// times. A post that commits after a newer one, or that a backend sends late, is then never passed over.

// readNews returns the page of the first entries that were stored after a catch-up cursor, newest first.
func (s *Service) readNews(ctx context.Context, g *gate.Gate, req Request, state snapshot, from social.FeedCursor, size int) (*Page, error) {
	posts, g, err := s.newsAfter(ctx, g, req.Feed, state, from.Arrival, size+1)
	if err != nil {
		return nil, err
	}
	page, upTo := &Page{Gate: g}, max(from.Arrival, state.NewestArrival)
	if page.HasPrevious = len(posts) > size; page.HasPrevious {
		posts, upTo = posts[:size], posts[size].News().Arrival-1
	}
	page.Items = collect.Map(posts, func(post *gate.Post) social.Item[*gate.Post] {
		return social.Item[*gate.Post]{Position: post.News().Position, Value: post}
	})
	slices.SortFunc(page.Items, func(a, b social.Item[*gate.Post]) int { return b.Compare(a.Position) })
	page.setCatchUp(from.Position, upTo)

	older, above := from.PlaceOr(social.Bottom()), social.Top()
	if len(page.Items) > 0 {
		above = page.Items[len(page.Items)-1].Position // Entries that are not news may lie among these.
		older = social.Position{Time: above.Time, ID: above.ID - 1}
	}
	s.setCursor(page, req, above)
	page.HasNext, err = s.hasOlder(ctx, g, req.Feed, state, older)
	return page, err
}

// newsAfter returns the first entries of a feed that arrived after a number, in the order of their
// arrival. It also returns the gate for the rest of the reply.
func (s *Service) newsAfter(
	ctx context.Context, g *gate.Gate, feed social.Feed, state snapshot, after social.Arrival, limit int,
) (found []*gate.Post, _ *gate.Gate, err error) {
	ctx, traced := startSpan(ctx, reasonCatchUp)
	defer traced.End(nil)
	filter, err := s.filter(ctx, state.Inbox)
	if err != nil {
		return nil, nil, err
	}
	g = g.WithFeedFilter(filter)
	for size := limit; after < state.NewestArrival && len(found) < limit; size = min(4*size, maxCatchUp) {
		news, err := s.store.FeedNews(ctx, g.Viewer(), feed, after, state.NewestArrival, size)
		if err != nil {
			return nil, nil, err
		}
		posts, err := s.admitted(ctx, g, feed, filter, collect.Map(news, func(n social.News) social.Entry { return n.Entry }))
		if err != nil {
			return nil, nil, err
		}
		if err := s.dropRepeats(ctx, g, feed, posts); err != nil {
			return nil, nil, err
		}
		found = append(found, slices.DeleteFunc(posts, func(post *gate.Post) bool { return post == nil })...)
		if len(news) < size {
			break
		}
		after = news[size-1].Arrival
	}
	return found[:min(limit, len(found))], g, nil
}

// Missed is the first of the entries that a subscriber has missed.
type Missed struct {
	Cursors []social.FeedCursor // to send with each entry, and to resume from once it has been sent
	Entries []social.Entry
	Filter  *social.FeedFilter // for Announced
	Next    social.FeedCursor  // where to go on after them
	More    bool
}

// Missed returns what a subscriber has missed since a cursor, oldest first. Without a cursor that is
// nothing. Once More is false, Next is a catch-up cursor.
func (s *Service) Missed(ctx context.Context, g *gate.Gate, feed social.Feed, from social.FeedCursor) (missed Missed, err error) {
	const size = social.MaxPageSize
	state, err := s.snapshot(ctx, feed.Reader)
	missed.Next.Arrival = max(from.Arrival, state.NewestArrival)
	if err != nil || from == (social.FeedCursor{}) {
		return missed, err
	}
	var posts []*gate.Post
	if from.Arrival != 0 {
		posts, _, err = s.newsAfter(ctx, g, feed, state, from.Arrival, size)
	} else { // An edge's cursor says only where the subscriber was, so this walks up the feed.
		var page social.Page[*gate.Post]
		page.Items, _, err = s.collect(ctx, g, feed, state, social.Span{Newer: social.Top(), Older: from.Position, OldestFirst: true, Limit: size})
		posts = page.Values()
	}
	if err != nil {
		return missed, err
	}
	for _, post := range posts {
		cursor := social.FeedCursor{Position: post.News().Position}
		if from.Arrival != 0 {
			cursor.Arrival = post.News().Arrival
		}
		missed.Entries, missed.Cursors = append(missed.Entries, post.News().Entry), append(missed.Cursors, cursor)
	}
	if missed.More = len(posts) == size; missed.More {
		missed.Next = missed.Cursors[size-1]
	} else if len(posts) > 0 {
		missed.Cursors[len(posts)-1].Arrival = missed.Next.Arrival
	}
	missed.Filter, err = s.filter(ctx, state.Inbox)
	return missed, err
}
