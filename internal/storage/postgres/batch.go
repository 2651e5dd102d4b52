package postgres

import (
	"cmp"
	"context"
	"fmt"
	"runtime/debug"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/feedline/feedline/internal/base/collect"
	"github.com/feedline/feedline/internal/base/tracing"
	"github.com/feedline/feedline/internal/social"
	"github.com/feedline/feedline/internal/storage/postgres/db"
)

const (
	// usualFullBatch bounds how long a transaction keeps its rows, and how many advisory locks it takes.
	usualFullBatch = 128
	// maxCommonWait is how long the common batch waits for a lock that it cannot skip, such as that of an upsert.
	maxCommonWait = 25 * time.Millisecond
	// maxSettling is how long a committed batch waits for the one before it to reach the windows and the caches.
	maxSettling = 100 * time.Millisecond
)

// Outcome is what became of one act: a value, or the error that refused it.
type Outcome[R any] struct {
	Value R
	Err   error
}

// Only returns the outcome of a batch of one.
func Only[R any](outcomes []Outcome[R], err error) (value R, _ error) {
	if err != nil {
		return value, err
	}
	return outcomes[0].Value, outcomes[0].Err
}

// BatchedWrite is a kind of write of which many can share a transaction.
type BatchedWrite[A, R any] struct {
	// Apply locks, decides and stores acts, and returns an outcome for each. An act that it refuses must
	// change nothing, and one whose rows it does not get must be NOT_FOUND or UNAUTHENTICATED.
	Apply func(*Tx, []A) ([]Outcome[R], error)
	// Target returns the row that a crowd of acts would have in common.
	Target func(A) social.ID
	// Key is equal for acts of which one may depend on the other. Apply never gets those together.
	Key func(A) any
	// FullBatch is the most acts that a batch has. Zero means usualFullBatch.
	FullBatch int
	// Pause, which may be nil, is called with the size of each batch that was not full. The next batch waits for it.
	Pause func(acts int)
}

// Batcher does the acts that arrive during one transaction together in the next. An idle Batcher starts
// at once. No act waits long for a row that only another needs, because each goes through up to three steps:
//
//  1. In the common batch, whose locks skip held rows.
//  2. If it missed a row, in a batch of its target. That waits once, for the rows of its first act, so
//     a crowd stays together while another process or write takes a turn at the target.
//  3. If it missed one again, or a batch failed, alone in a Store.Write.
type Batcher[A, R any] struct {
	store *Store
	write BatchedWrite[A, R]

	mu     sync.Mutex
	queues map[batchQueue][]*Pending[A, R] // has a queue for as long as a goroutine serves it

	lastSettled atomic.Pointer[chan struct{}] // Pending.settled of the batch that committed last
}

// batchQueue names a queue. The zero value is that of the common batch.
type batchQueue struct {
	waits  bool
	target social.ID
}

// Pending is an act that has been submitted.
type Pending[A, R any] struct {
	batcher *Batcher[A, R]
	ctx     context.Context // ends with the act's time
	act     A
	done    chan *Outcome[R] // nil sends it on alone
	settled chan struct{}    // of a committed act: closed once the windows and caches have it
}

// NewBatcher returns a Batcher. Its transactions have no caller.
func NewBatcher[A, R any](store *Store, write BatchedWrite[A, R]) *Batcher[A, R] {
	write.FullBatch = cmp.Or(write.FullBatch, usualFullBatch)
	return &Batcher[A, R]{store: store, write: write, queues: map[batchQueue][]*Pending[A, R]{}}
}

// Do is Store.Write for one act.
func (b *Batcher[A, R]) Do(ctx context.Context, act A) (R, error) {
	pending, done := b.Submit(ctx, act)
	defer done()
	return pending[0].Wait()
}

// Submit queues acts. Wait for each of them, and then call done.
func (b *Batcher[A, R]) Submit(ctx context.Context, acts ...A) (all []*Pending[A, R], done func()) {
	ctx, done = context.WithTimeout(ctx, b.store.opts.Timeout)
	all = make([]*Pending[A, R], len(acts))
	b.mu.Lock()
	defer b.mu.Unlock()
	for i, act := range acts {
		all[i] = &Pending[A, R]{batcher: b, ctx: ctx, act: act, done: make(chan *Outcome[R], 1)}
		b.join(batchQueue{}, all[i])
	}
	return all, done
}

// Wait returns the act's outcome once that is committed. If its time ends first, the act may still be done.
func (p *Pending[A, R]) Wait() (value R, err error) {
	var outcome *Outcome[R]
	select {
	case outcome = <-p.done:
	case <-p.ctx.Done():
		if len(p.done) == 0 {
			return value, db.Translate(p.ctx.Err())
		}
		outcome = <-p.done
	}
	if outcome != nil {
		if p.settled != nil { // As in Store.Write, this step bounds its own time and cannot fail the act.
			<-p.settled
		}
		return outcome.Value, outcome.Err
	}
	err = p.batcher.store.Write(p.ctx, func(tx *Tx) (err error) {
		value, err = Only(p.batcher.write.Apply(tx, []A{p.act}))
		return err
	})
	return value, err
}

// join needs b.mu.
func (b *Batcher[A, R]) join(queue batchQueue, p *Pending[A, R]) {
	waiting, served := b.queues[queue]
	b.queues[queue] = append(waiting, p)
	if !served {
		go func() {
			for batch := b.take(queue); len(batch) > 0; batch = b.take(queue) {
				b.serve(queue, batch)
				if b.write.Pause != nil && len(batch) < b.write.FullBatch {
					b.write.Pause(len(batch))
				}
			}
		}()
	}
}

