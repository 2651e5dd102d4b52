package gate

import (
	"context"

	"github.com/feedline/feedline/internal/social"
)

// Load loads objects of any kinds that have existed, in one batch for each table. The zero Ref names nothing.
func (g *Gate) Load(ctx context.Context, refs ...social.Ref) ([]Object, error) {
	return g.objects(ctx, refs, rowReaders{users: g.store.Users, posts: g.store.Posts, topics: g.store.Topics, groups: g.store.Groups})
}

// Find is Load for ids from a client.
func (g *Gate) Find(ctx context.Context, refs ...social.Ref) ([]Object, error) {
	return g.objects(ctx, refs, rowReaders{users: g.store.FindUsers, posts: g.store.FindPosts, topics: g.store.FindTopics, groups: g.store.FindGroups})
}

// CheckLookup returns an error if the viewer may not name an object in this way.
func (g *Gate) CheckLookup(r social.Reference) error {
	if r.Kind == social.KindUser && r.ExternalID != "" {
		return g.policy.CheckUserLookup(g.viewer)
	}
	return nil
}

// Lookup is Find for references.
func (g *Gate) Lookup(ctx context.Context, references ...social.Reference) ([]Object, error) {
	for _, r := range references {
		if err := g.CheckLookup(r); err != nil {
			return nil, err
		}
	}
	refs, err := g.store.Resolve(ctx, references)
	if err != nil {
		return nil, err
	}
	return g.Find(ctx, refs...)
}

type rowReaders struct {
	users  func(context.Context, []social.ID) ([]*social.User, error)
	posts  func(context.Context, []social.ID) ([]*social.Post, error)
	topics func(context.Context, []social.ID) ([]*social.Topic, error)
	groups func(context.Context, []social.ID) ([]*social.Group, error)
}

// objects gives each table an empty list unless a ref names one of its rows. That saves much for a long list of users.
func (g *Gate) objects(ctx context.Context, refs []social.Ref, from rowReaders) ([]Object, error) {
	var entries []social.Ref // all the refs if one is a post or a repost, and otherwise none
	for _, ref := range refs {
		switch ref.Kind {
		case social.KindBlog, social.KindQuestion, social.KindComment, social.KindRepost:
			entries = refs
		case social.KindUser, social.KindTopic, social.KindGroup, social.KindNotification, social.KindReport, "":
		default:
			return nil, social.UnknownKind(ref.Kind)
		}
	}
	userRows, err := from.users(ctx, idsOfKind(refs, social.KindUser))
	if err != nil {
		return nil, err
	}
	posts, err := g.entries(ctx, entries, nil, from.posts)
	if err != nil {
		return nil, err
	}
	topics, err := from.topics(ctx, idsOfKind(refs, social.KindTopic))
	if err != nil {
		return nil, err
	}
	groups, err := from.groups(ctx, idsOfKind(refs, social.KindGroup))
	if err != nil {
		return nil, err
	}
	users, objects := g.AdmitUsers(userRows...), make([]Object, len(refs))
	for i, ref := range refs {
		switch {
		case ref.Kind == social.KindUser && users[i] != nil:
			objects[i] = users[i]
		case ref.Kind == social.KindTopic && topics[i] != nil:
			objects[i] = &Topic{topics[i]}
		case ref.Kind == social.KindGroup && groups[i] != nil:
			objects[i] = &Group{groups[i]}
		case entries != nil && posts[i] != nil:
			objects[i] = posts[i]
		}
	}
	return objects, nil
}

// idsOfKind returns the id of each ref of a kind in that ref's place, and zero in the other places. It returns nil if there is no such ref.
func idsOfKind(refs []social.Ref, kind social.Kind) (ids []social.ID) {
	for i, ref := range refs {
		if ref.Kind != kind {
			continue
		}
		if ids == nil {
			ids = make([]social.ID, len(refs))
		}
		ids[i] = ref.ID
	}
	return ids
}
