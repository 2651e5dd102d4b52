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
	"github.com/feedline/feedline/internal/base/pace"
	"github.com/feedline/feedline/migrations"
)

// seed returns the name of a database that holds the data set in the schema of the trial's build. It loads
// the data unless an earlier case or run has left it there.
func (t *trial) seed(ctx context.Context, scale float64) (string, error) {
	name, err := t.build.seedName(scale)
	if err != nil {
		return "", err
	}
	var kept bool
	if err := t.admin.QueryRow(ctx, `SELECT EXISTS (SELECT FROM pg_database WHERE datname = $1)`, name).Scan(&kept); err != nil || kept {
		return name, err
	}

	log.Printf("loading the data set at scale %g", scale)
	defer debug.FreeOSMemory()
	// The database gets its name only once it is fully loaded.
	if err := execAll(ctx, t.admin, `DROP DATABASE IF EXISTS loading (FORCE)`, `CREATE DATABASE loading`); err != nil {
		return "", err
	}
	if err := t.load(ctx, t.databaseURL("loading"), dataset.Generate(scale)); err != nil {
		return "", err
	}
	return name, execAll(ctx, t.admin, `ALTER DATABASE loading RENAME TO `+name, `CHECKPOINT`)
}

// seedName returns a name that changes with anything that would load differently. For this tree's Feedline
// that is its migrations, so that --keep outlasts a change to the code. For any other it is the whole binary.
func (b *build) seedName(scale float64) (string, error) {
	hash := sha256.New()
	fmt.Fprintln(hash, dataset.Version, scale, b.name)
	if b.binary != compiledFeedline || b.isOther {
		program, err := os.ReadFile(b.binary)
		hash.Write(program)
		return fmt.Sprintf("seed_%.6x", hash.Sum(nil)), err
	}
	err := fs.WalkDir(migrations.Files, ".", func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		script, err := fs.ReadFile(migrations.Files, path)
		hash.Write(script)
		return err
	})
	return fmt.Sprintf("seed_%.6x", hash.Sum(nil)), err
}

func (t *trial) load(ctx context.Context, url string, data *dataset.Data) error {
	db, err := pgxpool.New(ctx, url)
	if err != nil {
		return err
	}
	defer db.Close()
	s := &site{trial: &trial{bench: t.bench, build: t.build}, url: url, db: db}
	if err := s.migrate(ctx); err != nil {
		return err
	}
	if err := data.Load(ctx, db); err != nil {
		return err
	}
	if err := s.migrate(ctx); err != nil { // It indexes the names for search.
		return err
	}
	if err := s.indexPosts(ctx); err != nil {
		return err
	}
	return execAll(ctx, db, `TRUNCATE changes`, `VACUUM ANALYZE`)
}

func (s *site) migrate(ctx context.Context) error {
	cmd := exec.CommandContext(ctx, s.build.binary, "migrate")
	cmd.Env = []string{"DATABASE_URL=" + s.url, "REDIS_URL=" + s.stack.RedisURL}
	return runTool(cmd)
}

// indexPosts runs Feedline until its workers have indexed every post for search, if the build has that.
func (s *site) indexPosts(ctx context.Context) error {
	defer s.close()
	if has, err := s.hasTable(ctx, "unindexed_posts"); !has {
		return err
	}
	log.Print("indexing the posts")
	err := s.startFeedline(ctx)
	for waiting := true; waiting && err == nil; {
		pace.Sleep(ctx, time.Second)
		err = s.db.QueryRow(ctx, `SELECT EXISTS (SELECT FROM unindexed_posts)`).Scan(&waiting)
	}
	return err
}

func (b *bench) databaseURL(name string) string {
	return strings.Replace(b.stack.DatabaseURL, "/feedline?", "/"+name+"?", 1)
}

func execAll(ctx context.Context, db *pgxpool.Pool, statements ...string) error {
	for _, statement := range statements {
		if _, err := db.Exec(ctx, statement); err != nil {
			return err
		}
	}
	return nil
}
