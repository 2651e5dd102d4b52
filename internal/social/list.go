package social

import "slices"

// ListName says which list is meant, such as the followers. Most lists exist once for each owner, which is a user,
// a post, a topic or a group.
type ListName string

// These lists have a window in Redis. Their names are part of Redis keys, and are stored in the table
// list_versions.
const (
	Inbox             ListName = "inbox"  // a reader's feed
	Outbox            ListName = "outbox" // the posts of a source, and a user's reposts
	Followers         ListName = "followers"
	FollowedUsers     ListName = "followed-users"
	FollowedQuestions ListName = "followed-questions"
	FollowedTopics    ListName = "followed-topics"
)

// The lists that are read from SQL alone.
const (
	AllPosts            ListName = "all-posts" // has no owner
	Comments            ListName = "comments"
	TopLevelComments    ListName = "top-level-comments"
	Replies             ListName = "replies"
	Likers              ListName = "likers"
	LikedPosts          ListName = "liked-posts"
	Bookmarks           ListName = "bookmarks"
	FollowedGroups      ListName = "followed-groups" // has no window, because viewers do not all see the same
	PinnedPosts         ListName = "pinned-posts"
	Admins              ListName = "admins"
	BannedUsers         ListName = "banned-users"
	CommonFollowees     ListName = "common-followees" // of the owner and the viewer, in the owner's order
	FollowRequests      ListName = "follow-requests"  // to the owner
	Reports             ListName = "reports"          // has no owner
	HiddenPosts         ListName = "hidden-posts"     // has no owner
	SuspendedUsers      ListName = "suspended-users"  // has no owner
	MutedUsers          ListName = "muted-users"
	BlockedUsers        ListName = "blocked-users"
	Notifications       ListName = "notifications"
	UnreadNotifications ListName = "unread-notifications"
)

// HasWindow reports whether Redis keeps a window on lists of this name.
func (n ListName) HasWindow() bool {
	return slices.Contains([]ListName{Inbox, Outbox, Followers, FollowedUsers, FollowedQuestions, FollowedTopics}, n)
}

// Followed returns the name of the list of followed sources of one kind.
func Followed(kind Kind) (ListName, error) {
	switch kind {
	case KindUser:
		return FollowedUsers, nil
	case KindQuestion:
		return FollowedQuestions, nil
	case KindTopic:
		return FollowedTopics, nil
	case KindGroup:
		return FollowedGroups, nil
	case KindBlog, KindComment, KindNotification, KindReport, KindRepost:
	}
	return "", UnknownKind(kind)
}

// List is one owner's list.
type List struct {
	Name  ListName
	Owner ID
}

// ListQuery says which list of an owner to read, and which of its entries.
type ListQuery struct {
	Name  ListName
	Owner Kind    // of an outbox; empty if it is not known, which makes for a longer statement
	Kinds KindSet // of the posts; other entries are not filtered
	// Filter is only for an outbox and for AllPosts. Queries with the same pointer are read together.
	Filter *PostFilter
	// WithoutMuted leaves out the posts of users whom the viewer has muted, or has a block with.
	WithoutMuted   bool
	IncludeReposts bool
	Reaction       string // of the likers; empty for all
	OldestFirst    bool   // only for a list that has no window
}

// WholeList returns the query for every entry of a list, which is what its window holds.
func WholeList(name ListName) ListQuery {
	return ListQuery{Name: name, Kinds: AllPostKinds(), IncludeReposts: true}
}

// Wants reports whether the query asks for entries of a kind.
func (q ListQuery) Wants(kind Kind) bool {
	if kind == KindRepost {
		return q.IncludeReposts
	}
	return !kind.IsPost() || q.Kinds.Has(kind)
}

// ListVersion identifies one state of a list. Version rises with each change to the list. Generation changes
// whenever Redis may have lost writes. A window is used only if it has this generation and at least this version.
type ListVersion struct {
	List
	Generation string
	Version    int64
}

// ListChange is the entry that was added or removed to bring a list to its Version from the one before.
type ListChange struct {
	ListVersion
	Entry   Entry
	Removed bool
}
