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

// bareRun sends bare transactions on a pool. They are the least that a write can be, and come from the benchmark itself.
type bareRun func(context.Context, *pgxpool.Pool) load.Result

// enterBare enters turn, on the pool of up to one connection for each client with which the shorter try is fastest.
func (s *site) enterBare(ctx context.Context, clients int, try, turn bareRun) *entrant {
	var best *pgxpool.Pool
	var bestRate float64
	for size := 4; size <= max(clients, 4); size *= 2 {
		pool := must(pgxpool.New(ctx, fmt.Sprint(s.url, barePlans, "&pool_max_conns=", size)))
		s.onClose(pool.Close)
		var result load.Result
		for range 2 { // The first run opens the connections.
			result = try(ctx, pool)
		}
		if rate := rateOf(result); rate > bestRate {
			best, pool, bestRate = pool, best, rate
		}
		if pool != nil {
			pool.Close()
		}
	}
	return s.enter(fmt.Sprintf("Bare, %d connections", best.Config().MaxConns), nil, func(ctx context.Context) load.Result {
		return turn(ctx, best)
	})
}

// runBare has some clients run the transactions numbered 0, 1, 2 and so on, until more refuses a number.
func runBare(
	ctx context.Context, pool *pgxpool.Pool, clients int, more func(n int) bool, write func(ctx context.Context, tx pgx.Tx, n int) error,
) load.Result {
	var taken atomic.Int64
	take := func() int { return int(taken.Add(1) - 1) }
	latencies := make([][]time.Duration, clients)
	group, ctx := errgroup.WithContext(ctx)
	start := time.Now()
	for client := range latencies {
		group.Go(func() error {
			for n := take(); more(n); n = take() {
				began := time.Now()
				if err := pgx.BeginFunc(ctx, pool, func(tx pgx.Tx) error { return write(ctx, tx, n) }); err != nil {
					return err
				}
				latencies[client] = append(latencies[client], time.Since(began))
			}
			return nil
		})
	}
	failOn(group.Wait())
	elapsed, all := time.Since(start), slices.Concat(latencies...)
	return load.Result{Count: len(all), Elapsed: elapsed, Latencies: all}
}
