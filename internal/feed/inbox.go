package feed

import (
	"context"
	"time"

	"github.com/feedline/feedline/internal/social"
)

// activate gives a new inbox to a reader who has come back, whose time is running out, or who has
// too many outboxes to merge. It grants a quarter more time than is due, so that renewals are rare.
func (s *Service) activate(old social.Stamp) {
	s.windows.Later(old.List, func(ctx context.Context) (err error) {
		inbox, lifetime := old, s.opts.ActiveFor+s.opts.ActiveFor/4
		if inbox.Version, err = s.store.Activate(ctx, old.Owner, old.Version, lifetime); err != nil || inbox.Version == 0 {
			return err
		}
		return s.buildInbox(ctx, inbox, lifetime)
	})
}

func (s *Service) rebuildInbox(inbox social.Stamp, lifetime time.Duration) {
	s.windows.Later(inbox.List, func(ctx context.Context) error { return s.buildInbox(ctx, inbox, lifetime) })
}

// buildInbox loads the circle too, so that the next read needs no more SQL than any other.
func (s *Service) buildInbox(ctx context.Context, inbox social.Stamp, lifetime time.Duration) error {
	if circle, err := s.circle(ctx, inbox); circle == nil {
		return err
	}
	return s.windows.Build(ctx, inbox, lifetime, s.store.Feed(social.WholeFeed(inbox.Owner)))
}
