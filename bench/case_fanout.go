package main

import (
	"context"
	"fmt"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/feedline/feedline/bench/load"
)

// burst is how many posts are published before waiting for their delivery.
const burst = 100

// prepareFanout times how fast posts reach inboxes, against bare ZADDs. An operation is one post added to one inbox.
func prepareFanout(ctx context.Context, s *site) {
	author := s.addAuthor(ctx, `SELECT unnest($1::bigint[])`, s.readers)
	s.startWarmFeedline(ctx)
	publishes := &load.Load{Addr: s.feedline.addr, Clients: 4}
	for range burst {
		publishes.Requests = append(publishes.Requests, s.request(author, publishQuery, nil))
	}
	deliver := func(ctx context.Context) load.Result {
		start := time.Now()
		must(publishes.Once(ctx))
		s.awaitDelivery(ctx)
		return load.Result{Count: burst * len(s.readers), Elapsed: time.Since(start)}
	}
	// Two bursts warm the server, and fill any inbox that was short of the default window.
	for range 2 {
		deliver(ctx)
	}
	feedline := s.enter("Feedline", s.feedline, s.repeated(deliver))
	s.afterTurns(s.checkPushed)
	if s.build.isOther {
		return
	}
	copies := s.copyInboxes(ctx)
	raw := s.enter("Raw ZADD", nil, s.repeated(copies.add))
	s.showRateRatio("Rate against raw pipelined ZADD", feedline, raw)
}

// checkPushed fails unless every post was pushed to the inboxes, and the pages are still right.
func (s *site) checkPushed(ctx context.Context) {
	if s.isTrue(ctx, `SELECT EXISTS (SELECT FROM pulled)`) {
		failf("some posts were pulled, not pushed, so there is no rate to report")
	}
	s.checkReplies(ctx, s.feedline, load.Operation{Query: pageQuery}, s.checkEntries)
}

// rawSets are sorted sets that the benchmark writes itself.
type rawSets struct {
	redis *redis.Client
	keys  []string
	posts int
}

func (s *site) copyInboxes(ctx context.Context) *rawSets {
	inboxes := s.inboxKeys(ctx)
	sets, pipe := &rawSets{redis: s.redis}, s.redis.Pipeline()
	for _, inbox := range inboxes {
		sets.keys = append(sets.keys, "raw:"+inbox)
		pipe.Copy(ctx, inbox, "raw:"+inbox, 0, true)
	}
	must(pipe.Exec(ctx))
	return sets
}

// add times one new member for each set, and then trims the sets to their size.
func (r *rawSets) add(ctx context.Context) load.Result {
	r.posts++
	start, pipe := time.Now(), r.redis.Pipeline()
	post := redis.Z{Score: float64(start.UnixMilli()), Member: fmt.Sprintf("%016dr", r.posts)}
	for _, key := range r.keys {
		pipe.ZAdd(ctx, key, post)
	}
	must(pipe.Exec(ctx))
	result := load.Result{Count: len(r.keys), Elapsed: time.Since(start)}
	for _, key := range r.keys {
		pipe.ZRemRangeByRank(ctx, key, 0, 0)
	}
	must(pipe.Exec(ctx))
	return result
}
