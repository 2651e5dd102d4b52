package main

import (
	"context"
	"time"

	"github.com/feedline/feedline/bench/load"
)

// coldGap leaves time for the inbox that a cold read has built in the background, so that it does
// not slow the next read.
const coldGap = 20 * time.Millisecond

// prepareCold times the first page of readers whom Feedline has never seen, against the oracle's query.
func prepareCold(ctx context.Context, s *site) {
	// Other readers have warmed the server's caches.
	s.startWarmFeedline(ctx)
	warming := &load.Load{Addr: s.feedline.addr, Clients: s.Clients, Requests: s.asEach(s.readers, load.Operation{Query: pageQuery})}
	must(warming.Once(ctx))
	want := map[int64][]entry{}
	feedline := s.enterColdPage("Feedline", func(reader int64, body []byte) {
		if !s.build.isOther {
			expectPage(reader, body, want[reader])
		}
	})
	if s.build.isOther {
		return
	}

	// An untimed pass finds the right pages, and leaves PostgreSQL as warm for the oracle as for Feedline.
	for _, reader := range feedline.unseen {
		want[reader] = s.queryPage(ctx, oracleSQL, reader)
	}
	oracle := s.enter("Plain SQL", nil, func(ctx context.Context) load.Result {
		return s.oneByOne(ctx, len(feedline.read), coldGap, func(n int) time.Duration {
			return s.timePage(ctx, oracleSQL, feedline.read[n])
		})
	})
	s.showLatencyRatio("Cold page, median time against plain SQL", feedline.entrant, oracle)
}

// coldPage is the entrant that reads the first page of one new reader after another.
type coldPage struct {
	*entrant
	unseen []int64 // the readers that are left
	read   []int64 // those of the last turn
}

func (s *site) enterColdPage(name string, check func(reader int64, body []byte)) *coldPage {
	unseen := firstUsers(s.users - 1)[len(s.readers):]
	perRound := min(len(unseen)/s.Rounds, int(s.turn()/coldGap))
	if perRound == 0 {
		failf("there are more rounds than unseen users")
	}
	cold := &coldPage{unseen: unseen[:perRound*s.Rounds]}
	cold.entrant = s.enter(name, s.feedline, func(ctx context.Context) load.Result {
		result := s.sendOneByOne(ctx, perRound, coldGap, func(client *load.Client, n int) time.Duration {
			body, took := send(client, s.request(cold.unseen[n], pageQuery, nil))
			check(cold.unseen[n], body)
			return took
		})
		cold.read, cold.unseen = cold.unseen[:result.Count], cold.unseen[result.Count:]
		return result
	})
	return cold
}
