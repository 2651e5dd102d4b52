package main

import (
	"context"
	"errors"
	"fmt"
	"log"
	"log/slog"
	"os"
	"os/exec"
	"path/filepath"
	"sync"
	"syscall"

	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/redis/go-redis/v9"

	"github.com/feedline/feedline/bench/report"
	"github.com/feedline/feedline/internal/cli/localstack"
	"github.com/feedline/feedline/internal/cli/localstack/daemon"
)

// programDir keeps the programs between runs, so that go build links only what has changed.
const programDir = "bin/bench/"

// bench is one run.
type bench struct {
	options
	stack  *localstack.Stack
	admin  *pgxpool.Pool // on a database that holds no data set
	redis  *redis.Client
	report report.Report
	tokens sync.Map // by user

	openSites int
}

func run(ctx context.Context, opts options) (err error) {
	b := &bench{options: opts}
	if err := b.build(ctx); err != nil {
		return err
	}
	dir := b.Keep
	if dir == "" {
		if dir, err = os.MkdirTemp("", "feedline-bench-"); err != nil {
			return err
		}
		defer os.RemoveAll(dir)
	}
	if b.stack, err = localstack.Open(ctx, dir, slog.Default()); err != nil {
		return err
	}
	defer func() { err = errors.Join(err, b.stack.Close()) }()
	// Two runs on one kept folder would spoil each other's figures and databases, so the second waits.
	lock, err := daemon.Lock(ctx, filepath.Join(b.stack.Dir, "bench.lock"), syscall.LOCK_EX)
	if err != nil {
		return err
	}
	defer daemon.Unlock(lock)
	if b.admin, err = pgxpool.New(ctx, b.stack.DatabaseURL); err != nil {
		return err
	}
	defer b.admin.Close()
	redisOptions, err := redis.ParseURL(b.stack.RedisURL)
	if err != nil {
		return err
	}
	redisOptions.ReadTimeout, redisOptions.WriteTimeout = patience, patience
	b.redis = redis.NewClient(redisOptions)
	defer b.redis.Close()

	// What was measured before a failure is still worth having.
	if err = b.runCases(ctx); len(b.report.Targets) > 0 {
		b.report.Markdown(os.Stdout)
	}
	return err
}

func (b *bench) build(ctx context.Context) error {
	if _, err := os.Stat(postgraphileDir); err != nil {
		return errors.New("run the benchmark from the repository's root")
	}
	for _, dir := range []string{b.Profile, filepath.Dir(b.Chart)} {
		if err := os.MkdirAll(filepath.Clean(dir), 0o755); err != nil {
			return err
		}
	}
	log.Print("building the servers")
	args := []string{"build", "-buildvcs=false", "-o", programDir, "./bench/textbook", "./bench/floor"}
	if b.Binary == "" {
		b.Binary, args = programDir+"feedline", append(args, ".")
	}
	if err := runTool(exec.CommandContext(ctx, "go", args...)); err != nil {
		return err
	}
	if b.runs("warm") && b.contends("postgraphile") {
		return b.installPostGraphile(ctx)
	}
	return nil
}

func (b *bench) runCases(ctx context.Context) error {
	seed, err := b.seed(ctx, b.Scale)
	if err != nil {
		return err
	}
	// The cases that only read share the loaded database, and one Feedline with its inboxes.
	if err := b.withSite(ctx, seed, func(s *site) error {
		if err := b.describe(ctx, s); err != nil {
			return err
		}
		return b.runEach(ctx, s, []benchCase{
			{"warm", b.warm}, {"cold", b.cold}, {"scroll", b.scroll}, {"large", b.large},
			{"discover", b.discover}, {"discover-large", b.discoverLarge},
			{"memory", b.memory}, // It stops that Feedline.
		})
	}); err != nil {
		return err
	}
	// A case that writes gets a copy.
	for _, c := range []benchCase{
		{"flags", b.flags},
		{"private", b.private}, {"mix", b.mix}, {"fanout", b.fanout}, {"publish", b.publish}, {"likes", b.likes}, {"sync", b.sync},
		{"live", b.live}, {"precision", b.precision},
	} {
		if !b.runs(c.name) {
			continue
		}
		if err := b.withCopy(ctx, seed, c.name, func(s *site) error { return b.runEach(ctx, s, []benchCase{c}) }); err != nil {
			return err
		}
	}
	return nil
}

type benchCase struct {
	name string
	run  func(context.Context, *site) error
}

func (b *bench) runEach(ctx context.Context, s *site, cases []benchCase) error {
	for _, c := range cases {
		if b.runs(c.name) {
			log.Print("case ", c.name)
			if err := c.run(ctx, s); err != nil {
				return fmt.Errorf("case %s: %w", c.name, err)
			}
		}
	}
	return nil
}

// runTool runs a program to its end, and shows its output only if it fails.
func runTool(cmd *exec.Cmd) error {
	if output, err := cmd.CombinedOutput(); err != nil {
		return fmt.Errorf("%s: %w\n%s", cmd, err, output)
	}
	return nil
}
