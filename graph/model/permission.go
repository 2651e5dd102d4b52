package model

import "github.com/feedline/feedline/internal/social"

// This file has the fields that say what the viewer may do with a post. Each asks the rule that its mutation asks.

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
	return p.hasNoBlockWithViewer()
}

func (p *post) ViewerCanRepost() (bool, error) {
	if viewer := p.siblings.Gate.Viewer(); viewer.UserID == 0 || viewer.Suspended || !p.IsPublic() {
		return false, nil
	}
	return p.hasNoBlockWithViewer()
}

func (p *post) ViewerCanDelete() (bool, error) {
	viewer := p.siblings.Gate.Viewer()
	if !viewer.Service && !p.siblings.Gate.MayWrite(social.WriteClassOf(p.Kind)) {
		return false, nil
	}
	isAdmin, err := p.siblings.Flag(social.Administers, p.RootGroup())
	return social.CanDeletePost(viewer, p.Row(), isAdmin), err
}

// hasNoBlockWithViewer reports whether neither the post's author nor the viewer has blocked the other.
func (p *post) hasNoBlockWithViewer() (bool, error) {
	if blocked, err := p.siblings.Flag(social.BlockedBy, p.AuthorID); blocked || err != nil {
		return false, err
	}
	blocking, err := p.siblings.Flag(social.Blocks, p.AuthorID)
	return !blocking, err
}
