package social

import "context"

// Span asks for up to Limit entries that lie strictly between two positions.
type Span struct {
	Newer, Older Position
	OldestFirst  bool // start from Older instead of Newer
	Limit        int
}

// Newest is the span of a list's first entries.
func Newest(limit int) Span { return Span{Newer: Top(), Older: Bottom(), Limit: limit} }

// Holds reports whether p lies between the span's ends.
func (s Span) Holds(p Position) bool { return p.OlderThan(s.Newer) && s.Older.OlderThan(p) }

// Past is what remains of the span once it has been read up to p.
func (s Span) Past(p Position) Span {
	if s.OldestFirst {
		s.Older = p
	} else {
		s.Newer = p
	}
	return s
}

// Stretch is an unbroken run of entries from the start of a span.
type Stretch struct {
	Entries []Entry
	End     bool // nothing follows in the span
}

// Fetch reads a span. It gives at least one entry unless the stretch is the end.
type Fetch func(context.Context, Span) (Stretch, error)

// Hydrate gives the object of each entry, in order, and nil for one that is to be left out.
type Hydrate[T any] func(context.Context, []Entry) ([]*T, error)

// Item is an object at its place in a list.
type Item[T any] struct {
	Position
	Value *T
}

// Collect reads on until span.Limit entries have survived hydration or the span ends, so that a
// page is short only at the end.
func Collect[T any](ctx context.Context, span Span, fetch Fetch, hydrate Hydrate[T]) ([]Item[T], error) {
	want := span.Limit
	items := make([]Item[T], 0, want)
	for spare := 0; len(items) < want; spare = min(4*spare+16, 256) {
		span.Limit = want - len(items) + spare
		stretch, err := fetch(ctx, span)
		if err != nil {
			return nil, err
		}
		values, err := hydrate(ctx, stretch.Entries)
		if err != nil {
			return nil, err
		}
		for i, value := range values {
			if value != nil && len(items) < want {
				items = append(items, Item[T]{stretch.Entries[i].Position, value})
			}
		}
		if stretch.End {
			break
		}
		span = span.Past(stretch.Entries[len(stretch.Entries)-1].Position)
	}
	return items, nil
}

// PageRequest is a connection's first and after.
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

// Page is part of a list, newest first.
type Page[T any] struct {
	Items                []Item[T]
	HasNext, HasPrevious bool
}

// Values gives the page's objects.
func (p Page[T]) Values() []*T {
	values := make([]*T, len(p.Items))
	for i, item := range p.Items {
		values[i] = item.Value
	}
	return values
}

// ReadPage reads one entry beyond the page, to learn whether more follows.
func ReadPage[T any](ctx context.Context, req PageRequest, fetch Fetch, hydrate Hydrate[T]) (Page[T], error) {
	items, err := Collect(ctx, Span{Newer: req.After, Older: Bottom(), Limit: req.First + 1}, fetch, hydrate)
	return Page[T]{
		Items:       items[:min(len(items), req.First)],
		HasNext:     len(items) > req.First,
		HasPrevious: req.After != Top(),
	}, err
}
