package social

// This file states in Go who can see what. Package rule, in storage/postgres, says the same in SQL.

// CanSeeUser reports whether a viewer can see a user, who is nil if deleted.
func CanSeeUser(viewer Caller, user *User) bool {
	return user != nil && (!user.IsSuspended || viewer.actsFor(user))
}

// actsFor reports whether the caller is this user, or a service.
func (c Caller) actsFor(user *User) bool { return c.Service || c.UserID == user.ID }

// OwnerFacts is what decides who can see a user's lists.
type OwnerFacts struct {
	Owner    *User
	Followed bool // the viewer follows the owner
	Blocking bool // the owner has blocked the viewer
}

// CanSeeList reports whether a viewer can see one of a user's lists.
func CanSeeList(viewer Caller, name ListName, f OwnerFacts) bool {
	switch {
	case viewer.actsFor(f.Owner):
		return true
	case name == LikedPosts, name == Outbox && f.Blocking:
		return false
	default:
		return !f.Owner.IsPrivate || f.Followed
	}
}

// PostFacts is what decides who can see a post. A post's root is the post itself or, for a comment, the
// blog or question that it is on. Whatever has been deleted is nil.
type PostFacts struct {
	Post, Root         *Post
	Author, RootAuthor *User
	// RootClosed says that the root has been deleted, alone or with its author, when not everyone could see it.
	RootClosed        bool
	FollowsRootAuthor bool // the viewer follows the root's author
	Blocked           bool // the post's author or the root's has blocked the viewer
}

// CanSeePost reports whether a viewer can see a post. This is the visibility rule.
func CanSeePost(viewer Caller, f PostFacts) bool {
	switch {
	case f.Post == nil || f.Author == nil:
		return false
	case viewer.actsFor(f.Author):
		return true
	case f.Post.IsHidden || f.Author.IsSuspended:
		return false
	case f.RootClosed, f.Root != nil && f.Root.IsHidden, f.RootAuthor != nil && f.RootAuthor.IsSuspended:
		return false
	case f.RootAuthor == nil:
		return !f.Blocked
	case viewer.actsFor(f.RootAuthor): // The root's author can remove comments, so a block must not hide one from them.
		return true
	default:
		return !f.Blocked && (!f.RootAuthor.IsPrivate || f.FollowsRootAuthor)
	}
}
