package gate

import (
	"cmp"
	"context"
	"slices"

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
// shares them. A list is never changed, and is read through Gate.Renew.
type Candidates struct {
	entries   packedEntries
	length    int
	expiresAt social.Millis // when the first of its shown posts does
	rowsSeen  int64         // Store.RowChanges().Now() from before the entries were loaded
}

// candidateEntry stays valid until the viewer's filter, the post's row or one of the watched rows changes.
// That of a post which is not shown has only its id.
type candidateEntry struct {
	social.Candidate
	watched memory.Watch
	isNew   bool // it is yet to be loaded
}

// NewCandidates returns a list whose entries are all yet to be loaded.
func NewCandidates(ids []social.ID) *Candidates { return (&Candidates{}).With(ids) }

// With returns a list of other posts, which keeps the entries of those that this list has too. It returns
// the list itself if the ids are the same.
func (c *Candidates) With(ids []social.ID) *Candidates {
	if c.entries.haveIDs(ids) {
		return c
	}
	known := map[social.ID]candidateEntry{}
	for entry := range c.entries.all() {
		known[entry.ID] = entry
	}
	entries := make([]candidateEntry, len(ids))
	for i, id := range ids {
		entry, found := known[id]
		if !found {
			entry.ID, entry.isNew = id, true
		}
		entries[i] = entry
	}
	return &Candidates{entries: pack(entries), length: len(ids), expiresAt: c.expiresAt, rowsSeen: c.rowsSeen}
}

// Bytes returns how much memory the list takes. It grows as the entries are loaded.
func (c *Candidates) Bytes() int { return cap(c.entries) }

// Shown removes the posts that the viewer is not shown from some that Gate.Renew has returned, in place.
func Shown(posts []social.Candidate) []social.Candidate {
	return slices.DeleteFunc(posts, func(post social.Candidate) bool { return !IsShown(post) })
}

// IsShown reports whether the viewer is shown a post that Gate.Renew has returned. Any other has only its id.
func IsShown(post social.Candidate) bool { return post.AuthorID != 0 }

// Keep puts nil in the place of each post that a list leaves out. If the feed rule decides that, it returns the facts.
type Keep func([]*Post) ([]social.FeedFacts, error)

// Renew returns the current posts of a list, in order, and the list to keep. That is the same one if none of its rows
// has changed. Each call for a list must be for the same viewer and filter, and with a keep that decides the same.
func (g *Gate) Renew(ctx context.Context, c *Candidates, keep Keep) ([]social.Candidate, *Candidates, error) {
	changes := g.store.RowChanges()
	allStale := !g.store.HearsChanges() || c.expiresAt <= social.Now()
	now := changes.Now()
	posts := make([]social.Candidate, 0, c.length)
	var stale []social.ID
	for entry := range c.entries.all() {
		posts = append(posts, entry.Candidate)
		if allStale || entry.isNew || (now != c.rowsSeen && changes.Changed(c.rowsSeen, entry.ID, entry.watched)) {
			stale = append(stale, entry.ID)
		}
	}
	if len(stale) == 0 {
		return posts, c, nil
	}
	loaded, expiresAt, err := g.candidateEntries(ctx, stale, keep)
	if err != nil {
		return nil, nil, err
	}
	if !allStale {
		expiresAt = min(expiresAt, c.expiresAt)
	}
	entries := slices.AppendSeq(make([]candidateEntry, 0, c.length), c.entries.all())
	for i := range entries {
		if len(loaded) > 0 && loaded[0].ID == entries[i].ID {
			entries[i], posts[i], loaded = loaded[0], loaded[0].Candidate, loaded[1:]
		}
	}
	return posts, &Candidates{entries: pack(entries), length: c.length, expiresAt: expiresAt, rowsSeen: now}, nil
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
		if entries[i].ID = ids[i]; posts[i] != nil {
			entries[i].Candidate = row.Candidate()
			expiresAt = min(expiresAt, *cmp.Or(posts[i].rootExpiresAt(), &expiresAt))
		}
		var parentAuthor social.ID
		if facts != nil {
			parentAuthor = facts[i].ParentAuthor
		}
		if row != nil {
			entries[i].watched = g.watchedFor(row, posts[i], parentAuthor)
		}
	}
	return entries, expiresAt, nil
}

// watchedFor returns the rows, other than its own, that decide whether the viewer is shown a post.
func (g *Gate) watchedFor(post *social.Post, shown *Post, silencedParentAuthor social.ID) memory.Watch {
	ids := []social.ID{post.AuthorID, post.SubjectID, post.SubjectAuthorID}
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
