package social

import "slices"

// Feed says whose feed, and which part of it.
type Feed struct {
	Reader         ID
	Kinds          KindSet
	IncludeOwn     bool
	IncludeReposts bool
}

// DefaultFeed returns a reader's feed as it is without options: every kind of post, and no reposts.
func DefaultFeed(reader ID) Feed {
	return Feed{Reader: reader, Kinds: AllPostKinds()}
}

// WholeFeed returns a reader's feed with everything that their inbox is for.
func WholeFeed(reader ID) Feed {
	return Feed{Reader: reader, Kinds: AllPostKinds(), IncludeReposts: true}
}

// FeedFilter is whom a reader follows and hides, as of one inbox version.
type FeedFilter struct {
	Reader   ID
	Version  int64
	Followed []ID // sources of every kind, sorted
	Silenced []ID // the users muted, or with a block either way, sorted
}

// Follows reports whether the reader follows a source.
func (f *FeedFilter) Follows(source ID) bool {
	_, found := slices.BinarySearch(f.Followed, source)
	return found
}

// Silences reports whether the reader has muted a user, or has a block with them.
func (f *FeedFilter) Silences(user ID) bool {
	_, found := slices.BinarySearch(f.Silenced, user)
	return found
}

// Admits is the feed rule: it reports whether a post that the reader can see is in their feed.
// postgres/rules.go says the same in SQL.
//
// A deletion changes no filter, so deleted lists those of Relevant that are gone.
func (f *FeedFilter) Admits(feed Feed, post *Post, deleted []ID) bool {
	follows := func(source Ref) bool { return f.followsStill(source.ID, deleted) }
	return f.keeps(feed, post, deleted) && (post.AuthorID == f.Reader || slices.ContainsFunc(post.Sources(), follows))
}

// AdmitsRepost is Admits for a repost, unless that repeats another repost, which only SQL can tell.
func (f *FeedFilter) AdmitsRepost(feed Feed, repost *Repost, post *Post, deleted []ID) bool {
	reaches := f.Follows(repost.UserID) && !f.Silences(repost.UserID)
	if repost.UserID == f.Reader {
		reaches = feed.IncludeOwn
	}
	repeatsThePost := repost.Repeats(post.Entry().Position) && f.Admits(feed, post, deleted)
	return feed.IncludeReposts && reaches && f.keeps(feed, post, deleted) && !repeatsThePost
}

// keeps reports whether nothing takes a post out of the feed, however it has come there.
func (f *FeedFilter) keeps(feed Feed, post *Post, deleted []ID) bool {
	switch {
	case !feed.Kinds.Has(post.Kind):
		return false
	case post.AuthorID == f.Reader:
		return feed.IncludeOwn
	default:
		return !f.SilencesPost(post, deleted)
	}
}

// SilencesPost reports whether the reader silences a post's author or, unless they follow its subject, the
// subject's. It takes deleted as Admits does.
func (f *FeedFilter) SilencesPost(post *Post, deleted []ID) bool {
	silences := func(user ID) bool { return f.Silences(user) && !slices.Contains(deleted, user) }
	return silences(post.AuthorID) || (silences(post.SubjectAuthorID) && !f.followsStill(post.SubjectID, deleted))
}

func (f *FeedFilter) followsStill(source ID, deleted []ID) bool {
	return f.Follows(source) && !slices.Contains(deleted, source)
}

// Relevant returns what a post names, apart from its author, that the reader follows or silences.
func (f *FeedFilter) Relevant(post *Post) (relevant []Ref) {
	for _, source := range post.Sources()[1:] {
		if f.Follows(source.ID) {
			relevant = append(relevant, source)
		}
	}
	if f.Silences(post.SubjectAuthorID) {
		relevant = append(relevant, UserRef(post.SubjectAuthorID))
	}
	return relevant
}

// Delivery is the job that takes a post to the followers of one of its sources.
type Delivery struct {
	Post          DeliveredPost `json:"post"`
	Source        ID            `json:"source"`
	OutboxVersion int64         `json:"outboxVersion"`
	Quiet         bool          `json:"quiet,omitempty"` // no live event
	// Resume is set on the jobs that carry on a fan-out too large for one: followers older than it remain.
	Resume *Position `json:"resume,omitempty"`
}

// DeliveryOf returns the delivery of a post from one of its sources.
func DeliveryOf(post *Post, source ID, quiet bool) Delivery {
	return Delivery{Post: DeliveredPost{Entry: post.Entry(), Author: post.AuthorID}, Source: source, Quiet: quiet}
}

// DeliveredPost is what a fan-out needs to know of a post or a repost.
type DeliveredPost struct {
	Entry
	Author ID `json:"author"`
}
