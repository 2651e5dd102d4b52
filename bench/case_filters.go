package main

import (
	"context"
	"log"
	"math"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"github.com/feedline/feedline/bench/load"
	"github.com/feedline/feedline/bench/stats"
	"github.com/feedline/feedline/internal/base/collect"
)

const (
	filteredFeedQuery = `query ($labels: [String!]) { feed(first: 20, filter: {labels: $labels}) { minTime offset nodes { ` + postFields + ` } } }`
	timelineQuery     = `query ($from: [Reference!]) { found: posts(filter: {from: $from}) { nodes { ` + postFields + ` } } }`
	searchPostsQuery  = `query ($text: String!) { found: searchPosts(text: $text) { nodes { ` + postFields + ` } } }`
)

// prepareFilters times filtered feeds against the warm page and plain SQL, and a timeline and searches against the cold page.
func prepareFilters(ctx context.Context, s *site) {
	log.Print("labelling posts")
	execAll(ctx, s.db,
		`ALTER TABLE posts DISABLE TRIGGER search_edit`, // Feedline would index them again while it is being timed.
		`UPDATE posts SET labels = CASE WHEN id % 5 = 0 THEN '{common}' ELSE '{rare}' END::text[] WHERE id % 5 = 0 OR id % 10000 = 1`,
		`TRUNCATE changes`, `VACUUM ANALYZE posts, topic_posts`, `CHECKPOINT`)
	s.startWarmFeedline(ctx)
	s.enterLabels(ctx)

	cold := s.enterColdPage("Cold page", func(int64, []byte) {})
	isFull := func(_ context.Context, _ int64, body []byte) { expectFound(body, pageSize) }
	timeline := s.enterOneByOne(ctx, "A timeline of 500 sources", timelineQuery, isFull, func(reader int64) map[string]any {
		return map[string]any{"from": collect.Map(firstUsers(500), func(n int64) map[string]string {
			return map[string]string{"id": userID(1 + (reader*500+n)%s.users)}
		})}
	})
	s.showLatencyRatio(timeline.Name+", median time against a cold page", timeline, cold.entrant)

	for _, search := range []struct {
		name, text string
		least      int
	}{
		{"a word in one post of 10,000", "aurora", 1}, {"a word in a fifth of the posts", "north", pageSize}, {"two such words that never meet", "north south", 0},
	} {
		check := func(_ context.Context, _ int64, body []byte) { expectFound(body, search.least) }
		e := s.enterOneByOne(ctx, "A search for "+search.name, searchPostsQuery, check, func(int64) map[string]any { return map[string]any{"text": search.text} })
		s.showLatencyRatio(e.Name+", median time against a cold page", e, cold.entrant)
	}
}

// enterLabels enters the feed with a label that a fifth of the posts have, with one that few have, and with one that none has.
func (s *site) enterLabels(ctx context.Context) {
	plainSQL := func(label string) string {
		return strings.Replace(oracleSQL, `p.author_id <> $1`, `p.author_id <> $1 AND '`+label+`' = ANY (p.labels)`, 1)
	}
	warm := s.enterWarmPage(ctx, "Warm page")
	common := s.enterPage(ctx, "A feed with a label on a fifth of the posts", s.feedline,
		load.Operation{Query: filteredFeedQuery, Variables: map[string]any{"labels": "common"}}, s.checkAgainst(plainSQL("common")))
	s.showTimeRatio(common.Name+", time against the warm page", common, warm)

	for _, rare := range [][2]string{{"rare", "one post of 10,000"}, {"unused", "no post"}} {
		// With so few matches, testing the label first is the faster way to write it.
		query := strings.Replace(plainSQL(rare[0]), `FROM posts p WHERE `, `FROM posts p WHERE '`+rare[0]+`' = ANY (p.labels) AND `, 1)
		e := s.enterOneByOne(ctx, "A feed with a label on "+rare[1], filteredFeedQuery, s.checkAgainst(query), func(int64) map[string]any { return map[string]any{"labels": rare[0]} })
		plain := s.enter("Plain SQL for a label on "+rare[1], nil, func(ctx context.Context) load.Result {
			return s.oneByOne(ctx, math.MaxInt, coldGap, func(n int) time.Duration {
				return s.timePage(ctx, query, s.readers[n%len(s.readers)])
			})
		})
		s.showLatencyRatio(e.Name+", median time against plain SQL", e, plain)
		s.show(e.Name+", median time", " ms", func() stats.Rounds { return e.P50 })
	}
}

// enterOneByOne checks a few replies to a query, and enters it to be sent as the cold page is: by one reader at a time.
func (s *site) enterOneByOne(ctx context.Context, name, query string, check pageCheck, variables func(reader int64) map[string]any) *entrant {
	request := func(reader int64) load.Request { return s.request(reader, query, variables(reader)) }
	s.feedline.checkEach(ctx, s.sample(20), request, check)
	return s.enter(name, s.feedline, func(ctx context.Context) load.Result {
		return s.sendOneByOne(ctx, math.MaxInt, coldGap, func(client *load.Client, n int) time.Duration {
			_, took := send(client, request(s.readers[n%len(s.readers)]))
			return took
		})
	})
}

// expectFound fails unless a reply has at least so many posts, or none if that is zero.
func expectFound(body []byte, least int) {
	if found := len(gjson.GetBytes(body, "data.found.nodes").Array()); found < least || (least == 0 && found > 0) {
		failf("it found %d posts: %.200s", found, body)
	}
}
