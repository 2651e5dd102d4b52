package events

import (
	"context"

	"github.com/feedline/feedline/internal/social"
	"github.com/feedline/feedline/internal/storage/postgres/eventlog"
)

// maxScanned bounds what a page costs when its kinds are rare.
const maxScanned = 10_000

// Request is a poll.
type Request struct {
	Kinds []social.EventKind // nil for all
	First int
	After *social.EventCursor // nil to start with the oldest event that is kept
}

// Page is the answer to a poll. If the poll names kinds, a page may be short or empty even though HasNext is true.
type Page struct {
	Events  []*social.LoggedEvent
	Next    social.EventCursor // past the page, and past the events of other kinds that were looked at
	HasNext bool
}

// Page returns the events past a cursor, oldest first, to a service.
func (s *Service) Page(ctx context.Context, caller social.Caller, req Request) (Page, error) {
	if err := caller.RequireService(); err != nil {
		return Page{}, err
	}
	for {
		page, err := s.read(ctx, req)
		// Without a cursor, the oldest events have only expired while they were read.
		if err == nil || req.After != nil || social.CodeOf(err) != social.CodeCursorExpired {
			return page, err
		}
	}
}

func (s *Service) read(ctx context.Context, req Request) (Page, error) {
	log, err := s.numberedLog(ctx)
	if err != nil {
		return Page{}, err
	}
	after := log.EventCursor
	if req.After != nil {
		after = *req.After
	}
	upTo := min(after.Number+maxScanned, max(log.Last, after.Number))
	events, err := s.store.Events(ctx, eventlog.EventSpan{After: after.Number, UpTo: upTo, Kinds: req.Kinds, Limit: req.First + 1})
	if err != nil {
		return Page{}, err
	}
	// Events expire oldest first, so if the cursor is good after the read, the read missed none.
	keys, err := s.store.EventKeys(ctx, after.Number, upTo)
	if err != nil {
		return Page{}, err
	}
	if keys[after.Number] != after.Key {
		return Page{}, &social.Error{
			Code: social.CodeCursorExpired, Field: "after",
			Message: "events past this cursor have expired, or the database has been restored since; poll without after to start from the oldest event that is kept",
		}
	}

	if len(events) <= req.First {
		return Page{Events: events, Next: social.EventCursor{Number: upTo, Key: keys[upTo]}, HasNext: upTo < log.Last || log.Unnumbered}, nil
	}
	page := Page{Events: events[:req.First], Next: after, HasNext: true}
	if req.First > 0 {
		page.Next = events[req.First-1].Cursor
	}
	return page, nil
}
