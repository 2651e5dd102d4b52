package social

import (
	"context"
	"slices"
)

// Loader turns ids that once named an object into objects, in order, with nil for each that is gone.
type Loader interface {
	Users(ctx context.Context, ids []ID) ([]*User, error)
	// Posts includes those of a deleted account that is still being cleared. LivePosts does not.
	Posts(ctx context.Context, ids []ID) ([]*Post, error)
}

// LivePosts loads posts and their authors, and gives nil where either is gone.
func LivePosts(ctx context.Context, l Loader, ids []ID) ([]*Post, error) {
	posts, err := l.Posts(ctx, ids)
	if err != nil {
		return nil, err
	}
	authorIDs := make([]ID, 0, len(posts))
	for _, p := range posts {
		if p != nil {
			authorIDs = append(authorIDs, p.AuthorID)
		}
	}
	authors, err := l.Users(ctx, authorIDs)
	if err != nil {
		return nil, err
	}
	for i, p := range posts {
		if p == nil {
			continue
		}
		if authors[0] == nil {
			posts[i] = nil
		}
		authors = authors[1:]
	}
	return posts, nil
}

// HydrateUsers hydrates a list of users.
func HydrateUsers(l Loader) Hydrate[User] {
	return func(ctx context.Context, entries []Entry) ([]*User, error) {
		return l.Users(ctx, EntryIDs(entries))
	}
}

// HydratePosts hydrates a list of posts, and leaves out other kinds without loading them.
func HydratePosts(l Loader, kinds []Kind) Hydrate[Post] {
	return func(ctx context.Context, entries []Entry) ([]*Post, error) {
		ids := make([]ID, 0, len(entries))
		for _, e := range entries {
			if slices.Contains(kinds, e.Kind) {
				ids = append(ids, e.ID)
			}
		}
		loaded, err := LivePosts(ctx, l, ids)
		if err != nil || len(loaded) == len(entries) {
			return loaded, err
		}
		posts := make([]*Post, len(entries))
		for i, e := range entries {
			if slices.Contains(kinds, e.Kind) {
				posts[i], loaded = loaded[0], loaded[1:]
			}
		}
		return posts, nil
	}
}
