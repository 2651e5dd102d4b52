package main

import (
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"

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
