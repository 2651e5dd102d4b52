// Package discover helps a user find posts and people: the ranked feed, suggestions and search.
// docs/ranking.md and docs/discovery.md give the rules.
package discover

import (
	"context"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"golang.org/x/sync/singleflight"

	"github.com/feedline/feedline/internal/base/fallback"
	"github.com/feedline/feedline/internal/base/memory"
	"github.com/feedline/feedline/internal/social"
	"github.com/feedline/feedline/internal/social/formula"
	"github.com/feedline/feedline/internal/storage/postgres"
	"github.com/feedline/feedline/internal/view/gate"
)

// How often a worker looks for names to index. A write on any process makes this one busy.
const (
	indexWhenBusy = time.Second
	indexWhenIdle = time.Minute
)

// Options set up a Service.
type Options struct {
	HalfLife time.Duration // the age that costs a post as much rank as half its weight
	// FeedCandidates adds the newest social.MaxRanked posts in the viewer's feed that pass a filter to an empty
	// list. It also returns whom the viewer follows and silences.
	FeedCandidates func(context.Context, *gate.Gate, *social.PostFilter, []social.Candidate) ([]social.Candidate, *social.FeedFilter, error)
	// Filter returns whom a user follows and silences now.
	Filter   func(context.Context, social.ID) (*social.FeedFilter, error)
	Fallback fallback.Report
	Metrics  prometheus.Registerer
}

// Service ranks, suggests and searches.
type Service struct {
	store        *postgres.Store
	opts         Options
	shortlists   memory.Cache[shortlistKey, *shortlist]
	endorsed     personalLists // the posts that a user's followees endorse most
	engaged      personalLists // the posts behind a user's affinity
	notPublic    personalLists // those of everyone's best posts that only some viewers can see
	ownNotPublic personalLists // the same, for a user who needs a shortlist of their own
	tallies      memory.Pooled[social.ID, *tally]
	making       singleflight.Group                     // of shortlists
	formulas     memory.Cache[string, *formula.Formula] // by their text
	failures     *prometheus.CounterVec
}

// New returns a Service.
func New(store *postgres.Store, opts Options) *Service {
	s := &Service{
		store: store, opts: opts,
		shortlists:   memory.NewCache[shortlistKey, *shortlist](shortlistsBytes),
		endorsed:     memory.NewPooled[social.ID, keptList](store.ReaderMemory),
		engaged:      memory.NewPooled[social.ID, keptList](store.ReaderMemory),
		notPublic:    memory.NewPooled[social.ID, keptList](store.ReaderMemory),
		ownNotPublic: memory.NewPooled[social.ID, keptList](store.ReaderMemory),
		tallies:      memory.NewPooled[social.ID, *tally](store.ReaderMemory),
		formulas:     memory.NewCache[string, *formula.Formula](formulasBytes),
		failures: prometheus.NewCounterVec(prometheus.CounterOpts{
			Name: "feedline_ranking_failures_total", Help: "Posts that were put last because a ranking's formula gave no number for them.",
		}, []string{"ranking"}),
	}
	opts.Metrics.MustRegister(s.failures)
	return s
}

// Run indexes new and changed names until ctx ends. Any number of processes may run it.
func (s *Service) Run(ctx context.Context) {
	for s.store.Pace().Wait(ctx, indexWhenBusy, indexWhenIdle) {
		s.opts.Fallback(ctx, "index names", s.store.Discovery.IndexSearch(ctx))
	}
}

// ReviewComments is the job that takes a suspended user's comments out of ranks, or puts them back.
func (s *Service) ReviewComments(ctx context.Context, args postgres.ReviewCommentsArgs) error {
	return s.store.Write(ctx, func(tx *postgres.Tx) error { return tx.ReviewComments(args) })
}

// filter returns the viewer's filter, which is empty for one who is not a user.
func (s *Service) filter(ctx context.Context, g *gate.Gate) (*social.FeedFilter, error) {
	if g.Viewer().UserID == 0 {
		return &social.FeedFilter{}, nil
	}
	return s.opts.Filter(ctx, g.Viewer().UserID)
}
