package main

import (
	"context"
	"fmt"
	"slices"
	"sync/atomic"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"
	"golang.org/x/sync/errgroup"

	"github.com/feedline/feedline/bench/load"
)

// barePlans are the settings of Feedline's own writes. Without them a trigger on posts is planned for each like.
const barePlans = "&plan_cache_mode=force_generic_plan&enable_seqscan=off&jit=off"

// enterBare enters the least that a like or a follow can be: a transaction that inserts the row and
// raises a count, sent by the benchmark itself. It gets the fastest of several pools.
func (a *acts) enterBare(ctx context.Context) (_ *entrant, err error) {
	var best *pgxpool.Pool
	var bestRate float64
	for size := 4; size <= writers; size *= 2 {
		pool, err := pgxpool.New(ctx, fmt.Sprint(a.url, barePlans, "&pool_max_conns=", size))
		if err != nil {
			return nil, err
		}
		a.onClose(pool.Close)
		rate, err := a.tryPool(ctx, pool)
		if err != nil {
			return nil, err
		}
		if rate > bestRate {
			best, pool, bestRate = pool, best, rate
		}
		if pool != nil {
			pool.Close()
		}
	}
	turns := make([][]act, a.Rounds)
	for i := range turns {
		if turns[i], err = a.deal(ctx, a.spread, a.Seconds); err != nil {
			return nil, err
		}
	}
	return a.enter(fmt.Sprintf("Bare, %d connections", best.Config().MaxConns), nil, func(ctx context.Context) (load.Result, error) {
		dealt := turns[0]
		turns = turns[1:]
		return a.runBare(ctx, best, dealt)
	}), nil
}

// tryPool returns the rate of a wave, after one that opens the connections.
func (a *acts) tryPool(ctx context.Context, pool *pgxpool.Pool) (rate float64, err error) {
	for range 2 {
		dealt, err := a.deal(ctx, a.spread, 1)
		if err != nil {
			return 0, err
		}
		result, err := a.runBare(ctx, pool, dealt)
		if err != nil {
			return 0, err
		}
		rate = float64(result.Count) / result.Elapsed.Seconds()
	}
	return rate, nil
}

func (a *acts) runBare(ctx context.Context, pool *pgxpool.Pool, dealt []act) (load.Result, error) {
	var taken atomic.Int64
	latencies := make([][]time.Duration, writers)
	group, ctx := errgroup.WithContext(ctx)
	start := time.Now()
	for client := range latencies {
		group.Go(func() error {
			for i := taken.Add(1) - 1; i < int64(len(dealt)); i = taken.Add(1) - 1 {
				began := time.Now()
				if err := pgx.BeginFunc(ctx, pool, func(tx pgx.Tx) error {
					_, err := tx.Exec(ctx, a.kind.insertSQL, dealt[i].user, dealt[i].target.ID)
					if err == nil {
						_, err = tx.Exec(ctx, a.kind.countSQL, dealt[i].target.ID)
					}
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
	return load.Result{Count: len(dealt), Elapsed: time.Since(start), Latencies: slices.Concat(latencies...)}, err
}
