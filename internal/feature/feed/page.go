package feed

import (
	"context"
	"math"
	"slices"

	"github.com/feedline/feedline/internal/social"
	"github.com/feedline/feedline/internal/view/gate"
)

// Cursor is where a scroll stands: at entries of MinTime or older, less the first Offset of exactly that time.
type Cursor struct {
	MinTime social.Millis
	Offset  int
}

// Request is the arguments of the field feed. Nil and "" mean omitted.
type Request struct {
	social.Feed
	First, Last   *int
	Cursor        *Cursor
	After, Before string
}

// Page is part of a feed.
type Page struct {
	social.Page[*gate.Post]
	Gate *gate.Gate // the reader's, which may by now know whom they follow
	// CatchUp is the cursor with which to ask for what is stored after this page was read. Only a page at
	// the top of the feed has one, and a page that was itself asked for with one.
	CatchUp *social.FeedCursor
	MinTime social.Millis
	// Offset is a function because it costs a query when the whole page lies inside a longer tie and
	// was asked for by edge cursor. Clients that page that way have no use for it.
	Offset func(context.Context) (int, error)
}

// backward reports whether the page is the entries just newer than a known one.
func (r Request) backward() bool { return r.Last != nil || (r.First == nil && r.Before != "") }

// span checks the arguments, and returns the span of the page itself, before any offset.
func (r Request) span() (span social.Span, err error) {
	switch {
	case r.First != nil && r.Last != nil:
		return span, social.BadInput("last", "give first or last, not both")
	case r.Cursor != nil && r.After != "":
		return span, social.BadInput("after", "give cursor or after, not both")
	case r.Cursor != nil && (r.Cursor.Offset < 0 || r.Cursor.Offset > math.MaxInt32):
		return span, social.BadInput("offset", "cursor.offset must be from 0 to %d", math.MaxInt32)
	case r.First != nil:
		span.Limit, err = *r.First, social.CheckPageSize("first", *r.First)
	case r.Last != nil:
		span.Limit, err = *r.Last, social.CheckPageSize("last", *r.Last)
	default:
		span.Limit = social.DefaultPageSize
	}
	if err != nil {
		return span, err
	}
	span.OldestFirst = r.backward()
	if span.Newer, err = social.ParseCursor("after", r.After, social.Top()); err != nil {
		return span, err
	}
	if r.Cursor != nil {
		span.Newer = social.Position{Time: r.Cursor.MinTime + 1}
	}
	span.Older, err = social.ParseCursor("before", r.Before, social.Bottom())
	return span, err
}

// Read returns a page, which equals the plain SQL answer whatever Redis and the workers are doing.
func (s *Service) Read(ctx context.Context, g *gate.Gate, req Request) (*Page, error) {
	span, err := req.span()
	if err != nil {
		return nil, err
	}
	before, err := social.ParseFeedCursor("before", req.Before)
	if err != nil {
		return nil, err
	}
	state, err := s.snapshot(ctx, req.Reader)
	if err != nil {
		return nil, err
	}
	if before.Arrival != 0 && span.OldestFirst && span.Newer == social.Top() {
		return s.readNews(ctx, g, req, state, before, span.Limit)
	}
	page, err := s.readSpan(ctx, g, req, state, span)
	if err != nil {
		return nil, err
	}
	if reachesTheTop := span.Newer == social.Top() && !page.HasPrevious; reachesTheTop && (span.OldestFirst || req.Before == "") {
		page.setCatchUp(before.Position, state.NewestArrival)
	}
	return page, nil
}

// setCatchUp gives the page a catch-up cursor, whose place is that of its first entry if it has one.
func (p *Page) setCatchUp(place social.Position, upTo social.Arrival) {
	if len(p.Items) > 0 {
		place = p.Items[0].Position
	}
	p.CatchUp = &social.FeedCursor{Position: place, Arrival: upTo}
}

// readSpan reads a page of the entries between two places.
func (s *Service) readSpan(ctx context.Context, g *gate.Gate, req Request, state snapshot, span social.Span) (_ *Page, err error) {
	size, skip := span.Limit, 0
	if c := req.Cursor; c != nil && c.Offset > 0 {
		// A short tie is skipped by reading it. A long one would cost more with each page.
		if skip = c.Offset; skip > social.MaxPageSize || span.OldestFirst {
			skip = 0
			if span.Newer, err = s.store.NthTie(ctx, g.Viewer(), req.Feed, c.MinTime, c.Offset); err != nil {
				return nil, err
			}
		}
	}

	span.Limit = skip + size + 1
	items, g, err := s.collect(ctx, g, req.Feed, state, span)
	if err != nil {
		return nil, err
	}
	for ; skip > 0 && len(items) > 0 && items[0].Time == req.Cursor.MinTime; skip-- {
		items = items[1:]
	}

	page := &Page{Gate: g}
	page.Items = items[:min(size, len(items))]
	above := span.Newer // the nearest place above the page that may hold an entry
	if span.OldestFirst {
		slices.Reverse(page.Items)
		if page.HasPrevious = len(items) > size; page.HasPrevious {
			above = items[size].Position
		}
		if page.HasNext, err = s.hasOlder(ctx, g, req.Feed, state, span.Older); err != nil {
			return nil, err
		}
	} else {
		page.HasNext, page.HasPrevious = len(items) > size, span.Newer != social.Top()
	}
	s.setCursor(page, req, above)
	return page, nil
}

// hasOlder reports whether the feed has an entry at p or older.
func (s *Service) hasOlder(ctx context.Context, g *gate.Gate, feed social.Feed, state snapshot, p social.Position) (bool, error) {
	if p == social.Bottom() {
		return false, nil
	}
	p.ID++
	items, _, err := s.collect(ctx, g, feed, state, social.Span{Newer: p, Older: social.Bottom(), Limit: 1})
	return len(items) > 0, err
}

// setCursor sets the reply's cursor, whose offset counts the ties on this page and on those before.
func (s *Service) setCursor(page *Page, req Request, above social.Position) {
	var reply Cursor
	page.Offset = func(context.Context) (int, error) { return reply.Offset, nil }
	if len(page.Items) == 0 {
		if req.Cursor != nil {
			reply = *req.Cursor
		}
		page.MinTime = reply.MinTime
		return
	}

	oldest := page.Items[len(page.Items)-1].Position
	page.MinTime = oldest.Time
	for _, item := range page.Items {
		if item.Time == oldest.Time {
			reply.Offset++
		}
	}
	switch {
	case !req.backward() && req.Cursor != nil && req.Cursor.MinTime == oldest.Time:
		reply.Offset += req.Cursor.Offset
	case above.Time == oldest.Time:
		page.Offset = func(ctx context.Context) (int, error) {
			return s.store.CountTies(ctx, page.Gate.Viewer(), req.Feed, oldest)
		}
	}
}
