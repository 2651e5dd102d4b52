package db

import (
	"context"
	"database/sql"
	"time"

	"github.com/uptrace/bun"

	"github.com/feedline/feedline/internal/social"
)

// Attempts is how many times a transaction is tried when it meets a deadlock or a read-only server, or is canceled.
const Attempts = 3

// maxWaitingForJobs is how many writes may wait for held rows before jobs fail instead of waiting too.
const maxWaitingForJobs = 8

type backgroundKey struct{}

// InBackground marks work that is repeated later if it fails, such as a job. When many writes already wait
// for held rows, its transactions fail instead of waiting too, so that they cannot occupy every worker.
func InBackground(ctx context.Context) context.Context {
	return context.WithValue(ctx, backgroundKey{}, true)
}

func isBackground(ctx context.Context) bool { return ctx.Value(backgroundKey{}) != nil }

// InTransaction runs fn in a transaction. fn may run more than once. While another transaction holds a
// lock that it needs, it mostly waits without a connection: see queues.go.
func (d *DB) InTransaction(ctx context.Context, fn func(context.Context, Tx) error) error {
	ctx, cancel := context.WithTimeout(ctx, d.opts.Timeout)
	defer cancel()
	for queue, attempt := firstQueue, 1; ; {
		switch err := d.try(ctx, queue, maxLockTimeout, fn); {
		case HasCode(err, CodeLockTimeout):
			if isBackground(ctx) && d.queues.held() >= maxWaitingForJobs {
				return errHeld(err)
			}
			if queue == busyQueue {
				d.opts.Fallback(ctx, "wait for a lock", err)
			}
			queue = min(queue+1, heldQueue)
		case attempt < Attempts && (HasCode(err, CodeDeadlock) || HasCode(err, codeReadOnly) || HasCode(err, CodeCanceled)):
			d.opts.Fallback(ctx, "repeat a transaction", err)
			attempt++
		case err != nil && queue == heldQueue && ctx.Err() != nil:
			return errHeld(err)
		default:
			return Translate(err)
		}
	}
}

// TryTransaction is the first try of InTransaction, and no more. It waits for a lock for at most maxWait.
func (d *DB) TryTransaction(ctx context.Context, maxWait time.Duration, fn func(context.Context, Tx) error) error {
	ctx, cancel := context.WithTimeout(ctx, d.opts.Timeout)
	defer cancel()
	return Translate(d.try(ctx, firstQueue, maxWait, fn))
}

func (d *DB) try(ctx context.Context, queue int, maxWait time.Duration, fn func(context.Context, Tx) error) error {
	return d.queues.run(ctx, queue, func(lockTimeout time.Duration) error {
		conn, err := d.writes.bun.Conn(ctx)
		if err != nil {
			return err
		}
		defer conn.Close()
		options := &sql.TxOptions{Isolation: sql.LevelReadCommitted}
		err = conn.RunInTx(asWrite(ctx, min(lockTimeout, maxWait)), options, func(ctx context.Context, tx bun.Tx) error {
			return fn(ctx, Tx{Tx: tx, db: d, conn: conn.Conn})
		})
		if err == nil && d.opts.AfterCommit != nil {
			d.opts.AfterCommit()
		}
		return err
	})
}

func errHeld(cause error) error {
	return &social.Error{Code: social.CodeUnavailable, Message: "another transaction holds what this write would change; try again shortly", Cause: cause}
}
