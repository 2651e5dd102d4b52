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

// fanout is the rate at which posts reach inboxes, against bare ZADDs.
func (b *bench) fanout(ctx context.Context, s *site) error {
	author, err := s.addAuthor(ctx, `SELECT unnest($1::bigint[])`, s.readers)
	if err != nil {
		return err
	}
	feedline, err := s.warmFeedline(ctx)
	if err != nil {
		return err
	}
	publishes := &load.Load{Addr: feedline.addr, Clients: 4}
	for range burst {
		publishes.Requests = append(publishes.Requests, b.request(author, publishQuery, nil))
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
	raw, err := s.copyInboxes(ctx)
	if err != nil {
		return err
	}

	series, err := b.compete(ctx, "Fan-out",
		entrant{name: feedline.name, server: feedline, turn: b.repeated(deliver)},
		entrant{name: "Raw ZADD", turn: b.repeated(raw.add)})
	if err != nil {
		return err
	}
	var skipped bool
	if err := s.db.QueryRow(ctx, `SELECT EXISTS (SELECT FROM pulled)`).Scan(&skipped); err != nil {
		return err
	}
	if skipped {
		return errors.New("some posts were pulled, not pushed, so there is no rate to report")
	}
	b.report.AtLeast("Fan-out, rate against raw pipelined ZADD", series[0].Rate.Over(series[1].Rate), 0.25, " ×")
	b.report.Note("Fan-out", "An operation is one post added to one inbox. An author whom all %s readers follow publishes %d posts at a time, "+
		"timed from the first request until none is undelivered. Raw ZADD sends one pipeline for each post to copies of those inboxes; "+
		"trimming them is left out of its rate, but not of its CPU time.", number(len(s.readers)), burst)
	_, err = s.checkPages(ctx, feedline, pageQuery)
	return err
}

// rawSets are sorted sets that the benchmark writes itself.
type rawSets struct {
	redis *redis.Client
	keys  []string
	posts int
}

func (s *site) copyInboxes(ctx context.Context) (*rawSets, error) {
	inboxes, err := s.redis.Keys(ctx, "feedline:*:inbox:*").Result()
	if err != nil {
		return nil, err
	}
	if len(inboxes) != len(s.readers) {
		return nil, fmt.Errorf("found %d inboxes in Redis for %d readers", len(inboxes), len(s.readers))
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
