package window

import (
	"context"
	"slices"
	"strconv"
	"strings"

	"github.com/feedline/feedline/internal/social"
	"github.com/feedline/feedline/internal/storage/redisdb"
)

// View is the part of a span that a window holds.
type View struct {
	// Found is false for a window that is missing, behind, being built or damaged. The stretch is then
	// empty, but does not claim to be the end of the list.
	Found   bool
	Damaged bool
	Version int64
	// If the read reached the window's horizon, Stretch has fewer entries than were asked for, and its End is
	// false.
	social.Stretch
}

// Read reads the same span from several windows, newest first. It takes one round trip, which concurrent readers
// share.
func (c *Cache) Read(ctx context.Context, span social.Span, lists ...social.ListVersion) ([]View, error) {
	return c.ReadEach(ctx, slices.Repeat([]social.Span{span}, len(lists)), lists)
}

// ReadEach is Read with a span for each list.
func (c *Cache) ReadEach(ctx context.Context, spans []social.Span, lists []social.ListVersion) ([]View, error) {
	requests := make([]readRequest, len(lists))
	for i, list := range lists {
		requests[i] = readRequest{key: key(list.Generation, list.List), from: spans[i].Newer.Time, limit: spans[i].Limit}
	}
	replies, err := c.read(ctx, requests...)
	if err != nil {
		return nil, err
	}
	views := make([]View, len(lists))
	for i, list := range lists {
		result := "miss"
		if views[i] = parseView(replies[requests[i]], spans[i], list.Version); views[i].Found {
			result = "hit"
		}
		c.countRead(string(list.Name), result)
	}
	return views, nil
}

type readRequest struct {
	key   string
	from  social.Millis
	limit int
}

// fetch reads each window once, even if many readers ask for it, as they do for a popular source's outbox.
func (c *Cache) fetch(ctx context.Context, requests []readRequest) (map[readRequest]string, error) {
	replies := make(map[readRequest]string, len(requests))
	distinct, calls := make([]readRequest, 0, len(requests)), make([]redisdb.Call, 0, len(requests))
	for _, r := range requests {
		if _, seen := replies[r]; !seen {
			replies[r], distinct = "", append(distinct, r)
			var from any = ""
			if r.from != social.Top().Time {
				from = int64(r.from)
			}
			calls = append(calls, redisdb.Call{Keys: []string{r.key}, Args: []any{from, r.limit}})
		}
	}
	texts, err := c.redis.Run(ctx, c.scripts.read, calls...)
	for i, text := range texts {
		replies[distinct[i]], _ = text.(string) // err has any failure.
	}
	return replies, err
}

// parseView reads the reply of scripts/read.lua, which is the window's version and then each member with its
// score. A colon in the version means that the window is still being built.
func parseView(reply string, span social.Span, wanted int64) View {
	head, rest, _ := strings.Cut(reply, " ")
	if head == "" || strings.Contains(head, ":") {
		return View{}
	}
	version, err := strconv.ParseInt(head[1:], 10, 64)
	if err != nil || head[0] != 'v' {
		return View{Damaged: true}
	}
	if version < wanted {
		return View{}
	}
	view := View{Found: true, Version: version}
	view.Entries = make([]social.Entry, 0, min(span.Limit, len(rest)/idDigits))
	for rest != "" && len(view.Entries) < span.Limit {
		member, afterMember, _ := strings.Cut(rest, " ")
		score, afterScore, _ := strings.Cut(afterMember, " ")
		rest = afterScore
		entry, ok := parseEntry(member, score)
		if !ok && member != endMember {
			return View{Damaged: true}
		}
		if !ok || !span.Older.OlderThan(entry.Position) {
			view.End = true
			break
		}
		if entry.OlderThan(span.Newer) {
			view.Entries = append(view.Entries, entry)
		}
	}
	return view
}

// Lists returns every list that has a window in a generation. It scans all of Redis.
func (c *Cache) Lists(ctx context.Context, generation string) ([]social.List, error) {
	keys, err := c.redis.Keys(ctx, keyPrefix(generation))
	var lists []social.List
	for _, key := range keys {
		if list, ok := parseKey(generation, key); ok {
			lists = append(lists, list)
		}
	}
	return lists, err
}
