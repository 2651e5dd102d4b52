package main

import (
	"context"
	"errors"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/redis/go-redis/v9"
	"github.com/tidwall/gjson"

	"github.com/feedline/feedline/bench/load"
)

// enterRival starts another way to serve the warm page, and enters it.
func (s *site) enterRival(ctx context.Context, name string) (*entrant, error) {
	var srv *server
	var err error
	query := pageQuery
	switch name {
	case "floor":
		return s.enterFloor(ctx)
	case "batched":
		srv, err = s.startRival(ctx, "Batched", exec.Command(programDir+"batched"))
	case "postgraphile":
		srv, err = s.startPostGraphile(ctx)
		query = postgraphileQuery
	}
	if err != nil {
		return nil, err
	}
	return s.enterPage(ctx, srv.name, srv, load.Operation{Query: query}, s.checkEntries)
}

// enterFloor enters a server that answers every request with a typical one of Feedline's replies.
func (s *site) enterFloor(ctx context.Context) (*entrant, error) {
	bodies, err := s.checkReplies(ctx, s.feedline, load.Operation{Query: pageQuery}, s.checkEntries)
	if err != nil {
		return nil, err
	}
	file := filepath.Join(s.stack.Dir, "floor.json")
	if err := os.WriteFile(file, ofMeanSize(bodies), 0o600); err != nil {
		return nil, err
	}
	srv, err := s.startRival(ctx, "Floor", exec.Command(programDir+"floor"), "BODY_FILE="+file)
	if err != nil {
		return nil, err
	}
	var requests []load.Request
	for _, reader := range s.readers {
		requests = append(requests, load.NewRequest("/?"+strconv.FormatInt(reader, 10), s.token(reader), pageQuery, nil))
	}
	return s.enterLoad(ctx, srv.name, srv, requests)
}

const plainInboxSize = 800

func plainInboxKey(reader int64) string { return "inbox:" + strconv.FormatInt(reader, 10) }

// fillPlainInboxes gives each reader the sorted set that Batched and Floor read, as fan-out on write would
// have left it. Mutes, blocks and privacy are applied here, so a read has little left to check.
func (s *site) fillPlainInboxes(ctx context.Context) error {
	log.Print("filling plain inboxes")
	followers, err := s.readersBy(ctx, `SELECT target_id, follower_id FROM follows WHERE follower_id = ANY ($1) ORDER BY 2`)
	if err != nil {
		return err
	}
	silencers, err := s.readersBy(ctx, `SELECT hidden_id, user_id FROM hidden_users WHERE user_id = ANY ($1) ORDER BY 2`)
	if err != nil {
		return err
	}
	among := func(readers []int64, reader int64) bool {
		_, found := slices.BinarySearch(readers, reader)
		return found
	}

	var (
		id, created, author, subject, rootAuthor int64
		topics                                   []int64
		private                                  bool
	)
	admits := func(reader int64) bool {
		return reader != author && !among(silencers[author], reader) &&
			(!among(silencers[rootAuthor], reader) || among(followers[subject], reader)) &&
			(!private || reader == rootAuthor || among(followers[rootAuthor], reader))
	}
	inboxes := make([][]redis.Z, len(s.readers)+1)
	rows, _ := s.db.Query(ctx, `
		SELECT p.id, p.created_ms, p.author_id, coalesce(p.subject_id, 0), p.topic_ids, root.id, root.is_private
		FROM posts p JOIN users root ON root.id = `+rootAuthorSQL+` ORDER BY p.created_ms DESC, p.id DESC`)
	if _, err := pgx.ForEachRow(rows, []any{&id, &created, &author, &subject, &topics, &rootAuthor, &private}, func() error {
		post := redis.Z{Score: float64(created), Member: id}
		for _, source := range append(topics, author, subject) {
			for _, reader := range followers[source] {
				inbox := inboxes[reader]
				if n := len(inbox); n < plainInboxSize && (n == 0 || inbox[n-1] != post) && admits(reader) {
					inboxes[reader] = append(inbox, post)
				}
			}
		}
		return nil
	}); err != nil {
		return err
	}

	for group := range slices.Chunk(s.readers, 100) {
		pipe := s.redis.Pipeline()
		for _, reader := range group {
			if len(inboxes[reader]) > 0 {
				pipe.ZAdd(ctx, plainInboxKey(reader), inboxes[reader]...)
			}
		}
		if _, err := pipe.Exec(ctx); err != nil {
			return err
		}
	}
	return nil
}

// readersBy groups the second column of a query about the readers by its first.
func (s *site) readersBy(ctx context.Context, query string) (map[int64][]int64, error) {
	groups := map[int64][]int64{}
	var key, reader int64
	rows, _ := s.db.Query(ctx, query, s.readers)
	_, err := pgx.ForEachRow(rows, []any{&key, &reader}, func() error {
		groups[key] = append(groups[key], reader)
		return nil
	})
	return groups, err
}

