package gate

import (
	"context"
	"slices"

	"github.com/feedline/feedline/internal/base/collect"
	"github.com/feedline/feedline/internal/social"
)

// FeedFacts gathers what the feed rule asks about some posts, for the reader of a filter. The facts of a
// nil post are empty.
func (g *Gate) FeedFacts(ctx context.Context, filter *social.FeedFilter, posts []*Post) ([]social.FeedFacts, error) {
	deletedTopics, err := g.deletedTopics(ctx, filter, posts)
	if err != nil {
		return nil, err
	}
	parentAuthors, err := g.silencedParentAuthors(ctx, filter, posts)
	facts := make([]social.FeedFacts, len(posts))
	for i, post := range posts {
		if post == nil {
			continue
		}
		facts[i] = social.FeedFacts{
			Post: post.Row(), SubjectExists: post.root != nil,
			ParentAuthor: parentAuthors[post.ReplyToID], DeletedTopics: deletedTopics,
		}
		if post.rootAuthorExists {
			facts[i].SubjectAuthor = post.SubjectAuthorID
		}
	}
	return facts, err
}

// KeepInFeed puts nil in the place of each post or repost that the feed rule leaves out. It returns the facts that decided.
func (g *Gate) KeepInFeed(ctx context.Context, feed social.Feed, filter *social.FeedFilter, posts []*Post) ([]social.FeedFacts, error) {
	facts, err := g.FeedFacts(ctx, filter, posts)
	if err != nil {
		return nil, err
	}
	for i, post := range posts {
		switch {
		case post == nil:
		case post.repost == nil && filter.Admits(feed, facts[i]):
		case post.repost != nil && filter.AdmitsRepost(feed, post.repost.Row(), facts[i]):
		default:
			posts[i] = nil
		}
	}
	return facts, nil
}

// KeepOffered puts nil in the place of each post that a ranked list must not offer: one by a suspended
// user, even to a service, and one that the viewer silences. It returns the facts that decided.
func (g *Gate) KeepOffered(ctx context.Context, filter *social.FeedFilter, posts []*Post) ([]social.FeedFacts, error) {
	facts, err := g.FeedFacts(ctx, filter, posts)
	if err != nil {
		return nil, err
	}
	for i, post := range posts {
		if post != nil && (!filter.VisibleAndNotMuted(post.author.Row()) || filter.SilencesPost(facts[i])) {
			posts[i] = nil
		}
	}
	return facts, nil
}

// deletedTopics returns those of the posts' topics that the filter still follows, but that are gone.
func (g *Gate) deletedTopics(ctx context.Context, filter *social.FeedFilter, posts []*Post) (deleted []social.ID, err error) {
	var followed []social.ID
	for _, post := range posts {
		if post == nil {
			continue
		}
		for _, topic := range post.TopicIDs {
			if filter.Follows(topic) {
				followed = append(followed, topic)
			}
		}
	}
	topics, err := g.store.Topics(ctx, followed)
	for i, topic := range topics {
		if topic == nil {
			deleted = append(deleted, followed[i])
		}
	}
	return deleted, err
}

// silencedParentAuthors returns the author of each comment that one of the posts answers, if the filter
// silences them and they still exist.
func (g *Gate) silencedParentAuthors(ctx context.Context, filter *social.FeedFilter, posts []*Post) (map[social.ID]social.ID, error) {
	var parentIDs []social.ID
	for _, post := range posts {
		if post != nil && post.ReplyToID != 0 && len(filter.Silenced) > 0 {
			parentIDs = append(parentIDs, post.ReplyToID)
		}
	}
	parents, err := g.store.Posts(ctx, parentIDs)
	parents = slices.DeleteFunc(parents, func(parent *social.Post) bool { return parent == nil || !filter.Silences(parent.AuthorID) })
	if err != nil || len(parents) == 0 {
		return nil, err
	}
	users, err := g.store.Users(ctx, collect.Map(parents, func(parent *social.Post) social.ID { return parent.AuthorID }))
	authors := map[social.ID]social.ID{}
	for i, user := range users {
		if user != nil {
			authors[parents[i].ID] = user.ID
		}
	}
	return authors, err
}
