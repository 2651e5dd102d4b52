package social

// Relation is something that a user has done to an object, such as following or liking it.
type Relation string

// The relations. Package tables says where each is stored.
const (
	Follows       Relation = "follows"
	FollowedBy    Relation = "followed by" // Follows, seen from the user who is followed
	Requests      Relation = "requests"    // has asked to follow
	Likes         Relation = "likes"
	Reposts       Relation = "reposts"
	Bookmarked    Relation = "bookmarked"
	Mutes         Relation = "mutes"
	MutesThread   Relation = "mutes thread"
	Blocks        Relation = "blocks"
	BlockedBy     Relation = "blocked by" // Blocks, seen from the user who is blocked
	Administers   Relation = "administers"
	BannedFrom    Relation = "banned from"
	RemovedFrom   Relation = "removed from"   // an admin has ended their membership of the group, or refused their request
	Dismisses     Relation = "dismisses"      // does not want the object suggested
	DismissesPost Relation = "dismisses post" // does not want the post in ranked lists
	Removed       Relation = "removed"        // has ended the object's follow of them, or refused their request
	Complains     Relation = "complains"      // is one of a report's reporters
)

// Pair is the user and the object of one relation.
type Pair struct{ User, Object ID }

// UserTarget is a user and the object that they act on.
type UserTarget struct {
	User   ID
	Target Ref
}

// Pair returns the two ids.
func (u UserTarget) Pair() Pair { return Pair{User: u.User, Object: u.Target.ID} }
