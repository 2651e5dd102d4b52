package feed

import (
	"cmp"
	"context"
	"math"
	"slices"
	"time"

	"github.com/feedline/feedline/internal/base/memory"
	"github.com/feedline/feedline/internal/social"
	"github.com/feedline/feedline/internal/view/gate"
)

// tailSpare is how many more entries a tail has than a ranked feed needs, since some may turn out to be invisible.
const tailSpare = 50

// tail is the older part of a reader's ranked feed: the newest entries before some time, with their ranks.
// The process caches it, so that a ranked page need not load hundreds of posts. A cached tail is never changed.
//
// Like an inbox, it may hold entries that the feed no longer has. It can lack an entry in two cases. One is a
// new inbox version or generation, which discards the tail along with the reader's filter. The other is a
// backdated post from a followed source, after which the tail is read again.
type tail struct {
	entries   []tailEntry
	top       social.Position // all entries are older
	last      social.Position // of the oldest entry, or Bottom if the feed ends here
	madeAt    time.Time
	expiresAt social.Millis // when the first of its ranked posts does
	lateSeen  int64         // Store.LatePosts().Now() from before the entries were read
	rowsSeen  int64         // Store.RowChanges().Now() from before the entries were ranked
}

// tailEntry is a post's rank, which is minus infinity if the feed leaves the post out. It stays valid until
// the reader's filter, the post's row or one of the watched rows changes.
type tailEntry struct {
	social.PostRank
	watched memory.Watch
}

const (
	tailEntryBytes = 24
	// neverRanked, as a value of rowsSeen, forces every entry to be ranked again.
	neverRanked = -1
)

// appendRanks adds the ranks of the entries that are still in the feed, until there are social.MaxRanked.
func (t *tail) appendRanks(ranks []social.PostRank) []social.PostRank {
	for _, entry := range t.entries {
		if len(ranks) < social.MaxRanked && !math.IsInf(entry.Rank, -1) {
			ranks = append(ranks, entry.PostRank)
		}
	}
	return ranks
}

// currentTail returns a reader's tail with current ranks. It reads the tail from SQL unless the cached one is still valid.
func (s *Service) currentTail(ctx context.Context, g *gate.Gate, inbox social.ListVersion, filter *social.FeedFilter) (t *tail, err error) {
	kept, _ := s.filters.Get(inbox.Owner)
	if t = kept.tail; t == nil || kept.FeedFilter != filter || s.store.LatePosts().AnyChanged(t.lateSeen, filter.Followed) {
		if t, err = s.readTail(ctx, inbox.Owner); err != nil {
			return nil, err
		}
	}
	if t, err = s.rerank(ctx, g, filter, t); err == nil && t != kept.tail {
		s.keepFilter(cachedFilter{FeedFilter: filter, generation: inbox.Generation, tail: t})
	}
	return t, err
}

func (s *Service) readTail(ctx context.Context, reader social.ID) (*tail, error) {
	t := &tail{last: social.Bottom(), madeAt: time.Now(), lateSeen: s.store.LatePosts().Now(), rowsSeen: neverRanked}
	before, err := s.store.SettledBefore(ctx)
	if err != nil {
		return nil, err
	}
	t.top = social.Position{Time: before}
	span := social.Span{Newer: t.top, Older: social.Bottom(), Limit: social.MaxRanked + tailSpare}
	stretch, err := s.store.InboxPart(ctx, social.DefaultFeed(reader), span)
	if err != nil {
		return nil, err
	}
	if !stretch.End {
		t.last = stretch.Entries[len(stretch.Entries)-1].Position
	}
	t.entries = make([]tailEntry, len(stretch.Entries))
	for i, entry := range stretch.Entries {
		t.entries[i].ID = entry.ID
	}
	return t, nil
}

// rerank returns a tail as it is if none of its rows has changed, and otherwise a copy with those entries ranked again.
func (s *Service) rerank(ctx context.Context, g *gate.Gate, filter *social.FeedFilter, t *tail) (*tail, error) {
	changes := s.store.RowChanges()
	now := changes.Now()
	var stale []int
	var ids []social.ID
	expired := t.expiresAt <= social.Now()
	for i, entry := range t.entries {
		if expired || changes.Changed(t.rowsSeen, entry.ID, entry.watched) {
			stale, ids = append(stale, i), append(ids, entry.ID)
		}
	}
	if len(stale) == 0 {
		return t, nil
	}
	ranked, expiresAt, err := s.tailEntries(ctx, g, filter, ids)
	if err != nil {
		return nil, err
	}
	next := *t
	next.entries, next.rowsSeen = slices.Clone(t.entries), now
	if next.expiresAt = expiresAt; !expired {
		next.expiresAt = min(expiresAt, t.expiresAt)
	}
	for i, entry := range ranked {
		next.entries[stale[i]] = entry
	}
	return &next, nil
}

// tailEntries loads and ranks posts, and marks those that the reader cannot see or that their feed leaves out.
// It also returns when the first of them, or of their subjects, expires.
func (s *Service) tailEntries(
	ctx context.Context, g *gate.Gate, filter *social.FeedFilter, ids []social.ID,
) (_ []tailEntry, expiresAt social.Millis, _ error) {
	rows, err := s.store.Posts(ctx, ids)
	if err != nil {
		return nil, 0, err
	}
	posts, err := g.AdmitPosts(ctx, rows...)
	if err != nil {
		return nil, 0, err
	}
	facts, err := g.KeepInFeed(ctx, social.DefaultFeed(filter.Reader), filter, posts)
	if err != nil {
		return nil, 0, err
	}
	entries, expiresAt := make([]tailEntry, len(ids)), social.MaxMillis
	for i, row := range rows {
		entries[i].PostRank = social.PostRank{ID: ids[i], Rank: math.Inf(-1)}
		if posts[i] != nil {
			entries[i].PostRank = row.Rank(s.opts.RankHalfLife)
			expiresAt = min(expiresAt, *cmp.Or(posts[i].RootExpiresAt(), &expiresAt))
		}
		if row != nil {
			entries[i].watched = watchedFor(row, posts[i], facts[i], filter)
		}
	}
	return entries, expiresAt, nil
}

// watchedFor returns the rows, other than its own, that decide whether a post is in the reader's feed.
func watchedFor(post *social.Post, shown *gate.Post, facts social.FeedFacts, filter *social.FeedFilter) memory.Watch {
	ids := []social.ID{post.AuthorID, post.SubjectID, post.SubjectAuthorID}
	if shown != nil { // Deleting a group never brings a post into sight.
		ids = append(ids, shown.RootGroup())
	}
	if facts.ParentAuthor != 0 {
		ids = append(ids, post.ReplyToID, facts.ParentAuthor)
	}
	for _, topic := range post.TopicIDs {
		if filter.Follows(topic) {
			ids = append(ids, topic)
		}
	}
	return memory.NewWatch(ids...)
}
