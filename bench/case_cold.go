package main

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/feedline/feedline/bench/load"
)

// coldGap leaves time for the inbox that a cold read has built in the background, so that it does
// not slow the next read.
const coldGap = 20 * time.Millisecond

// prepareCold times the first page of readers whom Feedline has never seen, against the oracle's query.
func prepareCold(ctx context.Context, s *site) error {
	// Other readers have warmed the server's caches.
	if err := s.startWarmFeedline(ctx); err != nil {
		return err
	}
	warming := &load.Load{Addr: s.feedline.addr, Clients: s.Clients, Requests: s.asEach(s.readers, load.Operation{Query: pageQuery})}
	if _, err := warming.Once(ctx); err != nil {
		return err
	}
	unseen := firstUsers(s.users - 1)[len(s.readers):]
	perRound := min(len(unseen)/s.Rounds, int(s.turn()/coldGap))
	if perRound == 0 {
		return errors.New("there are more rounds than unseen users")
	}

	want := map[int64][]entry{}
	var read []int64 // by Feedline in this round, and then by the oracle
	feedline := s.enter("Feedline", s.feedline, func(ctx context.Context) (load.Result, error) {
		client, err := load.Dial(s.feedline.addr)
		if err != nil {
			return load.Result{}, err
		}
		defer client.Close()
		result, err := s.oneByOne(ctx, perRound, coldGap, func(n int) (time.Duration, error) {
			body, took, err := client.Do(s.request(unseen[n], pageQuery, nil))
			if err == nil && !s.build.isOther {
				err = expectPage(body, want[unseen[n]])
			}
			if err != nil {
				return 0, fmt.Errorf("reader %d: %w", unseen[n], err)
			}
			return took, nil
		})
		read, unseen = unseen[:result.Count], unseen[result.Count:]
		return result, err
	})
	if s.build.isOther {
		return nil
	}

	// An untimed pass finds the right pages, and leaves PostgreSQL as warm for the oracle as for Feedline.
	for _, reader := range unseen[:perRound*s.Rounds] {
		page, err := s.oracle(ctx, reader)
		if err != nil {
			return err
		}
		want[reader] = page
	}
	oracle := s.enter("Plain SQL", nil, func(ctx context.Context) (load.Result, error) {
		return s.oneByOne(ctx, len(read), coldGap, func(n int) (time.Duration, error) {
			start := time.Now()
			_, err := s.oracle(ctx, read[n])
			return time.Since(start), err
		})
	})
	s.showLatencyRatio("Cold page, median time against plain SQL", feedline, oracle)
	return nil
}