// take returns a queue's next batch, without the acts that nobody waits for any more. With none it ends the queue.
func (b *Batcher[A, R]) take(queue batchQueue) (batch []*Pending[A, R]) {
	b.mu.Lock()
	defer b.mu.Unlock()
	var later []*Pending[A, R]
	taken := map[any]bool{}
	for _, p := range b.queues[queue] {
		switch key := b.write.Key(p.act); {
		case p.ctx.Err() != nil:
		case taken[key] || len(batch) == b.write.FullBatch:
			later = append(later, p)
		default:
			taken[key], batch = true, append(batch, p)
		}
	}
	if b.queues[queue] = later; len(batch) == 0 {
		delete(b.queues, queue)
	}
	return batch
}

// serve runs a batch. It leaves the windows and the caches to a goroutine, so that the next batch can start meanwhile.
func (b *Batcher[A, R]) serve(queue batchQueue, batch []*Pending[A, R]) {
	acts := make([]A, len(batch))
	var span tracing.Span
	for i, p := range batch {
		acts[i], span = p.act, span.Join(tracing.From(p.ctx))
	}
	ctx, span := tracing.Start(span.Into(context.Background()), "shared transaction")
	span.SetInt("feedline.transaction.size", len(batch))
	var sharers []sharer
	if span != nil {
		sharers = collect.Map(batch, func(p *Pending[A, R]) sharer {
			return sharer{user: social.CallerFrom(p.ctx).UserID, target: b.write.Target(p.act), span: tracing.From(p.ctx)}
		})
	}
	waiters := 0
	if queue.waits {
		waiters = 1
	}
	tx, outcomes, err := b.commit(ctx, sharers, acts[:waiters], acts[waiters:])
	if !db.HasCode(err, db.CodeLockTimeout) { // Those who go on waiting are counted one by one.
		b.store.opts.Fallback(ctx, "write a batch", err)
	}
	settled := make(chan struct{})
	b.sendOn(queue, batch, outcomes, err, settled)
	if err != nil {
		span.End(err)
		return
	}
	if previous := b.lastSettled.Swap(&settled); previous != nil {
		select { // A window that gets its changes out of order has to be rebuilt.
		case <-*previous:
		case <-time.After(maxSettling):
		}
	}
	go func() {
		defer close(settled)
		defer span.End(nil)
		defer func() {
			if p := recover(); p != nil {
				b.store.opts.Fallback(ctx, "write a batch", batchPanic(p))
			}
		}()
		tx.afterCommit()
	}()
}

// sendOn gives each act its outcome, or sends it on to its next step. Those that are committed wait for settled.
func (b *Batcher[A, R]) sendOn(queue batchQueue, batch []*Pending[A, R], outcomes []Outcome[R], err error, settled chan struct{}) {
	b.mu.Lock()
	defer b.mu.Unlock()
	for i, p := range batch {
		switch {
		case outcomes == nil:
			p.done <- nil
		case err != nil: // The commit may have happened, so a second try could give a wrong result.
			p.done <- &Outcome[R]{Err: err}
		case (queue.waits && i == 0) || !missedRow(outcomes[i].Err):
			p.settled = settled
			p.done <- &outcomes[i]
		case queue.waits:
			p.done <- nil
		default:
			b.join(batchQueue{waits: true, target: b.write.Target(p.act)}, p)
		}
	}
}

// commit tries one transaction. It returns no outcomes if that failed before its COMMIT.
func (b *Batcher[A, R]) commit(ctx context.Context, sharers []sharer, waiting, skipping []A) (tx *Tx, outcomes []Outcome[R], err error) {
	defer func() {
		if p := recover(); p != nil {
			err = batchPanic(p)
		}
	}()
	maxWait := maxCommonWait
	if len(waiting) > 0 {
		maxWait = b.store.opts.Timeout
	}
	err = b.store.db.TryTransaction(ctx, maxWait, func(ctx context.Context, btx db.Tx) (err error) {
		tx = &Tx{ctx: ctx, tx: btx, store: b.store, sharers: sharers}
		var first, rest []Outcome[R]
		if len(waiting) > 0 {
			first, err = b.write.Apply(tx, waiting)
		}
		if tx.skipsHeldRows = true; len(skipping) > 0 && err == nil {
			rest, err = b.write.Apply(tx, skipping)
		}
		if err == nil {
			outcomes = slices.Concat(first, rest)
		}
		return err
	})
	return tx, outcomes, err
}

// sharer is what tells one act of a shared transaction from the others.
type sharer struct {
	user, target social.ID
	span         tracing.Span
}

// spanOf returns the span of the write that an event comes from. In a shared transaction, that is the act
// whose user and target fit the event best, or all those that fit it equally.
func (t *Tx) spanOf(e social.Event) (span tracing.Span) {
	if t.sharers == nil {
		return tracing.From(t.ctx)
	}
	best := 0
	for _, s := range t.sharers {
		fit := 0
		if s.user != 0 && s.user == e.Actor.ID {
			fit += 2
		}
		if s.target == e.Subject.ID || s.target == e.Actor.ID {
			fit++
		}
		if fit > best {
			best, span = fit, nil
		}
		if fit == best {
			span = span.Join(s.span)
		}
	}
	return span
}

func batchPanic(value any) error { return fmt.Errorf("panic in a batch: %v\n%s", value, debug.Stack()) }

// missedRow reports whether an act was refused for the lack of a row, which may only have been held.
func missedRow(err error) bool {
	return err != nil && (social.CodeOf(err) == social.CodeNotFound || social.CodeOf(err) == social.CodeUnauthenticated)
}
