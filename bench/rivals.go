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

// enterRival starts another way to serve the warm page, and enters it. The floor answers with floorBody.
func (s *site) enterRival(ctx context.Context, name string, floorBody []byte) (*entrant, error) {
	var srv *server
	var err error
	query := pageQuery
	switch name {
	case "floor":
		return s.enterFloor(ctx, floorBody)
	case "batched":
		srv, err = s.startRival(ctx, "Batched", exec.Command(programDir+"batched"))
	case "postgraphile":
		srv, err = s.startPostGraphile(ctx)
		query = postgraphileQuery
	}
	if err != nil {
		return nil, err
	}
	e, _, err := s.enterPage(ctx, srv.name, srv, load.Operation{Query: query}, s.checkEntries)
	return e, err
}

func (s *site) enterFloor(ctx context.Context, body []byte) (*entrant, error) {
	file := filepath.Join(s.stack.Dir, "floor.json")
	if err := os.WriteFile(file, body, 0o600); err != nil {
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
