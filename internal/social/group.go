package social

import "cmp"

// Group is a place with members and posts of its own. Its followers are its members. Values come from a
// shared cache and must not be changed. The tags name the columns whose names differ.
type Group struct {
	ID         ID     `bun:",pk,nullzero"`
	ExternalID string `bun:",nullzero"` // empty for a group that was not made by the application's own id
	Details
	IsPrivate      bool // never changes
	OnlyAdminsPost bool
	CreatedAt      Millis `bun:"created_ms,nullzero"`

	FollowerCount        int
	ReceivedRequestCount int // waiting requests to join
}

// GroupRef names a group.
func GroupRef(id ID) Ref { return Ref{Kind: KindGroup, ID: id} }

// Ref names the group.
func (g *Group) Ref() Ref { return GroupRef(g.ID) }

// DisplayName returns the name, or the external id of a group without one.
func (g *Group) DisplayName() string { return nameOr(g.Name, g.ExternalID) }

// Check applies the limits on a group.
func (g *Group) Check() error {
	return cmp.Or(g.Details.Check(), CheckRequired("name", g.DisplayName(), MaxExternalID))
}

// Standing is how a user stands in a group. An admin is always a member, and a banned user never.
type Standing struct{ IsMember, IsAdmin, IsBanned bool }

// CheckPostIn returns FORBIDDEN unless a user may publish in a group.
func CheckPostIn(group *Group, user Standing) error {
	switch {
	case !user.IsMember:
		return Errorf(CodeForbidden, "only its members can post in a group; follow it to join")
	case group.OnlyAdminsPost && !user.IsAdmin:
		return Errorf(CodeForbidden, "only its admins can post in this group")
	default:
		return nil
	}
}

// CheckEditIn returns FORBIDDEN unless an author may give a new body and access to a post in a group, or to a
// comment on one. To open a draft is to publish it, and whoever is banned can only take back.
func CheckEditIn(group *Group, author Standing, post *Post, body Body, access Access) error {
	widens := access.Audience.IsWiderThan(post.Audience)
	switch {
	case author.IsBanned && (widens || !body.Equal(post.Body)):
		return ErrBanned()
	case widens && post.Audience == AudienceAuthor:
		return CheckPostIn(group, author)
	default:
		return nil
	}
}

// CheckCanAdminister refuses to make a user an admin of one more group if they are at the limit.
func CheckCanAdminister(field string, groups int) error {
	if groups >= MaxAdminGroups {
		return BadInput(field, "a user can be an admin of %d groups at most", MaxAdminGroups)
	}
	return nil
}

// ErrNotAdmin returns the error for a user who tries what only a group's admins may do.
func ErrNotAdmin() error { return Errorf(CodeForbidden, "only an admin of the group can do this") }

// ErrBanned returns the error for a banned user who tries to join a group, or to write in it.
func ErrBanned() error { return Errorf(CodeForbidden, "this user is banned from the group") }
