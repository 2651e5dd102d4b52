package main

import (
	"context"
	"fmt"
	"log"
	"math"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/tidwall/gjson"

	"github.com/feedline/feedline/bench/load"
	"github.com/feedline/feedline/bench/stats"
)

const (
	smallFollowing = 100
	publishGap     = 5 * time.Millisecond
)

// preparePublish times a publish to a million followers, against a publish to a few.
func preparePublish(ctx context.Context, s *site) {
	s.readers = s.sample(smallFollowing)
	followers := s.hugeCrowdSize()
	log.Printf("adding an author with %s followers", number(followers))
	small, famous := s.addSmallAndFamous(ctx, followers)
	s.startWarmFeedline(ctx)

	var published, seen int
	enter := func(author int64, followers int) *entrant {
		return s.enter(number(followers)+" followers", s.feedline, func(ctx context.Context) load.Result {
			return s.sendOneByOne(ctx, math.MaxInt, publishGap, func(client *load.Client, n int) time.Duration {
				read := s.request(s.readers[n%len(s.readers)], pageQuery, nil)
				id, took := s.publishAs(client, author)
				body, _ := send(client, read)
				if published++; gjson.GetBytes(body, "data.feed.nodes.0.id").String() == id {
					seen++
				}
				s.awaitDelivery(ctx)
				return took
			})
		})
	}
	few, many := enter(small, len(s.readers)), enter(famous, followers)
	s.showLatencyRatio("Publish to "+many.Name+", median time against "+few.Name, many, few)
	s.showCount("Posts in a follower's feed straight after the reply", &seen, &published)
}

// preparePosted times what a million followers who have all asked to be notified cost their source, and others.
func preparePosted(ctx context.Context, s *site) {
	s.readers = s.sample(smallFollowing)
	small, famous := s.addSmallAndFamous(ctx, s.hugeCrowdSize())
	execAll(ctx, s.db,
		fmt.Sprintf(`INSERT INTO follow_options SELECT follower_id, target_id, true, true, true, true FROM follows WHERE target_id = %d`, famous),
		`VACUUM ANALYZE follow_options`, `CHECKPOINT`)
	s.startFeedline(ctx)
	client := must(load.Dial(s.feedline.addr))
	s.onClose(client.Close)
	stopNotifying := func(ctx context.Context) {
		execAll(ctx, s.db, `DELETE FROM posts_to_notify_of`)
		s.awaitJobs(ctx)
	}
	publishes := func(name string, author int64) *entrant {
		return s.enter(name, s.feedline, func(ctx context.Context) load.Result {
			return s.oneByOne(ctx, math.MaxInt, publishGap, func(int) time.Duration {
				_, took := s.publishAs(client, author)
				stopNotifying(ctx)
				return took
			})
		})
	}
	// mentions times a post that mentions a reader, until its notification is there, after another author has published.
	mentions := func(name string, other int64) *entrant {
		return s.enter(name, s.feedline, func(ctx context.Context) load.Result {
			s.publishAs(client, other)
			result := s.oneByOne(ctx, math.MaxInt, coldGap, func(int) time.Duration { return s.timeMention(ctx, client, small) })
			stopNotifying(ctx)
			return result
		})
	}
	s.showLatencyRatio("Publish, median time against 100 followers who are not notified", publishes("Publish to the million", famous), publishes("Publish to 100", small))
	during := mentions("A mention meanwhile", famous)
	s.showLatencyRatio("Another user's mention meanwhile, median time to its notification against the usual", during, mentions("A mention", small))
	s.show("The same, in time", " ms", func() stats.Rounds { return during.P50 })
}

func (s *site) timeMention(ctx context.Context, client *load.Client, author int64) time.Duration {
	start := time.Now()
	body, _ := send(client, s.request(author, `mutation { publishBlog(input: {content: "A generated post", mentionIds: ["user_1"]}) { blog { id } } }`, nil))
	post := strings.TrimPrefix(gjson.GetBytes(body, "data.publishBlog.blog.id").String(), "blog_")
	for notified := false; !notified; sleep(ctx, time.Millisecond) {
		notified = s.isTrue(ctx, `SELECT EXISTS (SELECT FROM notifications WHERE subject_id = $1::text::bigint)`, post)
	}
	return time.Since(start)
}

// addSmallAndFamous adds two authors whom the readers follow. New users, who follow nobody else,
// make up the rest of the famous one's followers.
func (s *site) addSmallAndFamous(ctx context.Context, followers int) (small, famous int64) {
	small = s.addAuthor(ctx, `SELECT unnest($1::bigint[])`, s.readers)
	// Feedline would index the fans' names for search while it is being timed.
	execAll(ctx, s.db, `ALTER TABLE users DISABLE TRIGGER search_add`)
	must(s.db.Exec(ctx, `
		WITH fans AS (
			INSERT INTO users (handle, followed_user_count) SELECT 'fan' || n, 1 FROM generate_series(1, $1::int) n RETURNING id)
		INSERT INTO readers (user_id, active_until) SELECT id, now() + interval '1 day' FROM fans WHERE id % 10 = 0`,
		followers-len(s.readers)))
	famous = s.addAuthor(ctx, `SELECT unnest($1::bigint[]) UNION ALL SELECT id FROM users WHERE id > $2`, s.readers, small)
	execAll(ctx, s.db, `TRUNCATE changes`, `VACUUM ANALYZE users, follows, readers`, `CHECKPOINT`)
	return small, famous
}

// preparePublishers times publishBlog from many users at once, up to the reply, against a bare transaction.
// The fan-out runs meanwhile, and what is left of it after a turn is not timed.
func preparePublishers(ctx context.Context, s *site) {
	s.startWarmFeedline(ctx)
	publishes := &load.Load{Addr: s.feedline.addr, Clients: s.Clients, Requests: s.asEach(s.readers, load.Operation{Query: publishQuery})}
	feedline := s.enter("publishBlog", s.feedline, func(ctx context.Context) load.Result {
		result := must(publishes.For(ctx, s.turn()))
		s.awaitJobs(ctx)
		return result
	})
	if s.build.isOther {
		return
	}
	bare := s.enterBarePublish(ctx)
	s.showRate("Posts a second", feedline)
	s.showRateRatio("Rate against a bare transaction", feedline, bare)
}

// enterBarePublish enters a bare transaction that inserts a post and a job.
func (s *site) enterBarePublish(ctx context.Context) *entrant {
	// The jobs go to a copy of the table, where no worker finds them.
	execAll(ctx, s.db, `CREATE TABLE bare_job (LIKE river_job INCLUDING ALL)`)
	publishFor := func(length time.Duration) bareRun {
		return func(ctx context.Context, pool *pgxpool.Pool) load.Result {
			end := time.Now().Add(length)
			return runBare(ctx, pool, s.Clients, func(int) bool { return time.Now().Before(end) }, s.publishBare)
		}
	}
	return s.enterBare(ctx, s.Clients, publishFor(s.turn()/5), publishFor(s.turn()))
}

func (s *site) publishBare(ctx context.Context, tx pgx.Tx, n int) error {
	var id int64
	if err := tx.QueryRow(ctx, `INSERT INTO posts (kind, author_id, content) VALUES ('blog', $1, $2) RETURNING id`,
		s.readers[n%len(s.readers)], publishedText).Scan(&id); err != nil {
		return err
	}
	_, err := tx.Exec(ctx, `INSERT INTO bare_job (kind, args, max_attempts) VALUES ('deliver', $1, 1)`, fmt.Sprintf(`{"post": %d}`, id))
	return err
}
