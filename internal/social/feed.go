package social

import "slices"

// Feed says whose feed, and which part of it.
type Feed struct {
	Reader     ID
	Kinds      []Kind
	IncludeOwn bool
}

// WholeFeed is a reader's feed with no options, which is what their inbox holds.
func WholeFeed(reader ID) Feed { return Feed{Reader: reader, Kinds: PostKinds()} }

// Circle is what decides a reader's feed, as of one inbox version.
type Circle struct {
	Reader  ID
	Version int64
	Sources []ID // the users and questions followed, sorted
	Hidden  []ID // the users muted, or with a block either way, sorted
}

// Follows reports whether the reader follows a user or a question.
func (c *Circle) Follows(source ID) bool {
	_, found := slices.BinarySearch(c.Sources, source)
	return found
}

// Admits reports whether a post by author, on subject if it is a comment, belongs in the feed.
func (c *Circle) Admits(author, subject ID, includeOwn bool) bool {
	if author == c.Reader {
		return includeOwn
	}
	_, hidden := slices.BinarySearch(c.Hidden, author)
	return !hidden && (c.Follows(author) || c.Follows(subject))
}

// Delivery is the job that takes a post to the followers of one of its sources.
type Delivery struct {
	Post          PostEvent `json:"post"`
	Source        ID        `json:"source"`
	OutboxVersion int64     `json:"outboxVersion"`
	// Resume is set on the jobs that carry on a fan-out too large for one: followers older than it remain.
	Resume *Position `json:"resume,omitempty"`
}

// PostEvent tells of a new post: enough to route it without loading it.
type PostEvent struct {
	Entry
	Author   ID `json:"author"`
	Question ID `json:"question,omitempty"` // for a comment on a question
}

// Sources lists whose followers the post reaches.
func (p PostEvent) Sources() []ID {
	if p.Question != 0 {
		return []ID{p.Author, p.Question}
	}
	return []ID{p.Author}
}
