package model

import (
	"github.com/feedline/feedline/graph/loader"
	"github.com/feedline/feedline/internal/social"
)

// User is a user as the caller sees them.
type User struct {
	*social.User
	*level
}

// NewUsers makes one level of users.
func (s *Scope) NewUsers(rows []*social.User) []*User { return (&level{scope: s}).addUsers(rows) }

// NewUser makes one user, or gives nil for nil.
func (s *Scope) NewUser(row *social.User) *User { return s.NewUsers([]*social.User{row})[0] }

// addUsers keeps each nil in its place.
func (l *level) addUsers(rows []*social.User) []*User {
	values, users := make([]User, len(rows)), make([]*User, len(rows))
	l.users = make([]social.ID, 0, len(rows))
	for i, row := range rows {
		if row != nil {
			values[i] = User{row, l}
			users[i], l.users = &values[i], append(l.users, row.ID)
		}
	}
	return users
}

func (u *User) ID() social.Ref { return social.Ref{Kind: social.KindUser, ID: u.User.ID} }
func (u *User) Name() string   { return u.DisplayName() }

// IsViewer reports whether this user is the caller.
func (u *User) IsViewer() bool { return u.scope.Caller.UserID == u.User.ID }

func (u *User) ExternalID() *string {
	if u.User.ExternalID == "" || (!u.IsViewer() && !u.scope.Caller.Service) {
		return nil
	}
	return &u.User.ExternalID
}

func (u *User) FolloweeCount(kind *social.Kind) int {
	if kind != nil && *kind == social.KindQuestion {
		return u.FollowedQuestionCount
	}
	return u.FollowedUserCount
}

func (u *User) ViewerIsFollowing() (bool, error) { return u.flag(loader.Following, u.User.ID) }
func (u *User) IsFollowingViewer() (bool, error) { return u.flag(loader.FollowedBy, u.User.ID) }
func (u *User) ViewerHasMuted() (bool, error)    { return u.flag(loader.Muted, u.User.ID) }
func (u *User) ViewerHasBlocked() (bool, error)  { return u.flag(loader.Blocked, u.User.ID) }
