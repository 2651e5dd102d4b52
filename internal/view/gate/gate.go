// Package gate is the one way from stored rows to a reply. Its User, Post, Topic and Group cannot be made anywhere
// else, so holding one proves that the viewer may see it.
package gate

import (
	"context"

	"github.com/feedline/feedline/internal/social"
	"github.com/feedline/feedline/internal/storage/postgres"
)

// Object is a *User, a *Post, a *Topic or a *Group.
type Object interface {
	Ref() social.Ref
	passed()
}

// Embedded under these names, the rows can be read but not set from outside.
type (
	userRow  = social.User
	postRow  = social.Post
	topicRow = social.Topic
	groupRow = social.Group
)

// User is a user whom the viewer can see.
type User struct{ *userRow }

// Row returns the user as they are stored.
func (u *User) Row() *social.User { return u.userRow }

// Topic is a topic. Everyone can see them all.
type Topic struct{ *topicRow }

// Group is a group. Everyone can see them all, but not all their lists.
type Group struct{ *groupRow }

// Row returns the group as it is stored.
func (g *Group) Row() *social.Group { return g.groupRow }

// Post is a post that the viewer can see.
type Post struct {
	*postRow
	author User
	repost *Repost

	root                       *social.Post // nil if it is gone, alone or with its author or group
	rootAuthorExists, isPublic bool
}

// Author returns the post's author.
func (p *Post) Author() *User { return &p.author }

// RootGroup returns the id of the group that the post, or a comment's subject, is in. It is zero for none.
func (p *Post) RootGroup() social.ID {
	if p.root == nil {
		return 0
	}
	return p.root.GroupID
}

// rootExpiresAt returns when the post, or a comment's subject, expires. It is nil for never.
func (p *Post) rootExpiresAt() *social.Millis {
	if p.root == nil {
		return nil
	}
	return p.root.ExpiresAt
}

// IsPublic reports whether everyone can see the post.
func (p *Post) IsPublic() bool { return p.isPublic }

// Row returns the post as it is stored.
func (p *Post) Row() *social.Post { return p.postRow }

func (*User) passed()  {}
func (*Post) passed()  {}
func (*Topic) passed() {}
func (*Group) passed() {}

// Gate lets through what one viewer can see. Its methods keep the order of their arguments, and return
// nil both for what the viewer cannot see and for what does not exist.
type Gate struct {
	store  *postgres.Store
	policy social.Policy
	viewer social.Caller
	filter *social.FeedFilter // the viewer's, if this request has read it
}

// New returns the gate of a viewer, who may be nobody.
func New(store *postgres.Store, policy social.Policy, viewer social.Caller) *Gate {
	return &Gate{store: store, policy: policy, viewer: viewer}
}

// Viewer returns whose gate this is.
func (g *Gate) Viewer() social.Caller { return g.viewer }

// MayWrite reports whether the viewer is a user who may make writes of a class.
func (g *Gate) MayWrite(class social.WriteClass) bool {
	return g.viewer.UserID != 0 && !g.viewer.Suspended && g.policy.CheckWrite(g.viewer, class) == nil
}

// ShowsExternalID reports whether the viewer may read a user's external id.
func (g *Gate) ShowsExternalID(user *User) bool { return g.policy.ShowsExternalID(g.viewer, user.ID) }

// AdmitUsers applies the rule to rows that the caller already has.
func (g *Gate) AdmitUsers(rows ...*social.User) []*User {
	values, users := make([]User, len(rows)), make([]*User, len(rows))
	for i, row := range rows {
		if social.CanSeeUser(g.viewer, row) {
			values[i].userRow, users[i] = row, &values[i]
		}
	}
	return users
}

// AdmitPosts applies the rule to rows that the caller already has.
func (g *Gate) AdmitPosts(ctx context.Context, rows ...*social.Post) ([]*Post, error) {
	facts, err := g.facts(ctx, rows)
	if err != nil {
		return nil, err
	}
	values, posts := make([]Post, len(rows)), make([]*Post, len(rows))
	for i, f := range facts {
		if !social.CanSeePost(g.viewer, f) {
			continue
		}
		values[i], posts[i] = Post{postRow: f.Post, author: User{f.Author}}, &values[i] // Whoever sees a post sees its author.
		if values[i].rootAuthorExists = f.RootAuthor != nil; f.RootAuthor != nil && !f.RootEnded {
			values[i].root = f.Root
		}
		f.FollowsRootAuthor, f.IsMember, f.IsAdmin, f.Blocked = false, false, false, false
		values[i].isPublic = social.CanSeePost(social.Caller{}, f)
	}
	return posts, nil
}

// Posts loads posts by ids that have existed.
func (g *Gate) Posts(ctx context.Context, ids []social.ID) ([]*Post, error) {
	rows, err := g.store.Posts(ctx, ids)
	if err != nil {
		return nil, err
	}
	return g.AdmitPosts(ctx, rows...)
}
