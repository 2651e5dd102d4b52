package social

import (
	"cmp"
	"time"

	"github.com/feedline/feedline/internal/base/collect"
)

// Millis is an instant in milliseconds since the Unix epoch.
type Millis int64

// MaxMillis bounds times in both directions. It is exact as a Redis score and as a JavaScript number.
const MaxMillis Millis = 1<<53 - 1

// Now returns the time by this process's clock.
func Now() Millis { return Millis(time.Now().UnixMilli()) }

// Time returns the instant in UTC.
func (m Millis) Time() time.Time { return time.UnixMilli(int64(m)).UTC() }

// Position is a place in a list. Every list is ordered by (time, id), newest first.
type Position struct {
	Time Millis `json:"time"`
	ID   ID     `json:"id"`
}

// Top returns a position that is newer than every entry.
func Top() Position { return Position{MaxMillis, MaxID} }

// Bottom returns a position that is older than every entry.
func Bottom() Position { return Position{-MaxMillis, 0} }

// Compare is negative when p is older than q, and positive when it is newer.
func (p Position) Compare(q Position) int {
	return cmp.Or(cmp.Compare(p.Time, q.Time), cmp.Compare(p.ID, q.ID))
}

// OlderThan reports whether p comes after q in a list.
func (p Position) OlderThan(q Position) bool { return p.Compare(q) < 0 }

// Cursor returns the opaque form of p that clients page with.
func (p Position) Cursor() string { return FeedCursor{Position: p}.String() }

// ParseCursor returns the position in a cursor, or otherwise if the cursor is empty.
func ParseCursor(field, cursor string, otherwise Position) (Position, error) {
	parsed, err := ParseFeedCursor(field, cursor)
	return parsed.PlaceOr(otherwise), err
}

// Entry is a member of a list: an object's kind and id, with the time by which that list orders it.
type Entry struct {
	Position
	Kind Kind `json:"kind"`
}

// Ref names the entry's object.
func (e Entry) Ref() Ref { return Ref{e.Kind, e.ID} }

// EntryIDs returns the ids of entries.
func EntryIDs(entries []Entry) []ID { return collect.Map(entries, func(e Entry) ID { return e.ID }) }

// EntryRefs names the objects of entries.
func EntryRefs(entries []Entry) []Ref { return collect.Map(entries, Entry.Ref) }
