package social

import "slices"

// Feed says whose feed, and which part of it.
type Feed struct {
	Reader         ID
	Kinds          KindSet
	IncludeOwn     bool
	IncludeReposts bool
	// Filter only takes entries out. It plays no part in which reposts are repeats.
	Filter *PostFilter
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
	Blockers []ID // the users who have blocked the reader, sorted
	AdminOf  []ID // groups, sorted
	// The followed sources for which the reader has turned an option off, sorted.
	WithoutPosts, WithoutComments, WithoutReposts []ID
}

func inSorted(ids []ID, id ID) bool {
	_, found := slices.BinarySearch(ids, id)
	return found
}

// Follows reports whether the reader follows a source.
func (f *FeedFilter) Follows(source ID) bool { return inSorted(f.Followed, source) }

// Brings reports whether the reader follows a source, with the option for entries of a kind.
func (f *FeedFilter) Brings(source ID, kind Kind) bool {
	without := f.WithoutPosts
	if kind == KindComment {
		without = f.WithoutComments
	}
	if kind == KindRepost {
		without = f.WithoutReposts
	}
	return !inSorted(without, source) && f.Follows(source)
}

// GetsRepostsOf reports whether a user's reposts reach the reader.
func (f *FeedFilter) GetsRepostsOf(user ID) bool {
	return f.Brings(user, KindRepost) && !f.Silences(user)
}

// Silences reports whether the reader has muted a user, or has a block with them.
func (f *FeedFilter) Silences(user ID) bool { return inSorted(f.Silenced, user) }

// IsBlockedBy reports whether a user has blocked the reader.
func (f *FeedFilter) IsBlockedBy(user ID) bool { return inSorted(f.Blockers, user) }

// IsAdminOf reports whether the reader is an admin of a group.
func (f *FeedFilter) IsAdminOf(group ID) bool { return inSorted(f.AdminOf, group) }

// VisibleAndNotMuted reports whether anyone can see a user, and the reader has not silenced them. Search,
// suggestions and the ranked feed offer only such users.
func (f *FeedFilter) VisibleAndNotMuted(user *User) bool {
	return CanSeeUser(Caller{}, user) && !f.Silences(user.ID)
}

// FeedFacts is what the feed rule needs to know of a post beside its row. A deletion changes no filter,
// so these say what still exists.
type FeedFacts struct {
	Post          *Post
	SubjectExists bool
	// SubjectAuthor wrote what a comment is on, and ParentAuthor the comment that a reply answers. Each is
	// zero once deleted, and may be zero for a user whom the reader does not silence.
	SubjectAuthor, ParentAuthor ID
	DeletedTopics               []ID // includes those of the post's that the reader follows
}

// Admits is the feed rule: it reports whether a post that the reader can see is in their feed, before any
// PostFilter. Package rule, in storage/postgres, says the same in SQL.
func (f *FeedFilter) Admits(feed Feed, facts FeedFacts) bool {
	post := facts.Post
	byTopic := func(topic ID) bool { return f.Brings(topic, post.Kind) && !slices.Contains(facts.DeletedTopics, topic) }
	reaches := post.AuthorID == f.Reader || f.Brings(post.AuthorID, post.Kind) || f.Brings(post.GroupID, post.Kind) ||
		(facts.SubjectExists && f.Brings(post.SubjectID, post.Kind)) || slices.ContainsFunc(post.TopicIDs, byTopic)
	return reaches && f.keeps(feed, facts)
}

// AdmitsRepost is Admits for a repost. It does not know whether that repeats another repost, which only SQL can tell.
func (f *FeedFilter) AdmitsRepost(feed Feed, repost *Repost, facts FeedFacts) bool {
	reaches := f.GetsRepostsOf(repost.UserID)
	if repost.UserID == f.Reader {
		reaches = feed.IncludeOwn
	}
	repeatsThePost := repost.Repeats(facts.Post.Entry().Position) && f.Admits(feed, facts)
	return feed.IncludeReposts && reaches && f.keeps(feed, facts) && !repeatsThePost
}

// keeps reports whether nothing takes a post out of the feed, however it has come there.
func (f *FeedFilter) keeps(feed Feed, facts FeedFacts) bool {
	switch {
	case !feed.Kinds.Has(facts.Post.Kind):
		return false
	case facts.Post.AuthorID == f.Reader:
		return feed.IncludeOwn
	default:
		return !f.SilencesPost(facts)
	}
}

// SilencesPost reports whether a post would bring the words of a user whom the reader silences: as its
// author, as the author of the comment that it answers, or as the author of a subject that they do not follow.
func (f *FeedFilter) SilencesPost(facts FeedFacts) bool {
	return f.Silences(facts.Post.AuthorID) || f.Silences(facts.ParentAuthor) || (f.Silences(facts.SubjectAuthor) && !f.followsSubject(facts))
}

func (f *FeedFilter) followsSubject(facts FeedFacts) bool {
	return facts.SubjectExists && f.Follows(facts.Post.SubjectID)
}

// Delivery is the job that takes a post to the followers of one of its sources.
type Delivery struct {
	Post          DeliveredPost `json:"post"`
	Source        ID            `json:"source"`
	OutboxVersion int64         `json:"outboxVersion"`
	Quiet         bool          `json:"quiet,omitempty"` // no live event, and no follower is notified
	// Marker is set for a repost. Inboxes get it in the place of the repost's own entry.
	Marker *Entry `json:"marker,omitempty"`
	// Resume is set on the jobs that carry on a fan-out too large for one: followers older than it remain.
	Resume *Position `json:"resume,omitempty"`
}

// InboxEntry returns what the delivery adds to inboxes.
func (d Delivery) InboxEntry() Entry {
	if d.Marker != nil {
		return *d.Marker
	}
	return d.Post.Entry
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
