package feed

import (
	"context"
	"math"
	"slices"
	"time"

	"github.com/feedline/feedline/internal/base/memory"
	"github.com/feedline/feedline/internal/social"
	"github.com/feedline/feedline/internal/view/gate"
)

// tailSpare is how many of a tail's entries may turn out to be invisible before a read goes on in SQL.
const tailSpare = 50

// tail is the newest of a feed's entries before some time, with their ranks. It is kept in the process, so
// that a ranked page need not load hundreds of posts, and is never changed once it is kept.
//
// Like an inbox, it may hold too much. It holds too little only after a new inbox version or generation,
// which discards it with its filter, or after a late post from a followed source.
type tail struct {
	entries  []tailEntry
	top      social.Position // all entries are older
	last     social.Position // of the oldest entry, or Bottom if the feed ends here
	madeAt   time.Time
	lateSeen int64 // the moment of Store.LatePosts before it was read
	rowsSeen int64 // the moment of Store.RowChanges before its entries were ranked
}

// tailEntry is a post's rank, which is minus infinity if the feed leaves the post out. Beside the reader's
// filter, only the post's own row and the watched ones decide that.
type tailEntry struct {
	social.PostRank
	watched memory.Watch
}

const (
	tailEntryBytes = 24
	// unranked is a moment since which everything has changed.
	unranked = -1
)

// appendRanks adds those of the posts that are in the feed, until there are social.MaxRanked.
func (t *tail) appendRanks(ranks []social.PostRank) []social.PostRank {
	for _, entry := range t.entries {
		if len(ranks) < social.MaxRanked && !math.IsInf(entry.Rank, -1) {
			ranks = append(ranks, entry.PostRank)
		}
	}
	return ranks
}

// currentTail returns a reader's tail, up to date. It reads it from SQL unless the one that is kept still holds.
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
	t := &tail{last: social.Bottom(), madeAt: time.Now(), lateSeen: s.store.LatePosts().Now(), rowsSeen: unranked}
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
	for i, entry := range t.entries {
		if changes.Changed(t.rowsSeen, entry.ID, entry.watched) {
			stale, ids = append(stale, i), append(ids, entry.ID)
		}
	}
	if len(stale) == 0 {
		return t, nil
	}
	ranked, err := s.tailEntries(ctx, g, filter, ids)
	if err != nil {
		return nil, err
	}
	next := *t
	next.entries, next.rowsSeen = slices.Clone(t.entries), now
	for i, entry := range ranked {
		next.entries[stale[i]] = entry
	}
	return &next, nil
}

// tailEntries loads posts, and applies the two rules to them.
func (s *Service) tailEntries(ctx context.Context, g *gate.Gate, filter *social.FeedFilter, ids []social.ID) ([]tailEntry, error) {
	rows, err := s.store.Posts(ctx, ids)
	if err != nil {
		return nil, err
	}
	posts, err := g.AdmitPosts(ctx, rows...)
	if err != nil {
		return nil, err
	}
	facts, err := g.KeepInFeed(ctx, social.DefaultFeed(filter.Reader), filter, posts)
	if err != nil {
		return nil, err
	}
	entries := make([]tailEntry, len(ids))
	for i, row := range rows {
		entries[i].PostRank = social.PostRank{ID: ids[i], Rank: math.Inf(-1)}
		if posts[i] != nil {
			entries[i].PostRank = row.Rank(s.opts.RankHalfLife)
		}
		if row != nil {
			entries[i].watched = watchedFor(row, facts[i], filter)
		}
	}
	return entries, nil
}

// watchedFor returns the other rows that the two rules read for a post.
func watchedFor(post *social.Post, facts social.FeedFacts, filter *social.FeedFilter) memory.Watch {
	ids := []social.ID{post.AuthorID, post.SubjectID, post.SubjectAuthorID}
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
