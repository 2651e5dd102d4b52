// Package feed reads home feeds and delivers posts to them. docs/delivery.md gives the mechanism.
package feed

import (
	"context"
	"time"

	"github.com/maypok86/otter/v2"

	"github.com/feedline/feedline/internal/postgres"
	"github.com/feedline/feedline/internal/social"
	"github.com/feedline/feedline/internal/window"
)

// Mode decides what a publish costs, and so what a read costs. It never changes what a page holds.
type Mode string

// The modes.
const (
	Push   Mode = "push"
	Pull   Mode = "pull"
	Hybrid Mode = "hybrid"
)

// Options set up a Service.
type Options struct {
	Mode          Mode
	PullThreshold int           // in Hybrid, a source with more active followers is pulled
	ActiveFor     time.Duration // how long a reader stays active after a read, at the least
	CacheBytes    uint64        // for circles
	Announce      func(context.Context, social.Event)
}

// Service is the home feed.
type Service struct {
	store   *postgres.Store
	windows *window.Cache
	opts    Options
	circles *otter.Cache[social.ID, cachedCircle]
}

// An import changes follows without raising inbox versions, so a circle holds for one generation.
type cachedCircle struct {
	*social.Circle
	generation string
}

// New makes a Service.
func New(store *postgres.Store, windows *window.Cache, opts Options) *Service {
	return &Service{store, windows, opts, otter.Must(&otter.Options[social.ID, cachedCircle]{
		MaximumWeight: max(opts.CacheBytes, 1),
		Weigher: func(_ social.ID, c cachedCircle) uint32 {
			return uint32(200 + 8*(len(c.Sources)+len(c.Hidden)))
		},
	})}
}

// circle gives the circle that goes with an inbox, or nil if a write has overtaken that inbox.
func (s *Service) circle(ctx context.Context, inbox social.Stamp) (*social.Circle, error) {
	cached, ok := s.circles.GetIfPresent(inbox.Owner)
	if !ok || cached.Version != inbox.Version || cached.generation != inbox.Generation {
		circles, err := s.store.Circles(ctx, []social.ID{inbox.Owner})
		if err != nil {
			return nil, err
		}
		cached = cachedCircle{circles[0], inbox.Generation}
		if s.opts.CacheBytes > 0 {
			s.circles.Set(inbox.Owner, cached)
		}
	}
	if cached.Version != inbox.Version {
		return nil, nil
	}
	return cached.Circle, nil
}
