package cli

import (
	"context"
	"log/slog"
	"sync"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/redis/go-redis/v9/logging"

	"github.com/feedline/feedline/graph"
	"github.com/feedline/feedline/internal/account"
	"github.com/feedline/feedline/internal/feed"
	"github.com/feedline/feedline/internal/follow"
	"github.com/feedline/feedline/internal/live"
	"github.com/feedline/feedline/internal/notify"
	"github.com/feedline/feedline/internal/post"
	"github.com/feedline/feedline/internal/postgres"
	"github.com/feedline/feedline/internal/window"
)

// App is one process's services, wired together.
type App struct {
	graph.Services
	Store   *postgres.Store
	Windows *window.Cache
	Metrics *prometheus.Registry

	settings    Settings
	log         *slog.Logger
	redisPrefix string // for what is in Redis besides windows
}

// OpenApp connects to the servers that settings name, and migrates. Redis need not be up.
// Of opts it uses the log and the tracer.
func OpenApp(ctx context.Context, settings Settings, opts postgres.Options) (_ *App, err error) {
	quietRedisClient()
	app := &App{settings: settings, log: opts.Log, Metrics: prometheus.NewRegistry()}
	app.Windows, err = window.Open(settings.RedisURL, window.Options{
		Size: settings.Window,
		Record: func(ctx context.Context, fingerprint string) (string, error) {
			return app.Store.RecordRedis(ctx, fingerprint)
		},
		Log:     app.log,
		Metrics: app.Metrics,
	})
	if err != nil {
		return nil, err
	}
	if app.Store, _, err = openStore(ctx, settings, opts); err != nil {
		_ = app.Windows.Close()
		return nil, err
	}
	instance, err := app.Store.Instance(ctx)
	if err != nil {
		app.Close()
		return nil, err
	}
	app.redisPrefix = "feedline:" + instance + ":"

	hub := live.New(app.Store, app.Windows, app.redisPrefix+"live", app.log)
	app.Services = graph.Services{
		Source:   app.Store,
		Accounts: account.New(app.Store, account.Options{}),
		Follows:  follow.New(app.Store, app.Windows),
		Posting:  post.New(app.Store, app.Windows),
		Notices:  notify.New(app.Store, hub.Announce),
		Live:     hub,
		Log:      app.log,
		Feeds: feed.New(app.Store, app.Windows, feed.Options{
			Mode: settings.Fanout, PullThreshold: settings.PullThreshold, ActiveFor: settings.ActiveFor,
			CacheBytes: settings.circleBytes(), Announce: hub.Announce,
		}),
	}
	return app, nil
}

// Close ends every connection.
func (a *App) Close() {
	_ = a.Windows.Close()
	a.Store.Close()
}

// Handlers do the background jobs.
func (a *App) Handlers() postgres.Handlers {
	return postgres.Handlers{Deliver: a.Feeds.Deliver, Notify: a.Notices.Handle, Clear: a.Accounts.Clear}
}

// keepUp starts the loops that decide when Redis and the caches may be believed, and any others. They
// outlast ctx, because draining requests and jobs need them, and end with stop.
func (a *App) keepUp(ctx context.Context, others ...func(context.Context)) (stop func()) {
	// A failure is no reason not to start: the loops keep trying, and report it.
	_ = a.Windows.Verify(ctx)
	_ = a.Store.SyncChanges(ctx)

	ctx, cancel := context.WithCancel(context.WithoutCancel(ctx))
	var wg sync.WaitGroup
	for _, loop := range append(others, a.Windows.Run, a.Store.FollowChanges) {
		wg.Go(func() { loop(ctx) })
	}
	return func() {
		cancel()
		wg.Wait()
	}
}

// quietRedisClient drops go-redis's own lines, one for each failed dial. The window package reports
// an outage once, with its cause.
var quietRedisClient = sync.OnceFunc(logging.Disable)
