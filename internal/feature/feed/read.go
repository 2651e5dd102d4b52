package feed

import (
	"context"
	"slices"
	"sync"

	"github.com/feedline/feedline/internal/social"
	"github.com/feedline/feedline/internal/storage/postgres"
	"github.com/feedline/feedline/internal/storage/window"
	"github.com/feedline/feedline/internal/view/gate"
)

// maxCatchUp is how far behind a reader may be for Redis to give them the entries just newer.
const maxCatchUp = 500

type collector = social.Collector[*gate.Post]

// snapshot is what a read learns from PostgreSQL first. It is read once, and strictly before Redis.
type snapshot struct {
	postgres.FeedState
	redisUp bool // whether Redis was in use before that
}

func (s *Service) snapshot(ctx context.Context, reader social.ID) (snapshot, error) {
	up := s.windows.Up()
	state, err := s.store.FeedState(ctx, reader)
	return snapshot{FeedState: state, redisUp: up}, err
}

// dropLaterNews puts nil in the place of each entry that arrived after the snapshot. Such an entry is left
// to the next catch-up, which would otherwise repeat it.
func dropLaterNews(posts []*gate.Post, state postgres.FeedState) []*gate.Post {
	for i, post := range posts {
		if post != nil && post.News().Arrival > state.NewestArrival {
			posts[i] = nil
		}
	}
	return posts
}

// collect returns the first posts of a span of a feed: from Redis as far as that can vouch for them,
// and from there on from SQL. It also returns the gate for the rest of the reply.
func (s *Service) collect(
	ctx context.Context, g *gate.Gate, feed social.Feed, state snapshot, span social.Span,
) ([]social.Item[*gate.Post], *gate.Gate, error) {
	ctx, traced := startSpan(ctx, reasonRedisDown)
	defer traced.End(nil)
	page := social.NewCollector[*gate.Post](feed.Filter.Narrow(span))
	rough := s.roughFeed(ctx, g.Viewer(), feed, state, page)
	filter, err := s.filter(ctx, state.Inbox)
	if err != nil {
		return nil, nil, err
	}
	g = g.WithFeedFilter(filter)
	if page.Done() {
		noteEmptyRange(traced)
	} else if state.redisUp {
		health, err := s.fromRedis(ctx, g, feed, state.FeedState, filter, page)
		if err != nil {
			return nil, nil, err
		}
		noteRedisPart(traced, page)
		if !g.Viewer().StandIn {
			defer s.renewInbox(state.FeedState, health) // After the page, so that the two do not compete for the database.
		}
	}
	if !page.Done() {
		s.windows.CountFallback(social.Inbox)
		err = s.fromSQL(ctx, g, feed, state.FeedState, filter, page, rough)
	}
	return page.Items, g, err
}

type stretchReader func() (social.Stretch, error)

// roughFeed returns a function that reads the rough feed for a new page, or nil if the page has no use for that.
// If Redis is sure to give nothing and the reader's filter has yet to be loaded, the read starts at once, so that the two run together.
func (s *Service) roughFeed(ctx context.Context, viewer social.Caller, feed social.Feed, state snapshot, page *collector) stretchReader {
	if feed.Filter != nil || page.Done() {
		return nil
	}
	span := page.Rest()
	read := sync.OnceValues(func() (social.Stretch, error) { return s.store.RoughFeed(ctx, viewer, feed, span) })
	if (!state.redisUp || s.inboxHealth(state.FeedState) != healthy) && s.keptFilter(state.Inbox) == nil {
		go func() { _, _ = read() }()
	}
	return read
}

// fromSQL adds the rest of a page. If Redis has given nothing, it first tries the rough feed, which nearly always fills the page.
// It then goes on with the exact one, so that at most one page of left-out posts is loaded.
func (s *Service) fromSQL(
	ctx context.Context, g *gate.Gate, feed social.Feed, state postgres.FeedState, filter *social.FeedFilter, page *collector, rough stretchReader,
) error {
	if rough != nil && !page.HasBegun() {
		stretch, err := rough()
		if err != nil {
			return err
		}
		if err := s.addAdmitted(ctx, g, feed, state, filter, page, stretch); err != nil {
			return err
		}
	}
	for !page.Done() {
		stretch, err := s.store.Feed(ctx, g.Viewer(), feed, page.Rest())
		if err != nil {
			return err
		}
		posts, err := g.EntriesThatPass(ctx, social.EntryRefs(stretch.Entries), feed.Filter)
		if err != nil {
			return err
		}
		page.Add(stretch, dropLaterNews(posts, state))
	}
	return nil
}

