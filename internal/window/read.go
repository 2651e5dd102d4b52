package window

import (
	"context"
	"strconv"
	"strings"
	"sync"

	"github.com/redis/go-redis/v9"

	"github.com/feedline/feedline/internal/social"
)

// View is what a window holds of a span.
type View struct {
	// Found is false for a window that is missing, behind, being built or damaged. The stretch is
	// then empty and not the end: unknown.
	Found   bool
	Damaged bool
	Version int64
	// Stretch stops short of both the limit and the end when it reaches the horizon.
	social.Stretch
}

// Read reads a span, newest first, of several windows in one round trip that concurrent readers share.
func (c *Cache) Read(ctx context.Context, span social.Span, stamps ...social.Stamp) ([]View, error) {
	requests := make([]readRequest, len(stamps))
	for i, s := range stamps {
		requests[i] = readRequest{key(s.Generation, s.List), span.Newer.Time, span.Limit}
	}
	replies, err := c.reader.Get(ctx, requests...)
	if err != nil {
		return nil, err
	}
	views := make([]View, len(stamps))
	for i, s := range stamps {
		result := "miss"
		if views[i] = parseView(replies[requests[i]], span, s.Version); views[i].Found {
			result = "hit"
		}
		c.reads.WithLabelValues(string(s.Name), result).Inc()
	}
	return views, nil
}

type readRequest struct {
	key   string
	from  social.Millis
	limit int
}

// fetch reads a window once, however many ask for it: they all do for a popular source's outbox.
func (c *Cache) fetch(ctx context.Context, requests []readRequest) (map[readRequest]string, error) {
	replies := make(map[readRequest]string, len(requests))
	distinct, calls := make([]readRequest, 0, len(requests)), make([]call, 0, len(requests))
	for _, r := range requests {
		if _, seen := replies[r]; !seen {
			replies[r], distinct = "", append(distinct, r)
			calls = append(calls, call{[]string{r.key}, []any{int64(r.from), r.limit}})
		}
	}
	cmds, err := c.run(ctx, c.scripts.read, calls...)
	for i, cmd := range cmds {
		replies[distinct[i]], _ = cmd.Text() // err has any failure.
	}
	return replies, err
}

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

// Lists gives every list that has a window in a generation. It scans all of Redis.
func (c *Cache) Lists(ctx context.Context, generation string) ([]social.List, error) {
	var mu sync.Mutex
	var lists []social.List
	seen := map[social.List]bool{}
	err := c.eachMaster(ctx, func(ctx context.Context, client *redis.Client) error {
		keys := client.Scan(ctx, 0, keyPrefix(generation)+"*", 1000).Iterator()
		for key := range keys.Vals(ctx) {
			mu.Lock()
			if list, ok := parseKey(generation, key); ok && !seen[list] {
				seen[list], lists = true, append(lists, list)
			}
			mu.Unlock()
		}
		return keys.Err()
	})
	return lists, err
}
