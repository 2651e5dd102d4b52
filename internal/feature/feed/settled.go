package feed

import (
	"context"
	"time"

	"github.com/feedline/feedline/internal/social"
)

// minSettledAge keeps a busy feed from having its settled entries read again and again.
const minSettledAge = time.Minute

// settled describes a read of the newest entries of a feed before some time, which the process may cache.
//
// Like an inbox, such a list may hold entries that the feed no longer has. It can lack an entry in two cases. One is a
// new inbox version or generation, which discards it along with the reader's filter. The other is a
// backdated post from a followed source, after which it is read again.
type settled struct {
	top      social.Position // all entries are older
	madeAt   time.Time
	lateSeen int64 // Store.LatePosts().Now() from before the entries were read
}

// readSettled returns up to limit of the newest entries of a reader's feed that are older than Store.SettledBefore.
// It leaves out reposts and the reader's own posts.
func (s *Service) readSettled(ctx context.Context, reader social.ID, limit int) (read settled, _ social.Stretch, err error) {
	read = settled{madeAt: time.Now(), lateSeen: s.store.LatePosts().Now()}
	if read.top.Time, err = s.store.SettledBefore(ctx); err != nil {
		return read, social.Stretch{}, err
	}
	stretch, err := s.store.InboxPart(ctx, social.DefaultFeed(reader), social.Span{Newer: read.top, Older: social.Bottom(), Limit: limit})
	return read, stretch, err
}

// cachedWith returns a filter with those of the settled lists that were cached with it and still lack nothing.
func (s *Service) cachedWith(filter *social.FeedFilter, generation string) cachedFilter {
	kept, _ := s.filters.Get(filter.Reader)
	if kept.FeedFilter != filter {
		return cachedFilter{FeedFilter: filter, generation: generation}
	}
	if kept.tail != nil && s.store.LatePosts().AnyChanged(kept.tail.lateSeen, filter.Followed) {
		kept.tail = nil
	}
	if kept.overflow != nil && s.store.LatePosts().AnyChanged(kept.overflow.lateSeen, filter.Followed) {
		kept.overflow = nil
	}
	return kept
}
