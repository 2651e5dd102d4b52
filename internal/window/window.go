// Package window keeps the newest stretch of PostgreSQL's lists in Redis sorted sets.
//
// Redis holds ids only and may vanish at any moment. A window is believed only when its key has the
// current generation and its version has reached PostgreSQL's. scripts/common.lua gives the layout.
package window

import (
	"context"
	"fmt"
	"log/slog"
	"sync"
	"sync/atomic"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"
	"github.com/redis/go-redis/v9"

	"github.com/feedline/feedline/internal/coalesce"
	"github.com/feedline/feedline/internal/social"
)

// Options set up a Cache.
type Options struct {
	Size int // entries kept in each window
	// Record must start a new generation unless the current one began with this fingerprint,
	// and give the generation that goes with it, if that is still current.
	Record  func(ctx context.Context, fingerprint string) (generation string, err error)
	Log     *slog.Logger
	Metrics prometheus.Registerer
}

// Cache is all the windows in one Redis.
type Cache struct {
	opts    Options
	client  redis.UniversalClient
	cluster bool
	scripts scripts
	reader  *coalesce.Reader[readRequest, string]

	up                atomic.Bool
	known             atomic.Pointer[string] // the last fingerprint
	generation        atomic.Pointer[string] // that goes with known
	verifying         sync.Mutex
	recheck, replaced chan struct{}

	rebuilds chan rebuild
	queued   sync.Map // of social.List

	reads, built, fallbacks *prometheus.CounterVec
}

// Open prepares a client for the Redis at url. Redis is not used until Verify or Run has seen it.
func Open(url string, opts Options) (*Cache, error) {
	counter := func(name, help string, labels ...string) *prometheus.CounterVec {
		return promauto.With(opts.Metrics).NewCounterVec(prometheus.CounterOpts{Namespace: "feedline", Name: name, Help: help}, labels)
	}
	c := &Cache{
		opts:      opts,
		scripts:   loadScripts(),
		recheck:   make(chan struct{}, 1),
		replaced:  make(chan struct{}, 1),
		rebuilds:  make(chan rebuild, rebuildQueue),
		reads:     counter("window_reads_total", "Reads of a window in Redis, by whether it could be believed.", "list", "result"),
		built:     counter("window_rebuilds_total", "Windows rebuilt from PostgreSQL.", "list"),
		fallbacks: counter("sql_fallbacks_total", "Pages that went on in SQL because Redis could not give all of them.", "list"),
	}
	c.reader = coalesce.New(c.fetch)
	c.known.Store(new(""))
	c.generation.Store(new(""))
	var err error
	if c.client, err = newClient(url, c.onConnect); err != nil {
		return nil, fmt.Errorf("REDIS_URL: %w", err)
	}
	_, c.cluster = c.client.(*redis.ClusterClient)
	return c, nil
}

// Run watches Redis and rebuilds windows until ctx ends.
func (c *Cache) Run(ctx context.Context) {
	var wg sync.WaitGroup
	for range rebuilders {
		wg.Go(func() { c.runRebuilds(ctx) })
	}
	c.watch(ctx)
	wg.Wait()
}

// Close ends every connection.
func (c *Cache) Close() error { return c.client.Close() }

// Client gives the connection to Redis for other uses, and whether Redis is answering.
func (c *Cache) Client() (client redis.UniversalClient, up bool) { return c.client, c.Up() }

// Size is the number of entries kept in each window.
func (c *Cache) Size() int { return c.opts.Size }

// maxCachedRounds bounds how long a page keeps asking Redis when a filter drops most of what it gives.
const maxCachedRounds = 3

// Prefer gives a Fetch for one page. It reads cached for as long as that keeps up, and then sql.
// Unlike other Fetches, cached may give no entries short of the end.
func (c *Cache) Prefer(name social.ListName, cached, sql social.Fetch) social.Fetch {
	rounds, fellBack := 0, false
	return func(ctx context.Context, span social.Span) (social.Stretch, error) {
		if rounds++; rounds <= maxCachedRounds {
			stretch, err := cached(ctx, span)
			if len(stretch.Entries) < span.Limit {
				rounds = maxCachedRounds
			}
			if err != nil || stretch.End || len(stretch.Entries) > 0 {
				return stretch, err
			}
		}
		if !fellBack {
			fellBack = true
			c.fallbacks.WithLabelValues(string(name)).Inc()
		}
		return sql(ctx, span)
	}
}

// Truth is PostgreSQL's side of the lists that have a version for each change.
type Truth interface {
	Stamp(context.Context, social.List) (social.Stamp, error)
	List(social.List) social.Fetch
}

// List gives a Fetch for one page of a list: from its window, and past that from sql.
func (c *Cache) List(truth Truth, list social.List, sql social.Fetch) social.Fetch {
	var stamp social.Stamp
	return c.Prefer(list.Name, func(ctx context.Context, span social.Span) (_ social.Stretch, err error) {
		if !c.Up() {
			return social.Stretch{}, nil
		}
		if stamp.Generation == "" {
			if stamp, err = truth.Stamp(ctx, list); err != nil {
				return social.Stretch{}, err
			}
		}
		views, err := c.Read(ctx, span, stamp)
		if err != nil {
			return social.Stretch{}, nil //nolint:nilerr // SQL answers instead.
		}
		if !views[0].Found {
			c.RebuildList(truth, list)
		}
		return views[0].Stretch, nil
	}, sql)
}
