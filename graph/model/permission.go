package model

import (
	"github.com/feedline/feedline/graph/loader"
	"github.com/feedline/feedline/internal/social"
)

// This file has the fields that say what the viewer may do. Each asks the rule that its mutation asks.

func (p *post) ViewerCanComment() (_ bool, err error) {
	if !p.siblings.Gate.MayWrite(social.WriteComments) {
		return false, nil
	}
	facts := social.CommenterFacts{WhoCanComment: p.WhoCanComment, IsAuthor: p.AuthorID == p.siblings.Gate.Viewer().UserID}
	if facts.IsBanned, err = p.siblings.Flag(social.BannedFrom, p.RootGroup()); err == nil && p.WhoCanComment == social.CommentersFollowers {
		facts.FollowsAuthor, err = p.siblings.Flag(social.Follows, p.AuthorID)
	}
	if err != nil || social.CheckComment(facts) != nil {
		return false, err
	}
	return hasNoBlockWithViewer(p.siblings, p.AuthorID)
}

func (p *post) ViewerCanRepost() (bool, error) {
	if viewer := p.siblings.Gate.Viewer(); viewer.UserID == 0 || viewer.Suspended || !p.IsPublic() {
		return false, nil
	}
	return hasNoBlockWithViewer(p.siblings, p.AuthorID)
}

func (p *post) ViewerCanDelete() (bool, error) {
	viewer := p.siblings.Gate.Viewer()
	if !viewer.Service && !p.siblings.Gate.MayWrite(social.WriteClassOf(p.Kind)) {
		return false, nil
	}
	isAdmin, err := p.siblings.Flag(social.Administers, p.RootGroup())
	return social.CanDeletePost(viewer, p.Row(), isAdmin), err
}

func (u *User) ViewerCanFollow() (bool, error) {
	if u.IsViewer() || !u.siblings.Gate.MayWrite(social.WriteFollows) {
		return false, nil
	}
	return hasNoBlockWithViewer(u.siblings, u.User.ID)
}

func (q *Question) ViewerCanFollow() (bool, error) {
	if !q.siblings.Gate.MayWrite(social.WriteFollows) {
		return false, nil
	}
	return hasNoBlockWithViewer(q.siblings, q.AuthorID)
}

func (t *Topic) ViewerCanFollow() bool { return t.siblings.Gate.MayWrite(social.WriteFollows) }

func (g *Group) ViewerCanFollow() (bool, error) {
	isBanned, err := g.siblings.Flag(social.BannedFrom, g.Group.ID)
	return !isBanned && g.siblings.Gate.MayWrite(social.WriteFollows), err
}

// hasNoBlockWithViewer reports whether neither a user among some siblings nor the viewer has blocked the other.
func hasNoBlockWithViewer(siblings *loader.Siblings, user social.ID) (bool, error) {
	if blocked, err := siblings.Flag(social.BlockedBy, user); blocked || err != nil {
		return false, err
	}
	blocking, err := siblings.Flag(social.Blocks, user)
	return !blocking, err
}
