// Package window keeps the newest part of each of PostgreSQL's lists in a Redis sorted set, its window.
//
// Redis holds only ids, and may lose them at any moment. Two checks keep a read exact. A window's key holds the
// generation, which PostgreSQL changes whenever Redis may have lost a write, so older windows are never read
// again. A window also has a version, which must have reached the list's version in PostgreSQL.
//
// The oldest entry of a window is called its horizon: anything older must be read in SQL. scripts/common.lua
// describes the layout of the sorted set.
package window

import (
	"context"
	"embed"
	"log/slog"
	"sync"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"

	"github.com/feedline/feedline/internal/base/coalesce"
	"github.com/feedline/feedline/internal/social"
	"github.com/feedline/feedline/internal/storage/redisdb"
)

// MaxRounds is how many times one page may read from Redis. A page needs more than one read when a filter drops
// many of the entries.
const MaxRounds = 3

// Options set up a Cache.
type Options struct {
	Size    int // entries kept in each window
	Log     *slog.Logger
	Metrics prometheus.Registerer
	// AwaitPrimary returns once PostgreSQL's primary shows all that reads have returned. A standby can be ahead
	// of it, and other processes must not find ids in a window that the primary lacks.
	AwaitPrimary func(context.Context) error
}

// Cache reads, updates and rebuilds the windows in one Redis.
type Cache struct {
	opts    Options
	redis   redisdb.Client
	scripts scripts
	read    coalesce.Func[readRequest, string]

	pushTrips chan struct{} // has a value for each round trip of Deliver that is under way

	rebuilds  chan rebuild
	mu        sync.Mutex
	scheduled map[social.List]bool

	countRead, countRebuild, countFallback func(labels ...string)
}

// New returns a Cache, which rebuilds no window until Run is called.
func New(redis redisdb.Client, opts Options) *Cache {
	counter := func(name, help string, labels ...string) func(...string) {
		vec := promauto.With(opts.Metrics).NewCounterVec(prometheus.CounterOpts{Namespace: "feedline", Name: name, Help: help}, labels)
		return func(values ...string) { vec.WithLabelValues(values...).Inc() }
	}
	c := &Cache{
		opts:          opts,
		redis:         redis,
		scripts:       loadScripts(),
		pushTrips:     make(chan struct{}, tripsAtOnce),
		rebuilds:      make(chan rebuild, rebuildQueue),
		scheduled:     map[social.List]bool{},
		countRead:     counter("window_reads_total", "Reads of a window in Redis, by whether it could be used.", "list", "result"),
		countRebuild:  counter("window_rebuilds_total", "Windows rebuilt from PostgreSQL.", "list"),
		countFallback: counter("sql_fallbacks_total", "Pages that went on in SQL because Redis could not give all of them.", "list"),
	}
	c.read = coalesce.New(c.fetch)
	return c
}

// Run rebuilds windows until ctx ends.
func (c *Cache) Run(ctx context.Context) {
	var wg sync.WaitGroup
	for range rebuilders {
		wg.Go(func() { c.runRebuilds(ctx) })
	}
	wg.Wait()
}

// Up reports whether windows can be read just now.
func (c *Cache) Up() bool { return c.redis.Up() }

// Size returns the number of entries kept in each window.
func (c *Cache) Size() int { return c.opts.Size }

// CountFallback records that a window could not fill a page, so that the rest was read in SQL.
func (c *Cache) CountFallback(name social.ListName) { c.countFallback(string(name)) }

//go:embed scripts/*.lua
var scriptFiles embed.FS

type scripts struct{ read, apply, deliver, begin, finish redisdb.Script }

func loadScripts() scripts {
	load := func(names ...string) redisdb.Script {
		var source []byte
		for _, name := range names {
			text, err := scriptFiles.ReadFile("scripts/" + name + ".lua")
			if err != nil {
				panic(err)
			}
			source = append(source, text...)
		}
		return redisdb.NewScript(names[len(names)-1], string(source))
	}
	return scripts{
		read:    load("read"),
		apply:   load("common", "apply"),
		deliver: load("common", "deliver"),
		begin:   load("common", "begin"),
		finish:  load("common", "finish"),
	}
}