const (
	postgraphileDir = "bench/postgraphile"
	privateNodeDir  = "bin/tools/node"
	minNode         = 22
)

// installPostGraphile finds Node.js, and fetches the locked packages unless they are there.
func (b *bench) installPostGraphile(ctx context.Context) (err error) {
	if b.Node, err = findNode(ctx, b.Node); err != nil {
		return fmt.Errorf("PostGraphile needs Node.js %d or later: %w; set NODE to one, or leave PostGraphile out with --rivals batched,floor", minNode, err)
	}
	if b.Node, err = filepath.Abs(b.Node); err != nil {
		return err
	}
	lock, err := os.Stat(filepath.Join(postgraphileDir, "package-lock.json"))
	if err != nil {
		return err
	}
	installed, err := os.Stat(filepath.Join(postgraphileDir, "node_modules", ".package-lock.json"))
	if err == nil && !installed.ModTime().Before(lock.ModTime()) {
		return nil
	}
	log.Print("fetching PostGraphile")
	npm, err := exec.LookPath(filepath.Join(filepath.Dir(b.Node), "npm"))
	if err != nil {
		npm = "npm"
	}
	cmd := exec.CommandContext(ctx, npm, "ci", "--ignore-scripts")
	cmd.Dir = postgraphileDir
	cmd.Env = append(os.Environ(), "PATH="+filepath.Dir(b.Node)+string(os.PathListSeparator)+os.Getenv("PATH"))
	return runTool(cmd)
}

func findNode(ctx context.Context, chosen string) (string, error) {
	if chosen != "" {
		return checkNode(ctx, chosen)
	}
	private := filepath.Join(privateNodeDir, "bin", "node")
	for _, node := range []string{"node", private} {
		if path, err := checkNode(ctx, node); err == nil {
			return path, nil
		}
	}
	if _, err := exec.LookPath("micromamba"); err != nil {
		return "", errors.New("there is none, and no micromamba to install one")
	}
	log.Print("installing Node.js in ", privateNodeDir)
	if err := runTool(exec.CommandContext(ctx, "micromamba", "create", "--yes", "--prefix", "./"+privateNodeDir,
		"--channel", "conda-forge", fmt.Sprint("nodejs>=", minNode))); err != nil {
		return "", err
	}
	return checkNode(ctx, private)
}

func checkNode(ctx context.Context, node string) (string, error) {
	version, major := toolOutput(ctx, node, "--version"), 0
	if _, err := fmt.Sscanf(version, "v%d", &major); err != nil {
		return "", fmt.Errorf("%s does not run", node)
	}
	if major < minNode {
		return "", fmt.Errorf("%s is %s", node, version)
	}
	return exec.LookPath(node)
}

// toolOutput returns what a program prints, or nothing if it fails.
func toolOutput(ctx context.Context, program string, args ...string) string {
	output, _ := exec.CommandContext(ctx, program, args...).Output()
	return strings.TrimSpace(string(output))
}

func (s *site) startPostGraphile(ctx context.Context) (*server, error) {
	if err := s.installPostGraphile(ctx); err != nil {
		return nil, err
	}
	api, err := os.ReadFile(filepath.Join(postgraphileDir, "api.sql"))
	if err != nil {
		return nil, err
	}
	if err := execAll(ctx, s.db, string(api)); err != nil {
		return nil, err
	}
	best, err := s.chooseFeedFunction(ctx)
	if err != nil {
		return nil, err
	}
	manifest, err := os.ReadFile(filepath.Join(postgraphileDir, "node_modules", "postgraphile", "package.json"))
	if err != nil {
		return nil, err
	}
	s.report.Setup = append(s.report.Setup, fmt.Sprintf("PostGraphile: version %s on Node.js %s, with `%s` as its feed.",
		gjson.GetBytes(manifest, "version"), toolOutput(ctx, s.Node, "--version"), best))
	return s.startRival(ctx, "PostGraphile", exec.Command(s.Node, filepath.Join(postgraphileDir, "server.js")),
		"NODE_ENV=production", "GRAPHILE_ENV=production", fmt.Sprint("WORKERS=", runtime.NumCPU()))
}

// chooseFeedFunction makes the faster of api.sql's formulations the one that the feed calls.
func (s *site) chooseFeedFunction(ctx context.Context) (best string, err error) {
	fastest := waitTimeout
	// Each is tried twice, so that neither pays for cold buffers.
	for _, function := range []string{"api.scan", "api.merge", "api.scan", "api.merge"} {
		start := time.Now()
		if _, err := s.db.Exec(ctx, `SELECT `+function+`(reader) FROM unnest($1::bigint[]) reader`, s.sample(checkedReaders)); err != nil {
			return "", err
		}
		if took := time.Since(start); took < fastest {
			best, fastest = function, took
		}
	}
	return best, execAll(ctx, s.db, `ALTER FUNCTION `+best+` RENAME TO page`)
}
