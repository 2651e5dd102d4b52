package main

import (
	"context"
	"fmt"
	"log"
	"math"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/feedline/feedline/bench/load"
)

const (
	smallFollowing = 100
	publishGap     = 5 * time.Millisecond
)

// preparePublish times a publish to a million followers, against a publish to a few.
func preparePublish(ctx context.Context, s *site) error {
	s.readers = s.sample(smallFollowing)
	followers := s.hugeCrowdSize()
	log.Printf("adding an author with %s followers", number(followers))
	small, famous, err := s.addSmallAndFamous(ctx, followers)
	if err != nil {
		return err
	}
	if err := s.startWarmFeedline(ctx); err != nil {
		return err
	}

	var published, seen int
	enter := func(author int64, followers int) *entrant {
		return s.enter(number(followers)+" followers", s.feedline, func(ctx context.Context) (load.Result, error) {
			client, err := load.Dial(s.feedline.addr)
			if err != nil {
				return load.Result{}, err
			}
			defer client.Close()
			return s.oneByOne(ctx, math.MaxInt, publishGap, func(n int) (time.Duration, error) {
				read := s.request(s.readers[n%len(s.readers)], pageQuery, nil)
				id, took, err := s.publishAs(client, author)
				if err != nil {
					return 0, err
				}
				body, _, err := client.Do(read)
				if err != nil {
					return 0, err
				}
				page, err := parsePage(body)
				if err != nil {
					return 0, err
				}
				if published++; len(page) > 0 && page[0].ID == id {
					seen++
				}
				return took, s.awaitDelivery(ctx)
			})
		})
	}
	few, many := enter(small, len(s.readers)), enter(famous, followers)
	s.showLatencyRatio("Publish to "+many.Name+", median time against "+few.Name, many, few)
	s.showCount("Posts in a follower's feed straight after the reply", &seen, &published)
	return nil
}

// addSmallAndFamous adds two authors whom the readers follow. New users, who follow nobody else,
// make up the rest of the famous one's followers.
func (s *site) addSmallAndFamous(ctx context.Context, followers int) (small, famous int64, err error) {
	if small, err = s.addAuthor(ctx, `SELECT unnest($1::bigint[])`, s.readers); err != nil {
		return 0, 0, err
	}
	// Feedline would index the fans' names for search while it is being timed.
	if err := execAll(ctx, s.db, `ALTER TABLE users DISABLE TRIGGER search_add`); err != nil {
		return 0, 0, err
	}
	if _, err := s.db.Exec(ctx, `
		WITH fans AS (
			INSERT INTO users (handle, followed_user_count) SELECT 'fan' || n, 1 FROM generate_series(1, $1::int) n RETURNING id)
		INSERT INTO readers (user_id, active_until) SELECT id, now() + interval '1 day' FROM fans WHERE id % 10 = 0`,
		followers-len(s.readers)); err != nil {
		return 0, 0, err
	}
	if famous, err = s.addAuthor(ctx, `SELECT unnest($1::bigint[]) UNION ALL SELECT id FROM users WHERE id > $2`, s.readers, small); err != nil {
		return 0, 0, err
	}
	return small, famous, execAll(ctx, s.db, `TRUNCATE changes`, `VACUUM ANALYZE users, follows, readers`, `CHECKPOINT`)
}

// preparePublishers times publishBlog from many users at once, up to the reply, against a bare transaction.
// The fan-out runs meanwhile, and what is left of it after a turn is not timed.
func preparePublishers(ctx context.Context, s *site) error {
	if err := s.startWarmFeedline(ctx); err != nil {
		return err
	}
	publishes := &load.Load{Addr: s.feedline.addr, Clients: s.Clients, Requests: s.asEach(s.readers, load.Operation{Query: publishQuery})}
	feedline := s.enter("publishBlog", s.feedline, func(ctx context.Context) (load.Result, error) {
		result, err := publishes.For(ctx, s.turn())
		if err != nil {
			return result, err
		}
		return result, s.awaitJobs(ctx)
	})
	if s.build.isOther {
		return nil
	}
	bare, err := s.enterBarePublish(ctx)
	if err != nil {
		return err
	}
	s.showRate("Posts a second", feedline)
	s.showRateRatio("Rate against a bare transaction", feedline, bare)
	return nil
}

// enterBarePublish enters a bare transaction that inserts a post and a job.
func (s *site) enterBarePublish(ctx context.Context) (*entrant, error) {
	// The jobs go to a copy of the table, where no worker finds them.
	if err := execAll(ctx, s.db, `CREATE TABLE bare_job (LIKE river_job INCLUDING ALL)`); err != nil {
		return nil, err
	}
	publishFor := func(length time.Duration) bareRun {
		return func(ctx context.Context, pool *pgxpool.Pool) (load.Result, error) {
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
