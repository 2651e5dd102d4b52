package main

import (
	"context"
	"fmt"
	"log"
	"slices"
	"strconv"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/feedline/feedline/bench/load"
	"github.com/feedline/feedline/bench/stats"
	"github.com/feedline/feedline/internal/base/collect"
	"github.com/feedline/feedline/internal/feature/account"
)

// digestClients is how many clients send the digest, or the ordinary requests that it is compared with.
const digestClients = 8

// prepareDigest has a service read the feeds of dormant users. It times the readers' warm pages beside that
// digest, against the same beside clients that ask for more warm pages.
func prepareDigest(ctx context.Context, s *site) {
	if s.build.isOther { // An older build may be unable to read as a user.
		return
	}
	dormant := s.addDormantUsers(ctx)
	token := must(account.IssueToken(s.stack.JWTSecret, "", 24*time.Hour))
	readAs := func(user int64) load.Request {
		return load.NewRequest("/graphql", token, pageQuery, nil).WithHeader("Feedline-As-User", strconv.FormatInt(user, 10))
	}
	s.startWarmFeedline(ctx)
	page := load.Operation{Query: pageQuery}
	s.checkReplies(ctx, s.feedline, page, s.checkEntries)
	readers := &load.Load{Addr: s.feedline.addr, Clients: s.Clients, Requests: s.asEach(s.readers, page)}
	ordinary := &load.Load{Addr: s.feedline.addr, Clients: digestClients, Requests: readers.Requests}
	digest := &load.Load{Addr: s.feedline.addr, Clients: digestClients, Requests: collect.Map(dormant, readAs)}

	keys := must(s.redis.Keys(ctx, "*").Result())
	s.feedline.checkEach(ctx, everyNth(dormant, len(dormant)/checkedReaders), readAs, s.checkEntries)
	log.Printf("reading the feeds of %s dormant users", number(len(dormant)))
	alone := must(digest.Once(ctx))
	gained := s.countNewKeys(ctx, keys)
	must(readers.For(ctx, min(warmUp, s.turn())))

	besideOrdinary, _ := s.enterBeside("Beside ordinary requests", readers, ordinary)
	besideDigest, digestRates := s.enterBeside("Beside a digest", readers, digest)
	s.show("Keys that Redis gained from a digest of "+number(len(dormant))+" dormant users", "", func() stats.Rounds { return stats.Rounds{float64(gained)} })
	s.showRateRatio(fmt.Sprintf("Warm pages beside a digest's %d clients, rate against beside %[1]d ordinary ones", digestClients), besideDigest, besideOrdinary)
	s.show("The digest's feeds a second, alone", "", func() stats.Rounds { return stats.Rounds{rateOf(alone)} })
	s.show("The digest's feeds a second, beside the warm pages", "", func() stats.Rounds { return *digestRates })
}

// addDormantUsers returns as many users who have never read a feed as the data set has users. To make up the
// number, it adds a twin of each reader, who follows the same sources.
func (s *site) addDormantUsers(ctx context.Context) []int64 {
	twins := s.addUsers(ctx, len(s.readers))
	must(s.db.Exec(ctx, `
		WITH twins (twin, reader) AS (SELECT * FROM unnest($1::bigint[], $2::bigint[])),
		followed AS (
			INSERT INTO follows (follower_id, target_id, created_ms, target_kind)
			SELECT twin, target_id, created_ms, target_kind FROM twins JOIN follows ON follower_id = reader)
		UPDATE users SET (followed_user_count, followed_question_count, followed_topic_count) = (
			SELECT followed_user_count, followed_question_count, followed_topic_count FROM users WHERE id = reader)
		FROM twins WHERE id = twin`, twins, s.readers))
	execAll(ctx, s.db, `TRUNCATE changes`, `VACUUM ANALYZE users, follows`, `CHECKPOINT`)
	return slices.Concat(firstUsers(s.users)[len(s.readers):], twins)
}

// countNewKeys returns how many keys Redis has that are not among the old ones, once Feedline has stopped building windows.
func (s *site) countNewKeys(ctx context.Context, old []string) (gained int) {
	s.feedline.awaitRebuilds(ctx)
	for _, key := range must(s.redis.Keys(ctx, "*").Result()) {
		if !slices.Contains(old, key) {
			gained++
		}
	}
	return gained
}

// enterBeside enters a load that is timed while another runs. Each turn adds the other's rate to otherRates.
func (s *site) enterBeside(name string, timed, other *load.Load) (e *entrant, otherRates *stats.Rounds) {
	otherRates = new(stats.Rounds)
	return s.enter(name, s.feedline, func(ctx context.Context) load.Result {
		var result, otherResult load.Result
		group, ctx := errgroup.WithContext(ctx)
		group.Go(func() (err error) { result, err = timed.For(ctx, s.turn()); return err })
		group.Go(func() (err error) { otherResult, err = other.For(ctx, s.turn()); return err })
		failOn(group.Wait())
		*otherRates = append(*otherRates, rateOf(otherResult))
		return result
	}), otherRates
}

func rateOf(result load.Result) float64 { return float64(result.Count) / result.Elapsed.Seconds() }
