package gate

import (
	"context"

	"github.com/feedline/feedline/internal/social"
)

// facts gathers what the visibility rule asks about some posts, in at most three statements. With no
// private or deleted author among them that is one, or none if the authors are cached.
func (g *Gate) facts(ctx context.Context, posts []*social.Post) ([]social.PostFacts, error) {
	n := len(posts)
	userIDs := make([]social.ID, 2*n) // the authors, then the authors of comments' subjects
	for i, post := range posts {
		if post != nil {
			userIDs[i], userIDs[n+i] = post.AuthorID, post.SubjectAuthorID
		}
	}
	users, err := g.store.Users(ctx, userIDs)
	if err != nil {
		return nil, err
	}

	facts, deleted := make([]social.PostFacts, n), make([]social.ID, n)
	var private []social.ID
	for i, post := range posts {
		facts[i] = social.PostFacts{Post: post, Author: users[i], RootAuthor: users[i]}
		if post != nil && post.SubjectID != 0 {
			facts[i].RootAuthor = users[n+i]
		}
		if root := facts[i].RootAuthor; root == nil {
			deleted[i] = userIDs[n+i]
		} else if !social.CanSeePostsOf(g.viewer, root, false) {
			private = append(private, root.ID)
		}
	}
	closed, err := g.store.ClosedAuthors(ctx, deleted)
	if err != nil {
		return nil, err
	}
	followed, err := g.Related(ctx, social.Follows, private)
	for i := range facts {
		root := facts[i].RootAuthor
		facts[i].RootAuthorClosed, facts[i].FollowsRootAuthor = closed[i], root != nil && followed[root.ID]
	}
	return facts, err
}