// fromRedis adds to page as much as Redis can vouch for, which may be nothing. It returns what the inbox needs.
func (s *Service) fromRedis(
	ctx context.Context, g *gate.Gate, feed social.Feed, state postgres.FeedState, filter *social.FeedFilter, page *collector,
) (inboxHealth, error) {
	health := s.inboxHealth(state)
	overtaken := filter.Version != state.Inbox.Version // by a write since the state was read
	if health != healthy || overtaken || len(state.Undelivered) > postgres.MaxUndelivered {
		noteReason(ctx, whyNotInbox(state, health, overtaken))
		return health, nil
	}
	noteReason(ctx, reasonPastWindow)
	for range window.MaxRounds {
		// Most inboxes hold a few entries that the feed leaves out, and spare ids cost less than a round trip.
		span := page.Rest()
		needed := span.Limit
		span.Limit += needed / 3
		if feed.IncludeReposts { // The markers of posts that were reposted before may stand for nothing on this page.
			span.Limit += needed
		}
		if feed.Filter != nil { // It may leave out most of the entries.
			span.Limit = max(span.Limit, s.windows.Size()+1)
		}
		var cached cachedStretch
		cached, health = s.cachedEntries(ctx, feed, state, filter, span)
		stretch, err := s.withShownReposts(ctx, g, feed, cached, span)
		if err != nil {
			return health, err
		}
		if err := s.addAdmitted(ctx, g, feed, state, filter, page, splitAfter(stretch, feed, needed)...); err != nil || page.Done() {
			return health, err
		}
		if len(cached.Entries) < span.Limit {
			break
		}
	}
	return health, s.fromOverflow(ctx, g, feed, state, filter, page)
}

// addAdmitted loads one part of a stretch after another, and adds what the feed rule admits to page, until that is done.
func (s *Service) addAdmitted(
	ctx context.Context, g *gate.Gate, feed social.Feed, state postgres.FeedState, filter *social.FeedFilter, page *collector, parts ...social.Stretch,
) error {
	for _, part := range parts {
		posts, err := s.admitted(ctx, g, feed, filter, part.Entries)
		if err != nil {
			return err
		}
		if page.Add(part, dropLaterNews(posts, state)); page.Done() {
			break
		}
	}
	return nil
}

// splitAfter parts a stretch after so many entries of a feed's kinds, so that the spare ones need not be loaded.
func splitAfter(stretch social.Stretch, feed social.Feed, needed int) []social.Stretch {
	for i, entry := range stretch.Entries {
		if needed == 0 {
			return []social.Stretch{{Entries: stretch.Entries[:i]}, {Entries: stretch.Entries[i:], End: stretch.End}}
		}
		if mayHold(feed, entry.Kind) {
			needed--
		}
	}
	return []social.Stretch{stretch}
}

// cachedEntries merges the inbox with all that it may lack: the outboxes of pulled sources, the reader's
// own outbox, and the posts that are still on their way.
func (s *Service) cachedEntries(
	ctx context.Context, feed social.Feed, state postgres.FeedState, filter *social.FeedFilter, span social.Span,
) (cachedStretch, inboxHealth) {
	newestFirst := span
	if span.OldestFirst {
		newestFirst = social.Span{Newer: span.Newer, Older: span.Older, Limit: maxCatchUp}
	}
	lists := append([]social.ListVersion{state.Inbox}, state.Pulled...)
	if feed.IncludeOwn {
		lists = append(lists, state.Outbox)
	}
	spans := slices.Repeat([]social.Span{newestFirst}, len(lists))
	if feed.IncludeReposts && (span.Newer != social.Top() || span.OldestFirst) { // A marker above the span may stand for a repost in it.
		spans[0] = social.Span{Newer: social.Top(), Older: span.Older, Limit: s.windows.Size()}
	}
	views, err := s.windows.ReadEach(ctx, spans, lists)
	if err != nil {
		s.opts.Fallback(ctx, "read windows", err)
		noteReason(ctx, reasonRedisDown)
		return cachedStretch{}, healthy
	}

	stretches := make([]social.Stretch, len(views), len(views)+1)
	for i, view := range views {
		if stretches[i] = view.Stretch; i > 0 && !view.Found {
			s.lists.ScheduleRebuild(lists[i].List)
			noteReason(ctx, reasonOutboxMissing)
		}
	}
	switch inbox := views[0]; {
	case !inbox.Found:
		noteReason(ctx, reasonInboxMissing)
		return cachedStretch{}, missing
	case inbox.Version != state.Inbox.Version: // A newer inbox would not go with the filter.
		noteReason(ctx, reasonFollowsChanged)
		return cachedStretch{}, healthy
	}
	onTheirWay := social.Stretch{End: true}
	for _, u := range state.Undelivered {
		if span.Holds(u.Entry.Position) && filter.Follows(u.Source) {
			onTheirWay.Entries = append(onTheirWay.Entries, u.Entry)
		}
	}
	if len(onTheirWay.Entries) > 0 {
		stretches = append(stretches, onTheirWay)
	}
	var cached cachedStretch
	if feed.IncludeReposts {
		stretches[0], cached.markers = takeMarkers(stretches[0], span)
	}
	cached.Stretch = fromStart(merge(stretches), span)
	return cached, healthy
}
