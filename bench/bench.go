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
	"slices"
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

const compiledFeedline = programDir + "feedline"

// bench is one run of the benchmark.
type bench struct {
	options
	stack  *localstack.Stack
	admin  *pgxpool.Pool // on a database that holds no data set
	redis  *redis.Client
	report report.Report
	tokens sync.Map // by user
	builds []*build

	sitesOpened int
	standbyPIDs []int
}

// build is a Feedline binary that is measured.
type build struct {
	name, binary string
	// isOther is true of the binary that --against names. It only takes its turns: a case enters no
	// rivals or baselines for it, and its figures are shown only in comparison with the first build's.
	isOther bool
}

func run(ctx context.Context, opts options) (err error) {
	b := &bench{options: opts}
	if err := b.compile(ctx); err != nil {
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
	redisOptions.ReadTimeout, redisOptions.WriteTimeout = waitTimeout, waitTimeout
	b.redis = redis.NewClient(redisOptions)
	defer b.redis.Close()

	// What was measured before a failure is still worth having.
	defer b.report.Markdown(os.Stdout)
	for _, c := range cases {
		if slices.Contains(b.Cases, c.name) {
			if err := b.runCase(ctx, c); err != nil {
				return fmt.Errorf("case %s: %w", c.name, err)
			}
		}
	}
	return nil
}

func (b *bench) compile(ctx context.Context) error {
	if _, err := os.Stat(postgraphileDir); err != nil {
		return errors.New("run the benchmark from the repository's root")
	}
	log.Print("building the servers")
	args := []string{"build", "-buildvcs=false", "-o", programDir, "./bench/batched", "./bench/floor"}
	if b.Binary == "" {
		b.Binary, args = compiledFeedline, append(args, ".")
	}
	b.builds = []*build{{name: "this", binary: b.Binary}}
	if b.Against != "" {
		b.builds = append(b.builds, &build{name: "other", binary: b.Against, isOther: true})
	}
	return runTool(exec.CommandContext(ctx, "go", args...))
}

// runCase prepares a case for each build, runs its turns, and adds its results to the report.
func (b *bench) runCase(ctx context.Context, c benchCase) error {
	if err := b.redis.FlushAll(ctx).Err(); err != nil {
		return err
	}
	var trials []*trial
	for _, build := range b.builds {
		log.Printf("preparing the case %s (%s)", c.name, build.name)
		t := &trial{bench: b, build: build}
		defer t.close()
		s, err := t.openSite(ctx, b.Scale)
		if err != nil {
			return err
		}
		if b.report.Setup == nil {
			if err := s.describe(ctx); err != nil {
				return err
			}
		}
		if err := c.prepare(ctx, s); err != nil {
			return err
		}
		trials = append(trials, t)
	}
	if err := b.takeTurns(ctx, c.name, trials); err != nil {
		return err
	}

	result := report.Case{Name: c.name, Question: c.question}
	for _, t := range trials {
		for _, check := range t.checks {
			if err := check(ctx); err != nil {
				return err
			}
		}
		for _, e := range t.entrants {
			result.Series = append(result.Series, e.Series)
		}
	}
	for _, f := range trials[0].figures {
		result.Figures = append(result.Figures, []string{f.label, f.text()})
	}
	b.report.Cases = append(b.report.Cases, result)
	return nil
}

// runTool runs a program to its end, and shows its output only if it fails.
func runTool(cmd *exec.Cmd) error {
	if output, err := cmd.CombinedOutput(); err != nil {
		return fmt.Errorf("%s: %w\n%s", cmd, err, output)
	}
	return nil
}
