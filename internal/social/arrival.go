package social

import (
	"encoding/base64"
	"encoding/binary"
)

// Arrival is the number that a new post or repost gets once it is visible. The numbers rise in the order in which
// entries became visible, which may differ from the order of their times. Each is at least the time in
// microseconds at which it was given. Imported and quiet posts do not count as new, and have the number zero.
type Arrival int64

// After reports whether the arrival came after an instant.
func (a Arrival) After(instant Millis) bool { return Millis(a/1000) >= instant }

// News is a new entry with its arrival number.
type News struct {
	Entry
	Arrival Arrival
}

// FeedCursor is the content of a cursor of the feed. An edge's cursor has only a position. A catch-up cursor, with
// which a client asks what is new, also has the arrival up to which that client has been given everything.
type FeedCursor struct {
	Position         // zero in the cursor of an empty feed
	Arrival  Arrival // zero unless it is a catch-up cursor
}

// A cursor is a format byte and then its numbers, in URL-safe base64.
const (
	placeFormat   = 1 // the time and the id
	catchUpFormat = 2 // those, and the arrival
)

// String returns the opaque form that clients get.
func (c FeedCursor) String() string {
	b := append(make([]byte, 0, 25), placeFormat)
	b = binary.BigEndian.AppendUint64(binary.BigEndian.AppendUint64(b, uint64(c.Time)), uint64(c.ID))
	if c.Arrival != 0 {
		b = binary.BigEndian.AppendUint64(b, uint64(c.Arrival))
		b[0] = catchUpFormat
	}
	return base64.RawURLEncoding.EncodeToString(b)
}

// ParseFeedCursor is the inverse of String. An empty string gives the zero cursor.
func ParseFeedCursor(field, cursor string) (FeedCursor, error) {
	if cursor == "" {
		return FeedCursor{}, nil
	}
	var b [25]byte
	decoded, _ := base64.RawURLEncoding.DecodeString(cursor) // A malformed one does not come out the same below.
	copy(b[:], decoded)
	c := FeedCursor{
		Position: Position{Time: Millis(binary.BigEndian.Uint64(b[1:])), ID: ID(binary.BigEndian.Uint64(b[9:]))},
		Arrival:  Arrival(binary.BigEndian.Uint64(b[17:])),
	}
	hasPlace := c.Time > -MaxMillis && c.Time < MaxMillis && c.ID > 0 && c.ID <= MaxID
	if c.String() != cursor || c.Arrival < 0 || (!hasPlace && (c.Position != Position{} || c.Arrival == 0)) {
		return FeedCursor{}, BadInput(field, "%s is not a cursor; pass an edge's cursor, or one from pageInfo, as you got it", field)
	}
	return c, nil
}

// PlaceOr returns the cursor's position, or otherwise if it has none.
func (c FeedCursor) PlaceOr(otherwise Position) Position {
	if c.ID == 0 {
		return otherwise
	}
	return c.Position
}
