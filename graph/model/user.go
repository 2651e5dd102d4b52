package model

import (
	"github.com/feedline/feedline/graph/loader"
	"github.com/feedline/feedline/internal/social"
	"github.com/feedline/feedline/internal/view/gate"
)

// User is a user as the viewer sees them.
type User struct {
	*gate.User
	siblings *loader.Siblings
}

func (u *User) ID() social.Ref             { return u.Ref() }
func (u *User) Name() string               { return u.DisplayName() }
func (u *User) Siblings() *loader.Siblings { return u.siblings }

// IsViewer reports whether this user is the viewer.
func (u *User) IsViewer() bool { return u.siblings.Gate.Viewer().UserID == u.User.ID }

func (u *User) ExternalID() *string {
	if !u.siblings.Gate.ShowsExternalID(u.User) {
		return nil
	}
	return unlessEmpty(u.User.ExternalID)
}

func (u *User) MutedNotificationKinds() []social.ActivityKind {
	if !u.siblings.Gate.Viewer().ActsFor(u.Row()) {
		return nil
	}
	return append([]social.ActivityKind{}, u.MutedKinds...)
}

func (u *User) Metadata() *string            { return unlessEmpty(u.User.Metadata) }
func (u *User) PostCount() (int, error)      { return u.siblings.PostCount(u.User.ID) }
func (u *User) PinnedPosts() ([]Post, error) { return pinnedPosts(u) }

func (u *User) FolloweeCount(kind *social.Kind) int { return u.FollowedCounts()[FolloweeKind(kind)] }

// FolloweeKind reads the argument kind, for which null means users.
func FolloweeKind(kind *social.Kind) social.Kind {
	if kind == nil {
		return social.KindUser
	}
	return *kind
}

func (u *User) ViewerCanSeePosts() (_ bool, err error) {
	facts := social.OwnerFacts{Owner: u.Row()}
	if facts.Blocking, err = u.siblings.Flag(social.BlockedBy, u.User.ID); err == nil && u.IsPrivate {
		facts.Followed, err = u.ViewerIsFollowing()
	}
	return social.CanSeeList(u.siblings.Gate.Viewer(), social.Outbox, facts), err
}

func (u *User) ViewerHasRequestedFollow() (bool, error) {
	return u.siblings.Flag(social.Requests, u.User.ID)
}
func (u *User) ViewerIsFollowing() (bool, error) { return u.siblings.Flag(social.Follows, u.User.ID) }
func (u *User) IsFollowingViewer() (bool, error) {
	return u.siblings.Flag(social.FollowedBy, u.User.ID)
}
func (u *User) ViewerHasMuted() (bool, error)   { return u.siblings.Flag(social.Mutes, u.User.ID) }
func (u *User) ViewerHasBlocked() (bool, error) { return u.siblings.Flag(social.Blocks, u.User.ID) }

func (u *User) ViewerFollowOptions() (*social.FollowOptions, error) {
	return u.siblings.FollowOptions(u.User.ID)
}
