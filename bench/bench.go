package main

import (
	"context"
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

func run(ctx context.Context, opts options) {
	b := &bench{options: opts}
	b.compile(ctx)
	dir := b.Keep
	if dir == "" {
		dir = must(os.MkdirTemp("", "feedline-bench-"))
		defer os.RemoveAll(dir)
	}
	b.stack = must(localstack.Open(ctx, dir, slog.Default()))
	defer func() { logFailure("stop PostgreSQL and Redis", b.stack.Close()) }()
	// Two runs on one kept folder would spoil each other's figures and databases, so the second waits.
	defer daemon.Unlock(must(daemon.Lock(ctx, filepath.Join(b.stack.Dir, "bench.lock"), syscall.LOCK_EX)))
	b.admin = must(pgxpool.New(ctx, b.stack.DatabaseURL))
	defer b.admin.Close()
	redisOptions := must(redis.ParseURL(b.stack.RedisURL))
	redisOptions.ReadTimeout, redisOptions.WriteTimeout = waitTimeout, waitTimeout
	b.redis = redis.NewClient(redisOptions)
	defer b.redis.Close()

	// What was measured before a failure is still worth having.
	defer b.report.Markdown(os.Stdout)
	for _, c := range cases {
		if slices.Contains(b.Cases, c.name) {
			b.runCase(ctx, c)
		}
	}
}

func (b *bench) compile(ctx context.Context) {
	if _, err := os.Stat(postgraphileDir); err != nil {
		failf("run the benchmark from the repository's root")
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
	runTool(exec.CommandContext(ctx, "go", args...))
}

// runCase prepares a case for each build, runs its turns, and adds its results to the report.
func (b *bench) runCase(ctx context.Context, c benchCase) {
	failOn(b.redis.FlushAll(ctx).Err())
	var trials []*trial
	for _, build := range b.builds {
		log.Printf("preparing the case %s (%s)", c.name, build.name)
		t := &trial{bench: b, build: build}
		defer t.close()
		s := t.openSite(ctx, b.Scale)
		if b.report.Setup == nil {
			s.describe(ctx)
		}
		c.prepare(ctx, s)
		trials = append(trials, t)
	}
	b.takeTurns(ctx, c.name, trials)

	result := report.Case{Name: c.name, Question: c.question}
	for _, t := range trials {
		for _, check := range t.checks {
			check(ctx)
		}
		for _, e := range t.entrants {
			result.Series = append(result.Series, e.Series)
		}
	}
	for _, f := range trials[0].figures {
		result.Figures = append(result.Figures, []string{f.label, f.text()})
	}
	b.report.Cases = append(b.report.Cases, result)
}

// runTool runs a program to its end, and shows its output only if it fails.
func runTool(cmd *exec.Cmd) {
	if output, err := cmd.CombinedOutput(); err != nil {
		failf("%s: %w\n%s", cmd, err, output)
	}
}
