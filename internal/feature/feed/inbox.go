package feed

import (
	"context"
	"sync"
	"time"

	"github.com/feedline/feedline/internal/social"
	"github.com/feedline/feedline/internal/storage/postgres"
	"github.com/feedline/feedline/internal/view/gate"
)

// inboxHealth says what an inbox needs.
type inboxHealth int

const (
	healthy      inboxHealth = iota
	missing                  // Redis has no window at its version
	needsRenewal             // the reader has come back, their time is running out, or they have too many outboxes to merge
)

func (s *Service) inboxHealth(state postgres.FeedState) inboxHealth {
	if state.ActiveFor < s.opts.ActiveFor || len(state.Pulled) > postgres.MaxPulled {
		return needsRenewal
	}
	return healthy
}

// renewInbox has an inbox that is not healthy built in the background.
func (s *Service) renewInbox(state postgres.FeedState, health inboxHealth) {
	switch health {
	case healthy:
	case missing:
		s.windows.ScheduleRebuild(state.Inbox.List, func(ctx context.Context) error { return s.buildInbox(ctx, state.Inbox, state.ActiveFor) })
	case needsRenewal:
		s.activate(state.Inbox)
	}
}

// activate gives a reader a new inbox. It grants a quarter more time than is due, so that renewals are rare.
func (s *Service) activate(inbox social.ListVersion) {
	lifetime, seen := s.opts.ActiveFor+s.opts.ActiveFor/4, inbox.Version
	newVersion := sync.OnceValues(func() (int64, error) { return s.store.Activate(context.Background(), inbox.Owner, seen, lifetime) })
	build := func(ctx context.Context) (err error) {
		renewed := inbox
		if renewed.Version, err = newVersion(); err != nil || renewed.Version == 0 {
			return err
		}
		return s.buildInbox(ctx, renewed, lifetime)
	}
	if s.windows.ScheduleRebuild(inbox.List, build) {
		// Only a few builds run at a time. By asking now, all the readers who wait for one share a statement.
		go func() { _, _ = newVersion() }()
	}
}

// buildInbox loads the filter too, so that the next read needs no more SQL than any other.
func (s *Service) buildInbox(ctx context.Context, inbox social.ListVersion, lifetime time.Duration) error {
	if filter, err := s.filter(ctx, inbox); err != nil || filter.Version != inbox.Version {
		return err
	}
	return s.windows.Build(ctx, inbox, lifetime, func(span social.Span) (social.Stretch, error) {
		return s.store.Inbox(ctx, inbox.Owner, span)
	})
}

// Cached returns the newest stretch of a feed as Redis alone would give it, and which of its entries
// a read would keep. It is for checking an inbox, and renews nothing.
func (s *Service) Cached(ctx context.Context, state postgres.FeedState) (stretch social.Stretch, kept []social.Entry, err error) {
	if s.inboxHealth(state) != healthy || len(state.Undelivered) > postgres.MaxUndelivered {
		return stretch, nil, nil
	}
	filter, err := s.filter(ctx, state.Inbox)
	if err != nil || filter.Version != state.Inbox.Version {
		return stretch, nil, err
	}
	feed := social.WholeFeed(filter.Reader)
	g, span := gate.New(s.store, social.Policy{}, social.Caller{UserID: feed.Reader}), social.Newest(s.windows.Size()+1)
	cached, _ := s.cachedEntries(ctx, feed, state, filter, span)
	if stretch, err = s.withShownReposts(ctx, g, feed, cached, span); err != nil {
		return stretch, nil, err
	}
	posts, err := s.admitted(ctx, g, feed, filter, stretch.Entries)
	for i, post := range posts {
		if post != nil {
			kept = append(kept, stretch.Entries[i])
		}
	}
	return stretch, kept, err
}
