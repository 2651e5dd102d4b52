package main

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"
	"golang.org/x/sync/errgroup"

	"github.com/feedline/feedline/bench/load"
)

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

// enterBarePublish enters the least that a publish can be: a transaction that inserts a post and a job,
// sent by the benchmark itself. It gets the fastest of several pools.
func (s *site) enterBarePublish(ctx context.Context) (*entrant, error) {
	// The jobs go to a copy of the table, where no worker finds them.
	if err := execAll(ctx, s.db, `CREATE TABLE bare_job (LIKE river_job INCLUDING ALL)`); err != nil {
		return nil, err
	}
	var best *pgxpool.Pool
	var bestRate float64
	for size := 4; size <= max(s.Clients, 4); size *= 2 {
		pool, err := pgxpool.New(ctx, fmt.Sprint(s.url, barePlans, "&pool_max_conns=", size))
		if err != nil {
			return nil, err
		}
		s.onClose(pool.Close)
		var result load.Result
		for range 2 { // The first run opens the connections.
			if result, err = s.publishBare(ctx, pool, s.turn()/5); err != nil {
				return nil, err
			}
		}
		if rate := float64(result.Count) / result.Elapsed.Seconds(); rate > bestRate {
			best, pool, bestRate = pool, best, rate
		}
		if pool != nil {
			pool.Close()
		}
	}
	return s.enter(fmt.Sprintf("Bare, %d connections", best.Config().MaxConns), nil, func(ctx context.Context) (load.Result, error) {
		return s.publishBare(ctx, best, s.turn())
	}), nil
}

func (s *site) publishBare(ctx context.Context, pool *pgxpool.Pool, length time.Duration) (load.Result, error) {
	latencies := make([][]time.Duration, s.Clients)
	group, ctx := errgroup.WithContext(ctx)
	start := time.Now()
	for client := range latencies {
		group.Go(func() error {
			for n := client; time.Since(start) < length; n += s.Clients {
				began := time.Now()
				if err := pgx.BeginFunc(ctx, pool, func(tx pgx.Tx) error {
					var id int64
					if err := tx.QueryRow(ctx, `INSERT INTO posts (kind, author_id, content) VALUES ('blog', $1, $2) RETURNING id`,
						s.readers[n%len(s.readers)], publishedText).Scan(&id); err != nil {
						return err
					}
					_, err := tx.Exec(ctx, `INSERT INTO bare_job (kind, args, max_attempts) VALUES ('deliver', $1, 1)`, fmt.Sprintf(`{"post": %d}`, id))
					return err
				}); err != nil {
					return err
				}
				latencies[client] = append(latencies[client], time.Since(began))
			}
			return nil
		})
	}
	err := group.Wait()
	all := slices.Concat(latencies...)
	return load.Result{Count: len(all), Elapsed: time.Since(start), Latencies: all}, err
}
