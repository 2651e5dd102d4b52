package main

import (
	"context"
	"crypto/sha256"
	"fmt"
	"io/fs"
	"log"
	"os"
	"os/exec"
	"runtime/debug"
	"strings"
	"time"

	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/feedline/feedline/bench/dataset"
	"github.com/feedline/feedline/migrations"
)

// seed returns the name of a database that holds the data set in the schema of the trial's build. It loads
// the data unless an earlier case or run has left it there.
func (t *trial) seed(ctx context.Context, scale float64) string {
	name := t.build.seedName(scale)
	var kept bool
	failOn(t.admin.QueryRow(ctx, `SELECT EXISTS (SELECT FROM pg_database WHERE datname = $1)`, name).Scan(&kept))
	if kept {
		return name
	}

	log.Printf("loading the data set at scale %g", scale)
	defer debug.FreeOSMemory()
	// The database gets its name only once it is fully loaded.
	execAll(ctx, t.admin, `DROP DATABASE IF EXISTS loading (FORCE)`, `CREATE DATABASE loading`)
	t.load(ctx, t.databaseURL("loading"), dataset.Generate(scale))
	execAll(ctx, t.admin, `ALTER DATABASE loading RENAME TO `+name, `CHECKPOINT`)
	return name
}

// seedName returns a name that changes with anything that would load differently. For this tree's Feedline
// that is its migrations, so that --keep outlasts a change to the code. For any other it is the whole binary.
func (b *build) seedName(scale float64) string {
	hash := sha256.New()
	fmt.Fprintln(hash, dataset.Version, scale, b.name)
	if b.binary != compiledFeedline || b.isOther {
		hash.Write(must(os.ReadFile(b.binary)))
	} else {
		for _, file := range must(fs.Glob(migrations.Files, "*.sql")) {
			hash.Write(must(fs.ReadFile(migrations.Files, file)))
		}
	}
	return fmt.Sprintf("seed_%.6x", hash.Sum(nil))
}

func (t *trial) load(ctx context.Context, url string, data *dataset.Data) {
	db := must(pgxpool.New(ctx, url))
	defer db.Close()
	s := &site{trial: &trial{bench: t.bench, build: t.build}, url: url, db: db}
	s.migrate(ctx)
	failOn(data.Load(ctx, db))
	s.migrate(ctx) // It indexes the names for search.
	s.indexPosts(ctx)
	execAll(ctx, db, `TRUNCATE changes`, `VACUUM ANALYZE`)
}

func (s *site) migrate(ctx context.Context) {
	cmd := exec.CommandContext(ctx, s.build.binary, "migrate")
	cmd.Env = []string{"DATABASE_URL=" + s.url, "REDIS_URL=" + s.stack.RedisURL}
	runTool(cmd)
}

// indexPosts runs Feedline until its workers have indexed every post for search, if the build has that.
func (s *site) indexPosts(ctx context.Context) {
	defer s.close()
	if !s.hasTable(ctx, "unindexed_posts") {
		return
	}
	log.Print("indexing the posts")
	s.startFeedline(ctx)
	for s.isTrue(ctx, `SELECT EXISTS (SELECT FROM unindexed_posts)`) {
		sleep(ctx, time.Second)
	}
}

func (b *bench) databaseURL(name string) string {
	return strings.Replace(b.stack.DatabaseURL, "/feedline?", "/"+name+"?", 1)
}

func execAll(ctx context.Context, db *pgxpool.Pool, statements ...string) {
	for _, statement := range statements {
		must(db.Exec(ctx, statement))
	}
}
