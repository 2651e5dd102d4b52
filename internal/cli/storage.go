package cli

import (
	"cmp"
	"context"
	"log/slog"

	"github.com/feedline/feedline/internal/base/fallback"
	"github.com/feedline/feedline/internal/cli/localstack"
	"github.com/feedline/feedline/internal/storage/postgres"
)

// withServers calls fn with settings that name a PostgreSQL and a Redis: the operator's, or private
// ones that stay up for as long as fn runs.
func (e *env) withServers(ctx context.Context, fn func(Settings) error) (err error) {
	if !e.private() {
		return fn(e.Settings)
	}
	stack, err := localstack.Open(ctx, e.DataDir, e.log)
	if err != nil {
		return err
	}
	defer func() { err = cmp.Or(err, stack.Close()) }()
	settings := e.Settings
	settings.DatabaseURL, settings.RedisURL, settings.DataDir = stack.DatabaseURL, stack.RedisURL, stack.Dir
	settings.JWTSecret = cmp.Or(settings.JWTSecret, stack.JWTSecret)
	return fn(settings)
}

// withStore calls fn with a migrated database.
func (e *env) withStore(ctx context.Context, fn func(*postgres.Store) error) error {
	return e.withServers(ctx, func(settings Settings) error {
		store, _, err := openStore(ctx, settings, postgres.Options{Log: e.log})
		if err != nil {
			return err
		}
		defer store.Close()
		if err := fn(store); err != nil {
			return err
		}
		indexSearch(ctx, store, e.log)
		return nil
	})
}

// withApp calls fn with all the services, none of them running yet.
func (e *env) withApp(ctx context.Context, fn func(*App) error) error {
	return e.withServers(ctx, func(settings Settings) error {
		app, err := OpenApp(ctx, settings, postgres.Options{Log: e.log})
		if err != nil {
			return err
		}
		defer app.Close()
		return fn(app)
	})
}

// openStore connects and migrates, and returns the migrations that it applied.
func openStore(ctx context.Context, settings Settings, opts postgres.Options) (*postgres.Store, []string, error) {
	opts.Timeout, opts.CacheBytes = settings.SQLTimeout, settings.CacheMB<<20
	opts.RecordEvents, opts.Reactions = settings.EventsFor > 0, settings.Reactions
	store, err := postgres.Open(ctx, settings.DatabaseURL, opts)
	if err != nil {
		return nil, nil, err
	}
	applied, err := store.Migrate(ctx)
	if err != nil {
		store.Close()
		return nil, nil, err
	}
	indexSearch(ctx, store, opts.Log)
	return store, applied, nil
}

// indexSearch makes searchable the names that a migration or an import has brought. If it fails, a worker does that.
func indexSearch(ctx context.Context, store *postgres.Store, log *slog.Logger) {
	fallback.New(log, nil)(ctx, "index names", store.Discovery.IndexSearch(ctx))
}
