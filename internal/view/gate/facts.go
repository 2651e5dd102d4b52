package gate

import (
	"context"

	"github.com/feedline/feedline/internal/social"
)

// facts gathers what the visibility rule asks about some posts. It needs no statement if their rows are cached,
// none is deleted or limited to followers or a group, and nobody has blocked the viewer. In a feed the
// viewer's filter answers for follows, groups and blocks.
func (g *Gate) facts(ctx context.Context, posts []*social.Post) ([]social.PostFacts, error) {
	facts, err := g.rootsAndAuthors(ctx, posts)
	if err != nil {
		return nil, err
	}
	var mustFollow, deleted []social.ID
	authors := make([]social.ID, 0, len(posts))
	for _, f := range facts {
		if f.Post == nil {
			continue
		}
		if authors = append(authors, f.Post.AuthorID); f.Post.SubjectAuthorID != 0 {
			authors = append(authors, f.Post.SubjectAuthorID)
		}
		if f.Root == nil {
			deleted = append(deleted, f.Post.SubjectID)
		} else if f.Root.InPrivateGroup {
			mustFollow = append(mustFollow, f.Root.GroupID)
		}
		if f.RootAuthor == nil {
			deleted = append(deleted, f.Post.SubjectAuthorID)
		} else if f.RootAuthor.ID != g.viewer.UserID && (f.RootAuthor.IsPrivate || (f.Root != nil && f.Root.Audience == social.AudienceFollowers)) {
			mustFollow = append(mustFollow, f.RootAuthor.ID)
		}
	}
	closed, err := g.store.ClosedRoots(ctx, deleted)
	if err != nil {
		return nil, err
	}
	followed, err := g.Related(ctx, social.Follows, mustFollow)
	if err != nil {
		return nil, err
	}
	blocking, err := g.Related(ctx, social.BlockedBy, authors)
	if err != nil {
		return nil, err
	}
	for i := range facts {
		if f := &facts[i]; f.Post != nil {
			f.RootClosed = closed[f.Post.SubjectID] || closed[f.Post.SubjectAuthorID]
			f.FollowsRootAuthor = f.RootAuthor != nil && followed[f.RootAuthor.ID]
			f.Blocked = blocking[f.Post.AuthorID] || blocking[f.Post.SubjectAuthorID]
			f.IsMember, f.RootEnded = f.Root != nil && followed[f.Root.GroupID], f.Root != nil && f.Root.HasExpired()
		}
	}
	return facts, g.addGroupFacts(ctx, facts)
}

// addGroupFacts finds which roots have ended with their group, and of which groups the viewer is an admin.
// It asks the latter only where that would change the rule's answer.
func (g *Gate) addGroupFacts(ctx context.Context, facts []social.PostFacts) error {
	var inGroups []*social.PostFacts
	var groupIDs, ifAdmin []social.ID
	for i := range facts {
		if f := &facts[i]; f.Root != nil && f.Root.GroupID != 0 {
			inGroups, groupIDs = append(inGroups, f), append(groupIDs, f.Root.GroupID)
			if mayBeAdmin := f.IsMember || !f.Root.InPrivateGroup; mayBeAdmin && !social.CanSeePost(g.viewer, *f) {
				ifAdmin = append(ifAdmin, f.Root.GroupID)
			}
		}
	}
	if len(inGroups) == 0 {
		return nil
	}
	groups, err := g.store.Groups(ctx, groupIDs)
	if err != nil {
		return err
	}
	adminOf, err := g.Related(ctx, social.Administers, ifAdmin)
	for i, f := range inGroups {
		f.RootEnded, f.IsAdmin = f.RootEnded || groups[i] == nil, adminOf[groupIDs[i]]
	}
	return err
}

// rootsAndAuthors returns facts that have only the rows.
func (g *Gate) rootsAndAuthors(ctx context.Context, posts []*social.Post) ([]social.PostFacts, error) {
	n := len(posts)
	subjectIDs, userIDs := make([]social.ID, n), make([]social.ID, 2*n) // the authors, then those of the subjects
	for i, post := range posts {
		if post != nil {
			subjectIDs[i], userIDs[i], userIDs[n+i] = post.SubjectID, post.AuthorID, post.SubjectAuthorID
		}
	}
	subjects, err := g.store.Posts(ctx, subjectIDs)
	if err != nil {
		return nil, err
	}
	users, err := g.store.Users(ctx, userIDs)
	if err != nil {
		return nil, err
	}
	facts := make([]social.PostFacts, n)
	for i, post := range posts {
		facts[i] = social.PostFacts{Post: post, Root: post, Author: users[i], RootAuthor: users[i]}
		if subjectIDs[i] != 0 {
			facts[i].Root, facts[i].RootAuthor = subjects[i], users[n+i]
		}
	}
	return facts, nil
}

// ClosedLists returns those of some users whose list with a name the viewer cannot see.
func (g *Gate) ClosedLists(ctx context.Context, name social.ListName, owners []*User) (closed map[social.ID]bool, err error) {
	// Only what would change the rule's answer is asked of the database.
	var needFollow, mayBlock []social.ID
	for _, owner := range owners {
		if !social.CanSeeList(g.viewer, name, social.OwnerFacts{Owner: owner.Row()}) {
			needFollow = append(needFollow, owner.ID)
		}
		if !social.CanSeeList(g.viewer, name, social.OwnerFacts{Owner: owner.Row(), Followed: true, Blocking: true}) {
			mayBlock = append(mayBlock, owner.ID)
		}
	}
	followed, err := g.Related(ctx, social.Follows, needFollow)
	if err != nil {
		return nil, err
	}
	blocking, err := g.Related(ctx, social.BlockedBy, mayBlock)
	closed = make(map[social.ID]bool, len(owners))
	for _, owner := range owners {
		closed[owner.ID] = !social.CanSeeList(g.viewer, name, social.OwnerFacts{Owner: owner.Row(), Followed: followed[owner.ID], Blocking: blocking[owner.ID]})
	}
	return closed, err
}

// ClosedGroupLists is ClosedLists for groups.
func (g *Gate) ClosedGroupLists(ctx context.Context, name social.ListName, owners []*Group) (closed map[social.ID]bool, err error) {
	var needMember, needAdmin []social.ID
	for _, owner := range owners {
		if !social.CanSeeGroupList(g.viewer, name, owner.Row(), social.Standing{IsMember: true}) {
			needAdmin = append(needAdmin, owner.ID)
		} else if !social.CanSeeGroupList(g.viewer, name, owner.Row(), social.Standing{}) {
			needMember = append(needMember, owner.ID)
		}
	}
	memberOf, err := g.Related(ctx, social.Follows, needMember)
	if err != nil {
		return nil, err
	}
	adminOf, err := g.Related(ctx, social.Administers, needAdmin)
	closed = make(map[social.ID]bool, len(owners))
	for _, owner := range owners {
		closed[owner.ID] = !social.CanSeeGroupList(g.viewer, name, owner.Row(), social.Standing{IsMember: memberOf[owner.ID], IsAdmin: adminOf[owner.ID]})
	}
	return closed, err
}
