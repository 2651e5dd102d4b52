package social

import "cmp"

// This file states in Go who can see what. Package rule, in storage/postgres, says the same in SQL.

// CanSeeUser reports whether a viewer can see a user, who is nil if deleted.
func CanSeeUser(viewer Caller, user *User) bool {
	return user != nil && (!user.IsSuspended || viewer.ActsFor(user))
}

// ActsFor reports whether the caller is this user, or a service.
func (c Caller) ActsFor(user *User) bool { return c.Service || c.UserID == user.ID }

// OwnerFacts is what decides who can see a user's lists.
type OwnerFacts struct {
	Owner    *User
	Followed bool // the viewer follows the owner
	Blocking bool // the owner has blocked the viewer
}

// CanSeeList reports whether a viewer can see one of a user's lists.
func CanSeeList(viewer Caller, name ListName, f OwnerFacts) bool {
	switch {
	case viewer.ActsFor(f.Owner):
		return true
	case name == LikedPosts, name == Bookmarks, name == Outbox && f.Blocking:
		return false
	default:
		return !f.Owner.IsPrivate || f.Followed
	}
}

// CanSeeGroupList reports whether a viewer can see one of a group's lists.
func CanSeeGroupList(viewer Caller, name ListName, group *Group, standing Standing) bool {
	if name == BannedUsers || name == FollowRequests {
		return viewer.Service || standing.IsAdmin
	}
	return viewer.Service || standing.IsMember || !group.IsPrivate
}

// PostFacts is what decides who can see a post. A post's root is the post itself or, for a comment, the
// blog or question that it is on. Whatever has been deleted is nil.
type PostFacts struct {
	Post, Root         *Post
	Author, RootAuthor *User
	// RootClosed says that the root has been deleted, alone or with its author, when not everyone could see it.
	RootClosed bool
	// RootEnded says that the root has expired, or that its group has been deleted. It then counts as deleted,
	// although a job has yet to remove its row.
	RootEnded         bool
	IsMember, IsAdmin bool // the viewer is, of the root's group
	FollowsRootAuthor bool // the viewer follows the root's author
	Blocked           bool // the post's author or the root's has blocked the viewer
}

// CanSeePost reports whether a viewer can see a post. This is the visibility rule.
func CanSeePost(viewer Caller, f PostFacts) bool {
	switch {
	case f.Post == nil || f.Author == nil || (f.RootEnded && f.Post.Kind != KindComment):
		return false
	case viewer.ActsFor(f.Author):
		return true
	case f.Post.IsHidden || f.Author.IsSuspended || f.RootClosed:
		return false
	}

	root, rootAuthor := cmp.Or(f.Root, &noPost), cmp.Or(f.RootAuthor, &noUser)
	rootGone := f.RootEnded || (f.Root != nil && f.RootAuthor == nil)
	switch {
	case root.IsHidden || rootAuthor.IsSuspended:
		return false
	case rootGone && (root.Audience != AudienceEveryone || root.InPrivateGroup || rootAuthor.IsPrivate):
		return false // It will be closed once its row is removed.
	case f.RootAuthor != nil && viewer.ActsFor(f.RootAuthor):
		return true // Whoever can remove a post must see it, even if its author blocks them.
	case root.Audience == AudienceAuthor:
		return false
	case f.IsAdmin && !rootGone:
		return true
	case root.InPrivateGroup && !f.IsMember:
		return false
	case root.Audience == AudienceFollowers || (rootAuthor.IsPrivate && !root.InPrivateGroup):
		return f.FollowsRootAuthor && !f.Blocked
	default:
		return !f.Blocked
	}
}

// These stand in for a deleted root and its deleted author, and set no limit.
var (
	noPost Post
	noUser User
)
