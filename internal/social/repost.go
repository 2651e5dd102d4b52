package social

import "time"

// RepeatWindow is how long an entry for a post keeps later reposts of it out of a feed.
const RepeatWindow = Millis(7 * 24 * time.Hour / time.Millisecond)

// RedoWindow is how long after its undoing a repost that is made again returns to its old place.
const RedoWindow = Millis(24 * time.Hour / time.Millisecond)

// RepostMarker is the kind of an inbox entry that stands for all the reposts of one post that have reached
// the inbox. Its id is the post's, and it lies above the newest of them. It stays if they are undone.
const RepostMarker = "marker"

// MarkerOf returns the marker that a repost needs. It lies above the post too, so that the two never share a place.
func MarkerOf(post ID, postedAt, repostedAt Millis) Entry {
	return Entry{Position: Position{Time: max(postedAt, repostedAt) + 1, ID: post}, Kind: RepostMarker}
}

// Repost is a user's passing on of a post. It has an id and a time of its own, which place it in lists.
type Repost struct {
	ID        ID `bun:",pk,nullzero"`
	UserID    ID
	PostID    ID
	CreatedAt Millis  `bun:"created_ms,nullzero"`
	Arrival   Arrival `bun:",scanonly"` // set in the rows of the cache
}

// Entry returns the repost's place in feeds and timelines.
func (r *Repost) Entry() Entry {
	return Entry{Position: Position{Time: r.CreatedAt, ID: r.ID}, Kind: KindRepost}
}

// Repeats reports whether another entry for the same post lies in the window before the repost.
func (r *Repost) Repeats(other Position) bool {
	return other.OlderThan(r.Entry().Position) && other.Time > r.CreatedAt-RepeatWindow
}
