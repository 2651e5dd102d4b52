package social

// ListName is one of the lists that Redis keeps a window on.
type ListName string

// The lists. The names are part of Redis keys and of the table list_versions.
const (
	Followers         ListName = "followers"
	FollowedUsers     ListName = "followed-users"
	FollowedQuestions ListName = "followed-questions"
	Outbox            ListName = "outbox" // a user's posts, or the comments on a question
	Inbox             ListName = "inbox"  // a reader's feed
)

// Followed names the list of followees of one kind.
func Followed(kind Kind) ListName {
	if kind == KindQuestion {
		return FollowedQuestions
	}
	return FollowedUsers
}

// List is one owner's list.
type List struct {
	Name  ListName
	Owner ID
}

// Stamp is a list in a certain state. A window may be believed only if it has reached that state.
type Stamp struct {
	List
	Generation string
	Version    int64
}

// ListChange is the step that took a list to Stamp.Version from the version before.
type ListChange struct {
	Stamp
	Entry   Entry
	Removed bool
}
