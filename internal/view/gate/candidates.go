package gate

import (
	"cmp"
	"context"

	"github.com/feedline/feedline/internal/base/collect"
	"github.com/feedline/feedline/internal/base/memory"
	"github.com/feedline/feedline/internal/social"
)

// Outlines is Posts for a caller that ranks them, and must not show them. A long post may lack its content.
func (g *Gate) Outlines(ctx context.Context, ids []social.ID) ([]*Post, error) {
	rows, err := g.store.PostOutlines(ctx, ids)
	if err != nil {
		return nil, err
	}
	return g.AdmitPosts(ctx, rows...)
}

// Candidates is a list of posts to rank, as one viewer is shown them. The process caches such lists, so that
// a ranked page need not load hundreds of posts. They hold the inputs of a rank and no rank, so every formula
// shares them. A list is never changed, so it goes out of date. Pass it to Gate.Renew, and read the result.
type Candidates struct {
	entries   packedEntries
	hasNew    bool          // some entries are yet to be loaded
	expiresAt social.Millis // when the first of its shown posts expires
	rowsSeen  int64         // the moment of Store.RowChanges just before the entries were loaded
}

// candidateEntry stays valid until the viewer's filter changes, or the row of the post, of its author or of one that is watched.
type candidateEntry struct {
	social.Candidate
	watched memory.Watch
	isShown bool
	isNew   bool // it is yet to be loaded
}

// NewCandidates returns a list whose entries are all yet to be loaded.
func NewCandidates(ids []social.ID) *Candidates { return (&Candidates{}).With(ids) }

// With returns a list of other posts, which keeps the entries of those that this list has too. It returns
// the list itself if the ids are the same.
func (c *Candidates) With(ids []social.ID) *Candidates {
	if c.entries.ids.Equal(ids) {
		return c
	}
	known := collect.ByKey(c.entries.unpack(), func(entry candidateEntry) social.ID { return entry.ID })
	entries, hasNew := make([]candidateEntry, len(ids)), false
	for i, id := range ids {
		entry, found := known[id]
		if !found {
			entry.ID, entry.isNew = id, true
		}
		entries[i], hasNew = entry, hasNew || entry.isNew
	}
	return &Candidates{entries: pack(entries), hasNew: hasNew, expiresAt: c.expiresAt, rowsSeen: c.rowsSeen}
}

// Bytes returns how much memory the list takes. It grows as the entries are loaded.
func (c *Candidates) Bytes() int { return c.entries.bytes() }

// Len returns how many posts the list has, shown or not.
func (c *Candidates) Len() int { return c.entries.ids.Len() }

// At returns the post at an index, and reports whether the viewer is shown it. If not, only its id is of use.
func (c *Candidates) At(i int) (post social.Candidate, shown bool) {
	c.entries.read(i, &post)
	return post, c.entries.has(i, shownFlag)
}

// AppendShown appends the posts that the viewer is shown, in order, but no more than limit of them.
func (c *Candidates) AppendShown(posts []social.Candidate, limit int) []social.Candidate {
	for i := 0; i < c.Len() && limit > 0; i++ {
		if c.entries.has(i, shownFlag) {
			posts, limit = append(posts, social.Candidate{}), limit-1
			c.entries.read(i, &posts[len(posts)-1])
		}
	}
	return posts
}

// Keep decides which posts a list shows. It replaces each of the others by nil. If it applies the feed rule, it
// also returns the facts that the rule looked at, so that the list can watch the rows that they came from.
type Keep func([]*Post) ([]social.FeedFacts, error)

