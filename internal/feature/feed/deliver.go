package feed

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/feedline/feedline/internal/base/collect"
	"github.com/feedline/feedline/internal/social"
	"github.com/feedline/feedline/internal/storage/postgres"
	"github.com/feedline/feedline/internal/storage/window"
)

const (
	// ChunkSize is how many followers of a source a fan-out reads and writes at a time.
	ChunkSize = 2_000
	// deliveriesPerStep is how many deliveries share their statements. It bounds a step to that many chunks.
	deliveriesPerStep = 256
	// A long job gives way to others after this long.
	turn = time.Second
	// Counting a source's active followers may take this long before the source is pulled instead.
	countTimeout = 5 * time.Second
	// So may a step's pushes, which take turns with those of other jobs. It leaves the job time to mark their sources.
	pushTimeout = 5 * time.Second
)

// Deliver is the fan-out job. For each delivery it pushes the post into the inboxes of the source's active
// followers, or marks the source as pulled. Pulling is always right, so it is also the answer to any trouble with Redis.
func (s *Service) Deliver(ctx context.Context, job postgres.DeliverArgs) error {
	left := job.Deliveries
	if left[0].Resume != nil {
		return s.deliverLarge(ctx, left[0])
	}
	if s.opts.Mode == Pull {
		return s.store.MarkPulled(ctx, left...)
	}
	slices.SortStableFunc(left, func(a, b social.Delivery) int { return cmp.Compare(a.Source, b.Source) })
	for end := time.Now().Add(turn); len(left) > 0 && time.Now().Before(end); {
		size := min(len(left), deliveriesPerStep)
		if err := s.deliverSmall(ctx, left[:size]); err != nil {
			return err
		}
		left = left[size:]
	}
	return s.store.ContinueDelivery(ctx, left...)
}

// deliverSmall ends the deliveries from sources whose followers fit in one chunk. Each of the others gets a job of its own.
func (s *Service) deliverSmall(ctx context.Context, deliveries []social.Delivery) error {
	sources := slices.Compact(collect.Map(deliveries, func(d social.Delivery) social.ID { return d.Source }))
	generation, followersOf, err := s.store.ActiveFollowers(ctx, sources, social.Top(), ChunkSize)
	if err != nil {
		return err
	}
	var pushed, pulled []social.Delivery
	var pushes []window.Push
	for _, d := range deliveries {
		switch followers := followersOf[d.Source]; {
		case s.opts.Mode == Hybrid && len(followers.Readers) > s.opts.PullThreshold:
			pulled = append(pulled, d)
		case followers.Next != nil:
			d.Resume = new(social.Top())
			if err := s.store.ContinueDelivery(ctx, d); err != nil {
				return err
			}
		default:
			pushed, pushes = append(pushed, d), append(pushes, window.Push{Entry: d.InboxEntry(), Readers: followers.Readers})
		}
	}
	if !s.push(ctx, generation, pushes...) {
		pushed, pulled = nil, append(pulled, pushed...)
	}
	if err := s.store.MarkPushed(ctx, pushed...); err != nil {
		return err
	}
	return s.store.MarkPulled(ctx, pulled...)
}

// deliverLarge takes one turn at a fan-out to more followers than a chunk.
func (s *Service) deliverLarge(ctx context.Context, d social.Delivery) error {
	if s.opts.Mode == Pull || (s.opts.Mode == Hybrid && *d.Resume == social.Top() && s.overThreshold(ctx, d.Source)) {
		return s.store.MarkPulled(ctx, d)
	}
	for end := time.Now().Add(turn); time.Now().Before(end); {
		generation, followersOf, err := s.store.ActiveFollowers(ctx, []social.ID{d.Source}, *d.Resume, ChunkSize)
		if err != nil {
			return err
		}
		followers := followersOf[d.Source]
		if !s.push(ctx, generation, window.Push{Entry: d.InboxEntry(), Readers: followers.Readers}) {
			return s.store.MarkPulled(ctx, d)
		}
		if d.Resume = followers.Next; d.Resume == nil {
			return s.store.MarkPushed(ctx, d)
		}
	}
	return s.store.ContinueDelivery(ctx, d)
}

// push reports whether the posts have reached their readers' inboxes.
func (s *Service) push(ctx context.Context, generation string, pushes ...window.Push) bool {
	pushCtx, cancel := context.WithTimeout(ctx, pushTimeout)
	defer cancel()
	err := s.windows.Deliver(pushCtx, generation, pushes...)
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
