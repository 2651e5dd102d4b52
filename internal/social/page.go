package social

import "github.com/feedline/feedline/internal/base/collect"

// Span asks for up to Limit entries that lie strictly between two positions.
type Span struct {
	Newer, Older Position
	OldestFirst  bool // start from Older instead of Newer
	Limit        int
}

// Newest returns the span of a list's first entries.
func Newest(limit int) Span { return Span{Newer: Top(), Older: Bottom(), Limit: limit} }

// Holds reports whether p lies between the span's ends.
func (s Span) Holds(p Position) bool { return p.OlderThan(s.Newer) && s.Older.OlderThan(p) }

// Past returns what remains of the span once it has been read up to p.
func (s Span) Past(p Position) Span {
	if s.OldestFirst {
		s.Older = p
	} else {
		s.Newer = p
	}
	return s
}

// UpTo returns the part of the span that comes before p.
func (s Span) UpTo(p Position) Span {
	if s.OldestFirst {
		s.Newer = p
	} else {
		s.Older = p
	}
	return s
}

// Through is UpTo with p itself.
func (s Span) Through(p Position) Span {
	if s.OldestFirst {
		p.ID++
	} else {
		p.ID--
	}
	return s.UpTo(p)
}

// Compare orders entries from the start of the span.
func (s Span) Compare(a, b Entry) int {
	if s.OldestFirst {
		return a.Compare(b.Position)
	}
	return b.Compare(a.Position)
}

// Stretch is the result of reading a span: its first entries, with none left out between them.
type Stretch struct {
	Entries []Entry
	End     bool // nothing follows in the span
}

// Item is an object at its place in a list.
type Item[T any] struct {
	Position
	Value T
}

// Collector fills a page from one stretch after another. The objects of some entries turn out to be deleted or
// invisible, so the caller keeps reading until Done. A page is therefore short only at the end of its list.
type Collector[T comparable] struct {
	Items []Item[T]

	rest        Span
	want, spare int
	ended       bool
}

// NewCollector returns a Collector that is done with span.Limit objects.
func NewCollector[T comparable](span Span) *Collector[T] {
	return &Collector[T]{Items: make([]Item[T], 0, span.Limit), rest: span, want: span.Limit, ended: !span.Older.OlderThan(span.Newer)}
}

// Done reports whether there are enough objects, or the span has ended.
func (c *Collector[T]) Done() bool { return c.ended || len(c.Items) == c.want }

// HasBegun reports whether any entry has been added, even one that was left out.
func (c *Collector[T]) HasBegun() bool { return c.spare > 0 }

// Rest returns the span to read next. It asks for more than is missing once entries have been dropped.
func (c *Collector[T]) Rest() Span {
	rest := c.rest
	rest.Limit = c.want - len(c.Items) + c.spare
	return rest
}

// Add takes the result of reading Rest, and the object of each of its entries. A nil object is left out.
func (c *Collector[T]) Add(stretch Stretch, objects []T) {
	var none T
	for i, object := range objects {
		if object != none && len(c.Items) < c.want {
			c.Items = append(c.Items, Item[T]{Position: stretch.Entries[i].Position, Value: object})
		}
	}
	if c.ended = stretch.End; len(stretch.Entries) > 0 {
		c.rest, c.spare = c.rest.Past(stretch.Entries[len(stretch.Entries)-1].Position), min(4*c.spare+16, 256)
	}
}

// PageRequest holds a connection's arguments first and after.
type PageRequest struct {
	First int
	After Position
}

// ParsePageRequest checks a connection's arguments. Nil means omitted or null.
func ParsePageRequest(first *int, after *string) (PageRequest, error) {
	req := PageRequest{First: DefaultPageSize, After: Top()}
	if first != nil {
		req.First = *first
	}
	err := CheckPageSize("first", req.First)
	if err == nil && after != nil {
		req.After, err = ParseCursor("after", *after, Top())
	}
	return req, err
}

// Span returns the page's span. It has one entry more than the page, to learn whether more follows.
func (r PageRequest) Span(query ListQuery) Span {
	span := Newest(r.First + 1)
	if span.OldestFirst = query.OldestFirst; r.After != Top() { // Top stands for no cursor.
		span = span.Past(r.After)
	}
	return query.Filter.Narrow(span)
}

// Page is part of a list.
type Page[T any] struct {
	Items                []Item[T]
	HasNext, HasPrevious bool
}

// NewPage returns a page of the items that were collected for req.Span.
func NewPage[T any](req PageRequest, items []Item[T]) Page[T] {
	return Page[T]{Items: items[:min(len(items), req.First)], HasNext: len(items) > req.First, HasPrevious: req.After != Top()}
}

// Values returns the page's objects.
func (p Page[T]) Values() []T {
	return collect.Map(p.Items, func(item Item[T]) T { return item.Value })
}
