package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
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
func prepareStandbys(ctx context.Context, s *site) error {
	if s.build.isOther {
		return nil
	}
	var urls []string
	for range 2 {
		url, err := s.startStandby(ctx)
		if err != nil {
			return err
		}
		urls = append(urls, url)
	}
	threads, err := s.queryIDs(ctx, `SELECT id FROM posts WHERE kind = 'blog' AND comment_count > 0 ORDER BY id DESC LIMIT 2000`)
	if err != nil {
		return err
	}
	unseen := firstUsers(s.users - 1)[len(s.readers):]
	groups := min(mixGroups, len(unseen)/(2*(s.Rounds+1)))
	if groups == 0 {
		return errors.New("there are more rounds than unseen users")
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

	enter := func(name string, env ...string) (*entrant, error) {
		if err := s.startWarmFeedline(ctx, env...); err != nil {
			return nil, err
		}
		srv := s.feedline
		turn := func(ctx context.Context) (load.Result, error) {
			result, err := (&load.Load{Addr: srv.addr, Clients: s.Clients, Requests: mix()}).Once(ctx)
			return result, cmp.Or(err, srv.awaitRebuilds(ctx))
		}
		_, err := turn(ctx)
		if err == nil {
			_, err = s.checkReplies(ctx, srv, load.Operation{Query: pageQuery}, s.checkEntries)
		}
		return s.enter(name, srv, turn), err
	}
	alone, err := enter("The primary alone")
	if err != nil {
		return err
	}
	shared, err := enter("With two standbys", "FEEDLINE_STANDBY_URLS="+strings.Join(urls, ","))
	if err != nil {
		return err
	}
	s.show("The primary's CPU time with two standbys, against alone", " ×", func() stats.Rounds { return shared.Postgres.Over(alone.Postgres) })
	s.show("CPU time for a request without standbys: the primary", " µs", func() stats.Rounds { return alone.Postgres })
	s.show("With standbys: the primary", " µs", func() stats.Rounds { return shared.Postgres })
	s.show("With standbys: the standbys", " µs", func() stats.Rounds { return shared.standbys })
	s.show("With standbys: the process", " µs", func() stats.Rounds { return shared.Server })
	s.show("With standbys: Redis", " µs", func() stats.Rounds { return shared.Redis })
	return nil
}

// startStandby copies the PostgreSQL server to a streaming standby that lasts until the case ends, and returns the site's URL there.
func (s *site) startStandby(ctx context.Context) (url string, err error) {
	log.Print("making a standby")
	var programs, database string
	if err := s.db.QueryRow(ctx, `SELECT setting, current_database() FROM pg_config WHERE name = 'BINDIR'`).Scan(&programs, &database); err != nil {
		return "", err
	}
	dir, err := os.MkdirTemp("", "feedline-standby-")
	if err != nil {
		return "", err
	}
	server, data := daemon.Postgres(dir, "shared_buffers=256MB", "max_connections=200", "jit=off", "random_page_cost=1.1"), filepath.Join(dir, "postgres")
	s.onClose(func() {
		if err := cmp.Or(server.Stop(), os.RemoveAll(dir)); err != nil {
			log.Printf("cannot remove the standby in %s: %v", dir, err)
		}
	})
	copyData := exec.CommandContext(ctx, filepath.Join(programs, "pg_basebackup"),
		"--dbname", s.url, "--pgdata", data, "--write-recovery-conf", "--checkpoint=fast", "--no-sync", "--no-manifest")
	if err := runTool(copyData); err != nil {
		return "", err
	}
	if err := os.Remove(filepath.Join(data, ".s.PGSQL.5432.lock")); err != nil { // The primary's socket is in its data folder.
		return "", err
	}
	if os.Geteuid() == 0 { // PostgreSQL then runs as another user, who must reach the primary's socket too.
		chown := exec.CommandContext(ctx, "chown", "-R", "--reference", filepath.Join(s.stack.Dir, "postgres"), data)
		if err := cmp.Or(runTool(chown), os.Chmod(s.stack.Dir, 0o711)); err != nil {
			return "", err
		}
	}
	if err := server.Ensure(ctx); err != nil {
		return "", fmt.Errorf("start a standby: %w", err)
	}
	s.standbyPIDs = append(s.standbyPIDs, daemonPID(dir, "postgres"))
	return daemon.PostgresURL(dir, database), nil
}
