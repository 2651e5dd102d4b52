package feed

import (
	"context"
	"time"

	"github.com/feedline/feedline/internal/social"
	"github.com/feedline/feedline/internal/storage/postgres"
)

const (
	// ChunkSize is how many followers a fan-out reads and writes at a time.
	ChunkSize = 2_000
	// A large fan-out gives way to others after this long.
	turn = time.Second
	// Counting a source's active followers may take this long before the source is pulled instead.
	countTimeout = 5 * time.Second
)

// Deliver is the fan-out job. It pushes a post into the inboxes of a source's active followers, or
// marks the source as pulled. Pulling is always right, so it is also the answer to any trouble with Redis.
func (s *Service) Deliver(ctx context.Context, d social.Delivery) error {
	if d.Resume != nil {
		return s.deliverLarge(ctx, d)
	}
	if d.Source == d.Post.Author && !d.Quiet {
		s.opts.Announce(ctx, social.LiveEvent{News: true})
	}
	if s.opts.Mode == Pull {
		return s.store.MarkPulled(ctx, d)
	}
	followers, err := s.store.ActiveFollowers(ctx, d.Source, social.Top(), ChunkSize)
	if err != nil {
		return err
	}
	if s.opts.Mode == Hybrid && len(followers.Readers) > s.opts.PullThreshold {
		return s.store.MarkPulled(ctx, d)
	}
	if followers.Next != nil {
		d.Resume = new(social.Top())
		return s.store.ContinueDelivery(ctx, d)
	}
	if !s.push(ctx, d, followers) {
		return s.store.MarkPulled(ctx, d)
	}
	return s.store.MarkPushed(ctx, d)
}

// deliverLarge takes one turn at a fan-out to more followers than a chunk.
func (s *Service) deliverLarge(ctx context.Context, d social.Delivery) error {
	if s.opts.Mode == Pull || (s.opts.Mode == Hybrid && *d.Resume == social.Top() && s.overThreshold(ctx, d.Source)) {
		return s.store.MarkPulled(ctx, d)
	}
	for end := time.Now().Add(turn); time.Now().Before(end); {
		followers, err := s.store.ActiveFollowers(ctx, d.Source, *d.Resume, ChunkSize)
		if err != nil {
			return err
		}
		if !s.push(ctx, d, followers) {
			return s.store.MarkPulled(ctx, d)
		}
		if d.Resume = followers.Next; d.Resume == nil {
			return s.store.MarkPushed(ctx, d)
		}
	}
	return s.store.ContinueDelivery(ctx, d)
}

// push reports whether the post has reached the inboxes of some followers.
func (s *Service) push(ctx context.Context, d social.Delivery, followers postgres.ActiveFollowers) bool {
	err := s.windows.Deliver(ctx, followers.Generation, followers.Readers, d.InboxEntry())
	s.opts.Fallback(ctx, "push to inboxes", err)
	return err == nil
}

func (s *Service) overThreshold(ctx context.Context, source social.ID) bool {
	ctx, cancel := context.WithTimeout(ctx, countTimeout)
	defer cancel()
	over, err := s.store.HasMoreActiveFollowers(ctx, source, s.opts.PullThreshold)
	s.opts.Fallback(ctx, "count active followers", err)
	return over || err != nil
}
