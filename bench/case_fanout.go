package main

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/feedline/feedline/bench/load"
)

// burst is how many posts are published before waiting for their delivery.
const burst = 100

// prepareFanout times how fast posts reach inboxes, against bare ZADDs. An operation is one post added to one inbox.
func prepareFanout(ctx context.Context, s *site) error {
	author, err := s.addAuthor(ctx, `SELECT unnest($1::bigint[])`, s.readers)
	if err != nil {
		return err
	}
	if err := s.startWarmFeedline(ctx); err != nil {
		return err
	}
	publishes := &load.Load{Addr: s.feedline.addr, Clients: 4}
	for range burst {
		publishes.Requests = append(publishes.Requests, s.request(author, publishQuery, nil))
	}
	deliver := func(ctx context.Context) (load.Result, error) {
		start := time.Now()
		_, err := publishes.Once(ctx)
		if err == nil {
			err = s.awaitDelivery(ctx)
		}
		return load.Result{Count: burst * len(s.readers), Elapsed: time.Since(start)}, err
	}
	// Two bursts warm the server, and fill any inbox that was short of the default window.
	for range 2 {
		if _, err := deliver(ctx); err != nil {
			return err
		}
	}
	feedline := s.enter("Feedline", s.feedline, s.repeated(deliver))
	s.afterTurns(s.checkPushed)
	if s.build.isOther {
		return nil
	}
	copies, err := s.copyInboxes(ctx)
	if err != nil {
		return err
	}
	raw := s.enter("Raw ZADD", nil, s.repeated(copies.add))
	s.showRateRatio("Rate against raw pipelined ZADD", feedline, raw)
	return nil
}

// checkPushed fails unless every post was pushed to the inboxes, and the pages are still right.
func (s *site) checkPushed(ctx context.Context) error {
	var skipped bool
	if err := s.db.QueryRow(ctx, `SELECT EXISTS (SELECT FROM pulled)`).Scan(&skipped); err != nil {
		return err
	}
	if skipped {
		return errors.New("some posts were pulled, not pushed, so there is no rate to report")
	}
	_, err := s.checkReplies(ctx, s.feedline, load.Operation{Query: pageQuery}, s.checkEntries)
	return err
}

// rawSets are sorted sets that the benchmark writes itself.
type rawSets struct {
	redis *redis.Client
	keys  []string
	posts int
}

func (s *site) copyInboxes(ctx context.Context) (*rawSets, error) {
	inboxes, err := s.inboxKeys(ctx)
	if err != nil {
		return nil, err
	}
	sets, pipe := &rawSets{redis: s.redis}, s.redis.Pipeline()
	for _, inbox := range inboxes {
		sets.keys = append(sets.keys, "raw:"+inbox)
		pipe.Copy(ctx, inbox, "raw:"+inbox, 0, true)
	}
	_, err = pipe.Exec(ctx)
	return sets, err
}

// add times one new member for each set, and then trims the sets to their size.
func (r *rawSets) add(ctx context.Context) (load.Result, error) {
	r.posts++
	start, pipe := time.Now(), r.redis.Pipeline()
	post := redis.Z{Score: float64(start.UnixMilli()), Member: fmt.Sprintf("%016dr", r.posts)}
	for _, key := range r.keys {
		pipe.ZAdd(ctx, key, post)
	}
	if _, err := pipe.Exec(ctx); err != nil {
		return load.Result{}, err
	}
	result := load.Result{Count: len(r.keys), Elapsed: time.Since(start)}
	for _, key := range r.keys {
		pipe.ZRemRangeByRank(ctx, key, 0, 0)
	}
	_, err := pipe.Exec(ctx)
	return result, err
}
