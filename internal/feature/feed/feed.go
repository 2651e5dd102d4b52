// Package feed reads home feeds and delivers posts to them. docs/delivery.md gives the mechanism.
package feed

import (
	"context"
	"time"

	"github.com/feedline/feedline/internal/base/fallback"
	"github.com/feedline/feedline/internal/base/memory"
	"github.com/feedline/feedline/internal/social"
	"github.com/feedline/feedline/internal/storage/postgres"
	"github.com/feedline/feedline/internal/storage/window"
	"github.com/feedline/feedline/internal/view/list"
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
	Fallback      fallback.Report
}

// Service reads feeds, and does the fan-out that fills their inboxes.
type Service struct {
	store   *postgres.Store
	windows *window.Cache
	lists   *list.Reader
	opts    Options
	filters memory.Pooled[social.ID, cachedFilter]
}

// A large import changes follows without raising inbox versions, so a filter holds for one generation.
type cachedFilter struct {
	*social.FeedFilter
	generation string
	tail       *tail     // nil until the feed is ranked
	overflow   *overflow // nil until a filtered page reaches past the inbox
}

// New returns a Service.
func New(store *postgres.Store, windows *window.Cache, lists *list.Reader, opts Options) *Service {
	filters := memory.NewPooled[social.ID, cachedFilter](store.ReaderMemory)
	// After lost commits an inbox version can be given out again, and while Redis is down the generation stays the same.
	store.OnDatabaseChange(func(string) { filters.Clear() })
	return &Service{store: store, windows: windows, lists: lists, opts: opts, filters: filters}
}

// Filter returns whom a reader follows and silences now.
func (s *Service) Filter(ctx context.Context, reader social.ID) (*social.FeedFilter, error) {
	state, err := s.store.FeedState(ctx, reader)
	if err != nil {
		return nil, err
	}
	return s.filter(ctx, state.Inbox)
}

// filter returns the filter that goes with an inbox, or a newer one if a write has overtaken that inbox.
func (s *Service) filter(ctx context.Context, inbox social.ListVersion) (*social.FeedFilter, error) {
	if kept := s.keptFilter(inbox); kept != nil {
		return kept, nil
	}
	filters, err := s.store.FeedFilters(ctx, []social.ID{inbox.Owner})
	if err != nil {
		return nil, err
	}
	filter := filters[0]
	s.keepFilter(cachedFilter{FeedFilter: filter, generation: inbox.Generation})
	return filter, nil
}

// keptFilter returns the filter that goes with an inbox if this process has it, and otherwise nil.
func (s *Service) keptFilter(inbox social.ListVersion) *social.FeedFilter {
	if cached, ok := s.filters.Get(inbox.Owner); ok && cached.Version == inbox.Version && cached.generation == inbox.Generation {
		return cached.FeedFilter
	}
	return nil
}

func (s *Service) keepFilter(f cachedFilter) {
	bytes := 100 + 8*(len(f.Followed)+len(f.Silenced)+len(f.WithoutPosts)+len(f.WithoutComments)+len(f.WithoutReposts))
	if f.tail != nil {
		bytes += f.tail.candidates.Bytes()
	}
	if f.overflow != nil {
		bytes += 32 * len(f.overflow.Entries)
	}
	s.filters.Set(f.Reader, f, bytes)
}
