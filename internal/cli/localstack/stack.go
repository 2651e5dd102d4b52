// Package localstack runs the private PostgreSQL and Redis that Feedline uses when given no URLs.
//
// Any number of processes may share one data folder. Each holds a shared lock on users.lock, and
// the last one out stops the servers, whoever started them. Starting and stopping happen under
// setup.lock. Servers orphaned by kill -9 are simply taken over by the next process.
package localstack

import (
	"cmp"
	"context"
	"log/slog"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"syscall"
	"time"

	"github.com/feedline/feedline/internal/base/pace"
	"github.com/feedline/feedline/internal/cli/localstack/daemon"
)

// Stack is one process's hold on the private servers.
type Stack struct {
	DatabaseURL string
	RedisURL    string
	JWTSecret   string
	// Dir is the absolute path of the data folder.
	Dir string

	log     *slog.Logger
	servers []*daemon.Daemon
	close   func() error
}

// Open starts the servers in dataDir, or attaches to them if they run. An empty dataDir means
// ./.feedline. The servers stay up until Close, also after ctx ends.
func Open(ctx context.Context, dataDir string, log *slog.Logger) (*Stack, error) {
	dir, err := makeDir(dataDir)
	if err != nil {
		return nil, err
	}
	secret, err := Secret(dir)
	if err != nil {
		return nil, err
	}
	short, releaseShortcut, err := shortcut(dir)
	if err != nil {
		return nil, err
	}
	s := &Stack{
		DatabaseURL: daemon.PostgresURL(short, daemon.Database),
		RedisURL:    (&url.URL{Scheme: "unix", Path: filepath.Join(short, daemon.RedisSocket)}).String(),
		JWTSecret:   secret,
		Dir:         dir,
		log:         log,
		servers: []*daemon.Daemon{
			daemon.Redis(short, "--maxmemory", "1gb", "--maxmemory-policy", "allkeys-lru"),
			daemon.Postgres(short, "shared_buffers=256MB", "max_connections=200", "max_wal_size=2GB",
				"jit=off", "random_page_cost=1.1", "autovacuum_naptime=10s", "log_checkpoints=off"),
		},
	}
	hold, err := s.join(ctx)
	if err != nil {
		releaseShortcut()
		return nil, err
	}
	watchCtx, stopWatching := context.WithCancel(context.WithoutCancel(ctx))
	var watcher sync.WaitGroup
	watcher.Go(func() { s.watch(watchCtx) })
	s.close = sync.OnceValue(func() error {
		defer releaseShortcut()
		stopWatching()
		watcher.Wait()
		return s.withSetupLock(context.WithoutCancel(ctx), func() error { return s.leave(hold) })
	})
	return s, nil
}

// Close gives up this hold, and stops the servers if it was the last.
func (s *Stack) Close() error { return s.close() }

func (s *Stack) join(ctx context.Context) (hold *os.File, err error) {
	err = s.withSetupLock(ctx, func() error {
		if hold, err = daemon.Lock(ctx, filepath.Join(s.Dir, "users.lock"), syscall.LOCK_SH); err != nil {
			return err
		}
		if !s.running() {
			s.log.Debug("starting the private PostgreSQL and Redis", "dir", s.Dir)
		}
		if err := s.ensure(ctx); err != nil {
			_ = s.leave(hold)
			return err
		}
		return nil
	})
	return hold, err
}

func (s *Stack) leave(hold *os.File) (err error) {
	defer daemon.Unlock(hold)
	if last := syscall.Flock(int(hold.Fd()), syscall.LOCK_EX|syscall.LOCK_NB) == nil; last {
		for _, server := range s.servers {
			err = cmp.Or(err, server.Stop())
		}
	}
	return err
}

// watch restarts a server that has died, as a service manager would.
func (s *Stack) watch(ctx context.Context) {
	for wait := time.Second; pace.Sleep(ctx, wait); {
		if s.running() {
			continue
		}
		s.log.Warn("a private server has stopped; restarting it", "dir", s.Dir)
		wait = time.Second
		if err := s.withSetupLock(ctx, func() error { return s.ensure(ctx) }); err != nil && ctx.Err() == nil {
			s.log.Error("restarting a private server failed", "error", err)
			wait = 10 * time.Second
		}
	}
}

func (s *Stack) running() bool {
	return !slices.ContainsFunc(s.servers, func(server *daemon.Daemon) bool { return !server.Running() })
}

func (s *Stack) ensure(ctx context.Context) error {
	for _, server := range s.servers {
		if err := server.Ensure(ctx); err != nil {
			return err
		}
	}
	return nil
}

func (s *Stack) withSetupLock(ctx context.Context, do func() error) error {
	lock, err := daemon.Lock(ctx, filepath.Join(s.Dir, "setup.lock"), syscall.LOCK_EX)
	if err != nil {
		return err
	}
	defer daemon.Unlock(lock)
	return do()
}
