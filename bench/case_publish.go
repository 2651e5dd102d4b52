package main

import (
	"context"
	"log"
	"math"
	"time"

	"github.com/feedline/feedline/bench/load"
)

const (
	fansAtScaleOne = 1_000_000
	smallFollowing = 100
	publishGap     = 5 * time.Millisecond
)

// preparePublish times a publish to a million followers, against a publish to a few.
func preparePublish(ctx context.Context, s *site) error {
	s.readers = s.sample(smallFollowing)
	followers := int(fansAtScaleOne * min(s.Scale, 1))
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
