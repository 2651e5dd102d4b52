package cli

import (
	"context"
	"crypto/rand"
	"log/slog"
	"sync"

	"github.com/prometheus/client_golang/prometheus"
	sdktrace "go.opentelemetry.io/otel/sdk/trace"
	"go.opentelemetry.io/otel/trace"

	"github.com/feedline/feedline/graph"
	"github.com/feedline/feedline/internal/base/fallback"
	"github.com/feedline/feedline/internal/base/pace"
	"github.com/feedline/feedline/internal/feature/account"
	"github.com/feedline/feedline/internal/feature/batch"
	"github.com/feedline/feedline/internal/feature/discover"
	"github.com/feedline/feedline/internal/feature/events"
	"github.com/feedline/feedline/internal/feature/feed"
	"github.com/feedline/feedline/internal/feature/follow"
	"github.com/feedline/feedline/internal/feature/group"
	"github.com/feedline/feedline/internal/feature/live"
	"github.com/feedline/feedline/internal/feature/moderate"
	"github.com/feedline/feedline/internal/feature/notify"
	"github.com/feedline/feedline/internal/feature/post"
	"github.com/feedline/feedline/internal/social"
	"github.com/feedline/feedline/internal/storage/postgres"
	"github.com/feedline/feedline/internal/storage/postgres/eventlog"
	"github.com/feedline/feedline/internal/storage/postgres/jobs"
	"github.com/feedline/feedline/internal/storage/redisdb"
	"github.com/feedline/feedline/internal/storage/window"
	"github.com/feedline/feedline/internal/view/gate"
	"github.com/feedline/feedline/internal/view/list"
)

// App is one process's services, wired together.
type App struct {
	graph.Services
	Store   *postgres.Store
	Redis   redisdb.Client
	Windows *window.Cache
	Metrics *prometheus.Registry

	settings  Settings
	log       *slog.Logger
	webhooks  *events.Endpoint // nil without one
	processID string           // tells this process's messages from those of others

	traces *sdktrace.TracerProvider // nil while tracing is off, as is tracer
	tracer trace.Tracer
}

// OpenApp connects to the servers that settings name, and migrates. Redis need not be up.
// Of opts it uses the log and the tracer.
func OpenApp(ctx context.Context, settings Settings, opts postgres.Options) (_ *App, err error) {
	app := &App{settings: settings, log: opts.Log, Metrics: prometheus.NewRegistry(), processID: rand.Text()}
	opts.Fallback, opts.Pace = fallback.New(app.log, app.Metrics), pace.New()
	app.Fallback = opts.Fallback
	// A platform may set the variables for all its programs at once, so a bad one is no reason not to serve.
	if err := app.startTraces(ctx); err != nil {
		app.log.ErrorContext(ctx, "going on without traces", "error", err)
	}
	opts.Spans, opts.Metrics, opts.StandbyURLs = app.tracer, app.Metrics, settings.StandbyURLs
	if app.webhooks, err = settings.Webhook.Endpoint(graph.EventKinds()); err != nil {
		return nil, err
	}
	app.Redis, err = redisdb.Open(settings.RedisURL, redisdb.Options{
		Record: func(ctx context.Context, fingerprint string) (string, error) {
			return app.Store.RecordRedis(ctx, fingerprint)
		},
		Log: app.log, Pace: opts.Pace, Fallback: opts.Fallback,
	})
	if err != nil {
		return nil, err
	}
	if app.Store, _, err = openStore(ctx, settings, opts); err != nil {
		_ = app.Redis.Close()
		return nil, err
	}
	app.Store.OnDatabaseChange(app.Redis.UseDatabase)
	if err := app.Store.SyncChanges(ctx); err != nil {
		app.Close()
		return nil, err
	}
	app.Windows = window.New(app.Redis, window.Options{Size: settings.Window, Log: app.log, Metrics: app.Metrics, AwaitPrimary: app.Store.AwaitPrimary})
	app.Store.OnListChanges(app.Windows.Apply)

	hub := live.New(app.Store, app.Redis, "live", opts.Fallback)
	lists := list.NewReader(app.Store, app.Windows, opts.Fallback)
	app.Services = graph.Services{
		Gate: func(policy social.Policy, viewer social.Caller) *gate.Gate {
			return gate.New(app.Store, policy, viewer)
		},
		Batches:    batch.New(app.Store, opts.Fallback),
		Moderation: moderate.New(app.Store),
		Lists:      lists,
		Accounts:   account.New(app.Store, account.Options{Log: app.log}),
		Follows:    follow.New(app.Store),
		Groups:     group.New(app.Store),
		Posting:    post.New(app.Store),
		Notices:    notify.New(app.Store, hub.Announce),
		EventLog:   events.New(app.Store.Events, events.Options{KeepFor: settings.EventsFor, Endpoint: app.webhooks, Pace: opts.Pace, Fallback: opts.Fallback, Metrics: app.Metrics}),
		Live:       hub,
		Fallback:   opts.Fallback,
		Feeds: feed.New(app.Store, app.Windows, lists, feed.Options{
			Mode: settings.Fanout, PullThreshold: settings.PullThreshold, ActiveFor: settings.ActiveFor, Fallback: opts.Fallback,
		}),
	}
	app.Discovery = discover.New(app.Store, discover.Options{
		HalfLife: settings.RankHalfLife, FeedCandidates: app.Feeds.Candidates, Filter: app.Feeds.Filter,
		Fallback: opts.Fallback, Metrics: app.Metrics,
	})
	return app, nil
}

// Close sends the last spans, and ends every connection.
func (a *App) Close() {
	a.flushTraces()
	_ = a.Redis.Close()
	a.Store.Close()
}

// Handlers returns what does each kind of background job.
func (a *App) Handlers() jobs.Handlers {
	return jobs.Handlers{
		postgres.DeliverJob: jobs.Handle(a.Feeds.Deliver),
		postgres.NotifyJob:  jobs.Handle(a.Notices.Handle),
		eventlog.WebhookJob: jobs.Handle(a.EventLog.Post),
		postgres.ClearJob:   jobs.Handle(a.Store.Clear),

		postgres.ReviewCommentsJob:  jobs.Handle(a.Discovery.ReviewComments),
		postgres.NotifyFollowersJob: jobs.Handle(a.Notices.NotifyFollowers),
	}
}

// keepUp starts the loops that decide when Redis and the caches may be used, and any others. They
// outlast ctx, because draining requests and jobs need them, and end with stop.
func (a *App) keepUp(ctx context.Context, others ...func(context.Context)) (stop func()) {
	// A failure is no reason not to start: the loops keep trying, and report it.
	_ = a.Redis.Verify(ctx)
	_ = a.Store.SyncChanges(ctx)

	ctx, cancel := context.WithCancel(context.WithoutCancel(ctx))
	var wg sync.WaitGroup
	for _, loop := range append(others, a.announceWrites, a.Redis.Watch, a.Windows.Run, a.Store.FollowChanges) {
		wg.Go(func() { loop(ctx) })
	}
	return func() {
		cancel()
		wg.Wait()
	}
}
