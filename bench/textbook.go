package main

import (
	"context"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"

	"github.com/jackc/pgx/v5"
	"github.com/redis/go-redis/v9"

	"github.com/feedline/feedline/bench/load"
)

const plainInboxSize = 800

func plainInboxKey(reader int64) string { return "inbox:" + strconv.FormatInt(reader, 10) }

func (s *site) startTextbook(ctx context.Context) (*server, error) {
	if err := s.fillPlainInboxes(ctx); err != nil {
		return nil, err
	}
	return s.startRival(ctx, "Textbook", exec.Command(programDir+"textbook"))
}

// startFloor starts a floor that always answers with body, and gives its load.
func (s *site) startFloor(ctx context.Context, body []byte) (*server, *load.Load, error) {
	if err := s.fillPlainInboxes(ctx); err != nil {
		return nil, nil, err
	}
	file := filepath.Join(s.stack.Dir, "floor.json")
	if err := os.WriteFile(file, body, 0o600); err != nil {
		return nil, nil, err
	}
	srv, err := s.startRival(ctx, "Floor", exec.Command(programDir+"floor"), "BODY_FILE="+file)
	if err != nil {
		return nil, nil, err
	}
	l := &load.Load{Addr: srv.addr, Clients: s.Clients}
	for _, reader := range s.readers {
		l.Requests = append(l.Requests, load.NewRequest("/?"+strconv.FormatInt(reader, 10), s.token(reader), pageQuery, nil))
	}
	return srv, l, nil
}

// fillPlainInboxes gives each reader the sorted set that fan-out on write would have left them.
func (s *site) fillPlainInboxes(ctx context.Context) error {
	if s.filled {
		return nil
	}
	s.filled = true
	log.Print("filling the textbook's inboxes")
	followers := map[int64][]int64{}
	var follower, target int64
	rows, _ := s.db.Query(ctx, `SELECT follower_id, target_id FROM follows WHERE follower_id = ANY ($1)`, s.readers)
	if _, err := pgx.ForEachRow(rows, []any{&follower, &target}, func() error {
		followers[target] = append(followers[target], follower)
		return nil
	}); err != nil {
		return err
	}

	inboxes := make([][]redis.Z, len(s.readers)+1)
	var id, created, author, subject int64
	rows, _ = s.db.Query(ctx, `SELECT id, created_ms, author_id, coalesce(subject_id, 0) FROM posts ORDER BY created_ms DESC, id DESC`)
	if _, err := pgx.ForEachRow(rows, []any{&id, &created, &author, &subject}, func() error {
		post := redis.Z{Score: float64(created), Member: id}
		for _, source := range []int64{author, subject} {
			for _, reader := range followers[source] {
				inbox := inboxes[reader]
				if n := len(inbox); reader != author && n < plainInboxSize && (n == 0 || inbox[n-1] != post) {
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
