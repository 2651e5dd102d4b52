package main

import (
	"bytes"
	"context"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/redis/go-redis/v9"
	"github.com/tidwall/gjson"

	"github.com/feedline/feedline/bench/load"
)

// enterRival starts another way to serve the warm page, and enters it.
func (s *site) enterRival(ctx context.Context, name string) *entrant {
	var srv *server
	query := pageQuery
	switch name {
	case "floor":
		return s.enterFloor(ctx)
	case "batched":
		srv = s.startRival(ctx, "Batched", exec.Command(programDir+"batched"))
	case "postgraphile":
		srv = s.startPostGraphile(ctx)
		query = postgraphileQuery
	}
	return s.enterPage(ctx, srv.name, srv, load.Operation{Query: query}, s.checkEntries)
}

// enterFloor enters a server that answers every request with a typical one of Feedline's replies.
func (s *site) enterFloor(ctx context.Context) *entrant {
	bodies := s.checkReplies(ctx, s.feedline, load.Operation{Query: pageQuery}, s.checkEntries)
	file := filepath.Join(s.stack.Dir, "floor.json")
	failOn(os.WriteFile(file, ofMeanSize(bodies), 0o600))
	srv := s.startRival(ctx, "Floor", exec.Command(programDir+"floor"), "BODY_FILE="+file)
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
func (s *site) fillPlainInboxes(ctx context.Context) {
	log.Print("filling plain inboxes")
	followers := s.readersBy(ctx, `SELECT target_id, follower_id FROM follows WHERE follower_id = ANY ($1) ORDER BY 2`)
	silencers := s.readersBy(ctx, `SELECT hidden_id, user_id FROM hidden_users WHERE user_id = ANY ($1) ORDER BY 2`)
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
	must(pgx.ForEachRow(rows, []any{&id, &created, &author, &subject, &topics, &rootAuthor, &private}, func() error {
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
	}))

	for group := range slices.Chunk(s.readers, 100) {
		pipe := s.redis.Pipeline()
		for _, reader := range group {
			if len(inboxes[reader]) > 0 {
				pipe.ZAdd(ctx, plainInboxKey(reader), inboxes[reader]...)
			}
		}
		must(pipe.Exec(ctx))
	}
}

// readersBy groups the second column of a query about the readers by its first.
func (s *site) readersBy(ctx context.Context, query string) map[int64][]int64 {
	groups := map[int64][]int64{}
	var key, reader int64
	rows, _ := s.db.Query(ctx, query, s.readers)
	must(pgx.ForEachRow(rows, []any{&key, &reader}, func() error {
		groups[key] = append(groups[key], reader)
		return nil
	}))
	return groups
}

const postgraphileDir = "bench/postgraphile"

func (s *site) startPostGraphile(ctx context.Context) *server {
	log.Print("fetching PostGraphile")
	runTool(exec.CommandContext(ctx, "make", postgraphileDir+"/node_modules/.package-lock.json"))
	api := must(os.ReadFile(filepath.Join(postgraphileDir, "api.sql")))
	execAll(ctx, s.db, string(api))
	best := s.chooseFeedFunction(ctx)
	manifest := must(os.ReadFile(filepath.Join(postgraphileDir, "node_modules", "postgraphile", "package.json")))
	s.report.Setup = append(s.report.Setup, fmt.Sprintf("PostGraphile: version %s on Node.js %s, with `%s` as its feed.",
		gjson.GetBytes(manifest, "version"), bytes.TrimSpace(must(exec.CommandContext(ctx, "node", "--version").Output())), best))
	return s.startRival(ctx, "PostGraphile", exec.Command("node", filepath.Join(postgraphileDir, "server.js")),
		"NODE_ENV=production", "GRAPHILE_ENV=production", fmt.Sprint("WORKERS=", runtime.NumCPU()))
}

// chooseFeedFunction makes the faster of api.sql's formulations the one that the feed calls.
func (s *site) chooseFeedFunction(ctx context.Context) (best string) {
	fastest := waitTimeout
	// Each is tried twice, so that neither pays for cold buffers.
	for _, function := range []string{"api.scan", "api.merge", "api.scan", "api.merge"} {
		start := time.Now()
		must(s.db.Exec(ctx, `SELECT `+function+`(reader) FROM unnest($1::bigint[]) reader`, s.sample(checkedReaders)))
		if took := time.Since(start); took < fastest {
			best, fastest = function, took
		}
	}
	execAll(ctx, s.db, `ALTER FUNCTION `+best+` RENAME TO page`)
	return best
}
