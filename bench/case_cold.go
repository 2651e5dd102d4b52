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
	want := map[int64][]entry{}
	feedline, err := s.enterColdPage("Feedline", func(reader int64, body []byte) error {
		if s.build.isOther {
			return nil
		}
		return expectPage(body, want[reader])
	})
	if err != nil || s.build.isOther {
		return err
	}

	// An untimed pass finds the right pages, and leaves PostgreSQL as warm for the oracle as for Feedline.
	for _, reader := range feedline.unseen {
		if want[reader], err = s.queryPage(ctx, oracleSQL, reader); err != nil {
			return err
		}
	}
	oracle := s.enter("Plain SQL", nil, func(ctx context.Context) (load.Result, error) {
		return s.oneByOne(ctx, len(feedline.read), coldGap, func(n int) (time.Duration, error) {
			return s.timePage(ctx, oracleSQL, feedline.read[n])
		})
	})
	s.showLatencyRatio("Cold page, median time against plain SQL", feedline.entrant, oracle)
	return nil
}

// coldPage is the entrant that reads the first page of one new reader after another.
type coldPage struct {
	*entrant
	unseen []int64 // the readers that are left
	read   []int64 // those of the last turn
}

func (s *site) enterColdPage(name string, check func(reader int64, body []byte) error) (*coldPage, error) {
	unseen := firstUsers(s.users - 1)[len(s.readers):]
	perRound := min(len(unseen)/s.Rounds, int(s.turn()/coldGap))
	if perRound == 0 {
		return nil, errors.New("there are more rounds than unseen users")
	}
	cold := &coldPage{unseen: unseen[:perRound*s.Rounds]}
	cold.entrant = s.enter(name, s.feedline, func(ctx context.Context) (load.Result, error) {
		result, err := s.sendOneByOne(ctx, perRound, coldGap, func(client *load.Client, n int) (time.Duration, error) {
			body, took, err := client.Do(s.request(cold.unseen[n], pageQuery, nil))
			if err == nil {
				err = check(cold.unseen[n], body)
			}
			if err != nil {
				return 0, fmt.Errorf("reader %d: %w", cold.unseen[n], err)
			}
			return took, nil
		})
		cold.read, cold.unseen = cold.unseen[:result.Count], cold.unseen[result.Count:]
		return result, err
	})
	return cold, nil
}
