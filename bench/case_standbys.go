package main

import (
	"cmp"
	"context"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/feedline/feedline/bench/load"
	"github.com/feedline/feedline/bench/stats"
	"github.com/feedline/feedline/internal/cli/localstack/daemon"
)

const (
	userPageQuery = `query ($id: ID) { user(id: $id) { ` + userFields + ` followerCount viewerIsFollowing posts { nodes { ` + postFields + ` viewerHasLiked } } } }`
	threadQuery   = `query ($id: ID!) { node(id: $id) { ... on Post { ` + postFields + ` }
		... on Commentable { comments(topLevelOnly: true, oldestFirst: true) { nodes { id content author { id name } viewerHasLiked replyCount } } } } }`

	// A turn sends this many groups of 20 requests: 14 warm pages, 3 profiles, 2 threads and a cold page.
	mixGroups = 200
)

// prepareStandbys compares the primary's CPU time for a mix of reads, with two standbys and without.
func prepareStandbys(ctx context.Context, s *site) {
	if s.build.isOther {
		return
	}
	var urls []string
	for range 2 {
		url := s.startStandby(ctx)
		urls = append(urls, url)
	}
	threads := s.queryIDs(ctx, `SELECT id FROM posts WHERE kind = 'blog' AND comment_count > 0 ORDER BY id DESC LIMIT 2000`)
	unseen := firstUsers(s.users - 1)[len(s.readers):]
	groups := min(mixGroups, len(unseen)/(2*(s.Rounds+1)))
	if groups == 0 {
		failf("there are more rounds than unseen users")
	}
	mix := func() (requests []load.Request) {
		for n := range 20 * groups {
			reader := s.readers[n%len(s.readers)]
			switch place := n % 20; {
			case place < 14:
				requests = append(requests, s.request(reader, pageQuery, nil))
			case place < 17:
				requests = append(requests, s.request(reader, userPageQuery, map[string]any{"id": userID(s.readers[(7*n+1)%len(s.readers)])}))
			case place < 19:
				requests = append(requests, s.request(reader, threadQuery, map[string]any{"id": blogID(threads[n%len(threads)])}))
			default:
				requests, unseen = append(requests, s.request(unseen[0], pageQuery, nil)), unseen[1:]
			}
		}
		return requests
	}

	enter := func(name string, env ...string) *entrant {
		s.startWarmFeedline(ctx, env...)
		srv := s.feedline
		turn := func(ctx context.Context) load.Result {
			result := must((&load.Load{Addr: srv.addr, Clients: s.Clients, Requests: mix()}).Once(ctx))
			srv.awaitRebuilds(ctx)
			return result
		}
		turn(ctx)
		s.checkReplies(ctx, srv, load.Operation{Query: pageQuery}, s.checkEntries)
		return s.enter(name, srv, turn)
	}
	alone := enter("The primary alone")
	shared := enter("With two standbys", "FEEDLINE_STANDBY_URLS="+strings.Join(urls, ","))
	s.show("The primary's CPU time with two standbys, against alone", " ×", func() stats.Rounds { return shared.Postgres.Over(alone.Postgres) })
	s.show("CPU time for a request without standbys: the primary", " µs", func() stats.Rounds { return alone.Postgres })
	s.show("With standbys: the primary", " µs", func() stats.Rounds { return shared.Postgres })
	s.show("With standbys: the standbys", " µs", func() stats.Rounds { return shared.standbys })
	s.show("With standbys: the process", " µs", func() stats.Rounds { return shared.Server })
	s.show("With standbys: Redis", " µs", func() stats.Rounds { return shared.Redis })
}

// startStandby copies the PostgreSQL server to a streaming standby that lasts until the case ends, and returns the site's URL there.
func (s *site) startStandby(ctx context.Context) (url string) {
	log.Print("making a standby")
	var programs, database string
	failOn(s.db.QueryRow(ctx, `SELECT setting, current_database() FROM pg_config WHERE name = 'BINDIR'`).Scan(&programs, &database))
	dir := must(os.MkdirTemp("", "feedline-standby-"))
	server, data := daemon.Postgres(dir, "shared_buffers=256MB", "max_connections=200", "jit=off", "random_page_cost=1.1"), filepath.Join(dir, "postgres")
	s.onClose(func() { logFailure("remove the standby in "+dir, cmp.Or(server.Stop(), os.RemoveAll(dir))) })
	copyData := exec.CommandContext(ctx, filepath.Join(programs, "pg_basebackup"),
		"--dbname", s.url, "--pgdata", data, "--write-recovery-conf", "--checkpoint=fast", "--no-sync", "--no-manifest")
	runTool(copyData)
	failOn(os.Remove(filepath.Join(data, ".s.PGSQL.5432.lock"))) // The primary's socket is in its data folder.

	if os.Geteuid() == 0 { // PostgreSQL then runs as another user, who must reach the primary's socket too.
		chown := exec.CommandContext(ctx, "chown", "-R", "--reference", filepath.Join(s.stack.Dir, "postgres"), data)
		runTool(chown)
		failOn(os.Chmod(s.stack.Dir, 0o711))
	}
	failOn(server.Ensure(ctx))
	s.standbyPIDs = append(s.standbyPIDs, daemonPID(dir, "postgres"))
	return daemon.PostgresURL(dir, database)
}