// Renew brings a list up to date, and loads only the entries that are new or have changed. If there are none, it returns
// the list itself. The other entries are taken on trust, so always renew a list with the same viewer, feed filter and Keep.
func (g *Gate) Renew(ctx context.Context, c *Candidates, keep Keep) (*Candidates, error) {
	changes := g.store.RowChanges()
	allStale := !g.store.HearsChanges() || c.expiresAt <= social.Now()
	now := changes.Now()
	if !allStale && !c.hasNew && now == c.rowsSeen {
		return c, nil
	}
	var stale []social.ID
	for i := range c.Len() {
		id, author := c.entries.ids.At(i), c.entries.authors.At(i)
		if allStale || c.entries.has(i, newFlag) || changes.Changed(c.rowsSeen, id, c.entries.watched.At(i)) || changes.Changed(c.rowsSeen, author, 0) {
			stale = append(stale, id)
		}
	}
	if len(stale) == 0 {
		return c, nil
	}
	loaded, expiresAt, err := g.candidateEntries(ctx, stale, keep)
	if err != nil {
		return nil, err
	}
	if !allStale {
		expiresAt = min(expiresAt, c.expiresAt)
	}
	entries := c.entries.unpack()
	for i := range entries {
		if len(loaded) > 0 && loaded[0].ID == entries[i].ID {
			entries[i], loaded = loaded[0], loaded[1:]
		}
	}
	return &Candidates{entries: pack(entries), expiresAt: expiresAt, rowsSeen: now}, nil
}

// candidateEntries loads posts. It also returns when the first of those that are shown, or of their subjects, expires.
func (g *Gate) candidateEntries(ctx context.Context, ids []social.ID, keep Keep) (_ []candidateEntry, expiresAt social.Millis, _ error) {
	rows, err := g.store.PostOutlines(ctx, ids)
	if err != nil {
		return nil, 0, err
	}
	posts, err := g.AdmitPosts(ctx, rows...)
	if err != nil {
		return nil, 0, err
	}
	facts, err := keep(posts)
	if err != nil {
		return nil, 0, err
	}
	entries, expiresAt := make([]candidateEntry, len(ids)), social.MaxMillis
	for i, row := range rows {
		if entries[i].ID = ids[i]; row == nil {
			continue
		}
		if posts[i] != nil {
			expiresAt = min(expiresAt, *cmp.Or(posts[i].rootExpiresAt(), &expiresAt))
		}
		var parentAuthor social.ID
		if facts != nil {
			parentAuthor = facts[i].ParentAuthor
		}
		entries[i] = candidateEntry{Candidate: row.Candidate(), watched: g.watchedFor(row, posts[i], parentAuthor), isShown: posts[i] != nil}
	}
	return entries, expiresAt, nil
}

// watchedFor returns the rows, other than its own and its author's, that decide whether the viewer is shown a post.
func (g *Gate) watchedFor(post *social.Post, shown *Post, silencedParentAuthor social.ID) memory.Watch {
	ids := []social.ID{post.SubjectID, post.SubjectAuthorID}
	if shown != nil { // Deleting a group never brings a post into sight.
		ids = append(ids, shown.RootGroup())
	}
	if silencedParentAuthor != 0 {
		ids = append(ids, post.ReplyToID, silencedParentAuthor)
	}
	for _, topic := range post.TopicIDs {
		if g.filter != nil && g.filter.Follows(topic) {
			ids = append(ids, topic)
		}
	}
	return memory.NewWatch(ids...)
}

// FirstNeverOffered returns the first of some authors none of whose posts can be offered to the viewer, or zero.
// It does not look at posts in private groups, which a member sees without following their author.
func (g *Gate) FirstNeverOffered(ctx context.Context, filter *social.FeedFilter, authors []social.ID) (social.ID, error) {
	objects, err := g.Load(ctx, social.Refs(social.KindUser, authors)...)
	if err != nil {
		return 0, err
	}
	for i, object := range objects {
		user, visible := object.(*User)
		if !visible || !filter.VisibleAndNotMuted(user.Row()) {
			return authors[i], nil
		}
		if len(filter.AdminOf) > 0 { // An admin sees all that is in their group.
			continue
		}
		if closed, err := g.ClosedLists(ctx, social.Outbox, []*User{user}); closed[user.ID] || err != nil {
			return authors[i], err
		}
	}
	return 0, nil
}
