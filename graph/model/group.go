package model

import (
	"github.com/feedline/feedline/graph/loader"
	"github.com/feedline/feedline/internal/social"
	"github.com/feedline/feedline/internal/view/gate"
)

// Group is a group as the viewer sees it.
type Group struct {
	*gate.Group
	siblings *loader.Siblings
}

func (g *Group) ID() social.Ref                   { return g.Ref() }
func (g *Group) ExternalID() *string              { return unlessEmpty(g.Group.ExternalID) }
func (g *Group) Name() string                     { return g.DisplayName() }
func (g *Group) Metadata() *string                { return unlessEmpty(g.Group.Metadata) }
func (g *Group) Siblings() *loader.Siblings       { return g.siblings }
func (g *Group) PinnedPosts() ([]Post, error)     { return pinnedPosts(g) }
func (g *Group) ViewerIsFollowing() (bool, error) { return g.siblings.Flag(social.Follows, g.Group.ID) }
func (g *Group) ViewerIsAdmin() (bool, error)     { return g.siblings.Flag(social.Administers, g.Group.ID) }

func (g *Group) ViewerHasRequestedFollow() (bool, error) {
	return g.siblings.Flag(social.Requests, g.Group.ID)
}

func (g *Group) ViewerCanPost() (_ bool, err error) {
	var standing social.Standing
	if standing.IsMember, err = g.ViewerIsFollowing(); err == nil && g.OnlyAdminsPost {
		standing.IsAdmin, err = g.ViewerIsAdmin()
	}
	return g.siblings.Gate.MayWrite(social.WritePosts) && social.CheckPostIn(g.Row(), standing) == nil, err
}

func (g *Group) ViewerFollowOptions() (*social.FollowOptions, error) {
	return g.siblings.FollowOptions(g.Group.ID)
}
