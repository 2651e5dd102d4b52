package gate

import (
	"context"

	"github.com/feedline/feedline/internal/social"
)

type repostRow = social.Repost

// Repost is a repost whose user and post the viewer can see.
type Repost struct {
	*repostRow
	by *User
}

// By returns the user who reposted.
func (r *Repost) By() *User { return r.by }

// Row returns the repost as it is stored.
func (r *Repost) Row() *social.Repost { return r.repostRow }

// Repost returns the repost as which the post stands in its list, or nil.
func (p *Post) Repost() *Repost { return p.repost }

// News returns the entry as which the post stands in a feed, with its arrival number.
func (p *Post) News() social.News {
	if p.repost != nil {
		return social.News{Entry: p.repost.Entry(), Arrival: p.repost.Arrival}
	}
	return social.News{Entry: p.Entry(), Arrival: p.Arrival}
}

// Entries loads the posts of a list's entries, which are posts and reposts. The zero Ref names nothing.
func (g *Gate) Entries(ctx context.Context, refs []social.Ref) ([]*Post, error) {
	return g.EntriesThatPass(ctx, refs, nil)
}

// EntriesThatPass is Entries, with nil also for each entry that does not pass a filter.
func (g *Gate) EntriesThatPass(ctx context.Context, refs []social.Ref, filter *social.PostFilter) ([]*Post, error) {
	return g.entries(ctx, refs, filter, g.store.Posts)
}

func (g *Gate) entries(
	ctx context.Context, refs []social.Ref, filter *social.PostFilter, load func(context.Context, []social.ID) ([]*social.Post, error),
) ([]*Post, error) {
	reposts, err := g.reposts(ctx, refs)
	if err != nil {
		return nil, err
	}
	ids := make([]social.ID, len(refs))
	for i, ref := range refs {
		if ref.Kind.IsPost() {
			ids[i] = ref.ID
		} else if repost := reposts[ref.ID]; repost != nil {
			ids[i] = repost.PostID
		}
	}
	rows, err := load(ctx, ids)
	if err != nil {
		return nil, err
	}
	for i, row := range rows {
		var repost *social.Repost
		if found := reposts[refs[i].ID]; found != nil {
			repost = found.Row()
		}
		if row != nil && !filter.Passes(row, repost) {
			rows[i] = nil
		}
	}
	posts, err := g.AdmitPosts(ctx, rows...)
	for i, post := range posts {
		switch {
		case post == nil:
		case refs[i].Kind == social.KindRepost:
			post.repost = reposts[refs[i].ID]
		case refs[i].Kind != post.Kind:
			posts[i] = nil
		}
	}
	return posts, err
}

// reposts returns those among refs whose user the viewer can see.
func (g *Gate) reposts(ctx context.Context, refs []social.Ref) (map[social.ID]*Repost, error) {
	var ids []social.ID
	for _, ref := range refs {
		if ref.Kind == social.KindRepost {
			ids = append(ids, ref.ID)
		}
	}
	if len(ids) == 0 {
		return nil, nil
	}
	rows, err := g.store.Reposts(ctx, ids)
	if err != nil {
		return nil, err
	}
	userIDs := make([]social.ID, len(rows))
	for i, row := range rows {
		if row != nil {
			userIDs[i] = row.UserID
		}
	}
	users, err := g.store.Users(ctx, userIDs)
	reposts := map[social.ID]*Repost{}
	for i, user := range g.AdmitUsers(users...) {
		if user != nil {
			reposts[ids[i]] = &Repost{repostRow: rows[i], by: user}
		}
	}
	return reposts, err
}
