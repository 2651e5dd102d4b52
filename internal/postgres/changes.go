package postgres

import (
	"context"
	"sync"
	"sync/atomic"
	"time"

	"github.com/feedline/feedline/internal/coalesce"
	"github.com/feedline/feedline/internal/social"
)

const (
	pollEvery = 80 * time.Millisecond
	// freshFor keeps the promise that another process's write shows within 250 ms.
	freshFor = 240 * time.Millisecond
	// A row stays in the log for at least pruneEvery after its commit. A process that has not read
	// the log for half of that assumes that everything has changed.
	pruneEvery = 20 * time.Second
)

// changeLog follows the table changes. It asks for the rows of transactions that its last snapshot
// could not see, so it misses none, whatever order they commit in.
type changeLog struct {
	store *Store
	polls *coalesce.Reader[struct{}, struct{}]
	epoch time.Time

	freshUntil atomic.Int64 // as time since epoch

	mu        sync.Mutex
	listeners map[string][]func(social.ID)
	snapshot  string // empty when the log has not been followed without a gap
	polledAt  time.Time
}

func newChangeLog(s *Store) *changeLog {
	l := &changeLog{store: s, epoch: time.Now(), listeners: map[string][]func(social.ID){}}
	l.polls = coalesce.New(func(ctx context.Context, _ []struct{}) (map[struct{}]struct{}, error) { return nil, l.poll(ctx) })
	return l
}

// listen has fn called with the id of each changed row of a table, or with zero for all of them.
func (l *changeLog) listen(topic string, fn func(social.ID)) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.listeners[topic] = append(l.listeners[topic], fn)
}

// fresh reports whether listeners have heard of every change older than freshFor.
func (l *changeLog) fresh() bool { return int64(time.Since(l.epoch)) < l.freshUntil.Load() }

// The statement is not prepared: the table's size swings too fast for a kept plan.
const pollSQL = `
	SELECT pg_current_snapshot()::text, coalesce(array_agg(topic), '{}'), coalesce(array_agg(id), '{}') FROM changes
	WHERE (xid >= pg_snapshot_xmax($1::pg_snapshot) AND xid < pg_snapshot_xmax(pg_current_snapshot()))
	   OR xid = ANY (ARRAY(SELECT pg_snapshot_xip($1::pg_snapshot)))`

func (l *changeLog) poll(ctx context.Context) error {
	l.mu.Lock()
	defer l.mu.Unlock()
	ctx, cancel := context.WithTimeout(ctx, l.store.opts.Timeout)
	defer cancel()

	started := time.Now()
	var since *string
	if l.snapshot != "" {
		since = &l.snapshot
	}
	var snapshot string
	var topics []string
	var ids []int64
	if err := l.store.reads.QueryRow(ctx, pollSQL, since).Scan(&snapshot, &topics, &ids); err != nil {
		l.freshUntil.Store(0)
		l.snapshot = ""
		return translate(err)
	}
	if since == nil || time.Since(l.polledAt) > pruneEvery/2 {
		for topic := range l.listeners {
			topics, ids = append(topics, topic), append(ids, 0)
		}
	}
	for i, topic := range topics {
		for _, fn := range l.listeners[topic] {
			fn(social.ID(ids[i]))
		}
	}
	l.snapshot, l.polledAt = snapshot, started
	l.freshUntil.Store(int64(started.Sub(l.epoch) + freshFor))
	return nil
}

// prune deletes the rows that an earlier snapshot saw, and gives the snapshot for the next call.
// Rows from the future come from a dump that was restored into another cluster.
func (l *changeLog) prune(ctx context.Context, earlier *string) (now *string, err error) {
	ctx, cancel := context.WithTimeout(ctx, l.store.opts.Timeout)
	defer cancel()
	err = l.store.pool.QueryRow(ctx, `
		WITH pruned AS (
			DELETE FROM changes WHERE ctid = ANY (ARRAY(
				SELECT ctid FROM changes
				WHERE pg_visible_in_snapshot(xid, $1::pg_snapshot) OR xid >= pg_snapshot_xmax(pg_current_snapshot())
				FOR UPDATE SKIP LOCKED)))
		SELECT pg_current_snapshot()::text`, earlier).Scan(&now)
	return now, err
}

// SyncChanges returns once the caches and listeners have heard of every write committed before the call.
func (s *Store) SyncChanges(ctx context.Context) error {
	_, err := s.changes.polls.Get(ctx)
	return err
}

// OnCircleChange has fn called with each reader whose circle may have changed, or with zero for all.
// fn must not block.
func (s *Store) OnCircleChange(fn func(reader social.ID)) { s.changes.listen("readers", fn) }

// FollowChanges keeps the caches in use until ctx ends. Without it they are bypassed.
func (s *Store) FollowChanges(ctx context.Context) {
	var wg sync.WaitGroup
	defer wg.Wait()
	wg.Go(func() {
		var snapshot *string
		for wait(ctx, pruneEvery) {
			snapshot, _ = s.changes.prune(ctx, snapshot) // The loop below reports an outage.
		}
	})
	for down := false; wait(ctx, pollEvery); {
		err := s.SyncChanges(ctx)
		switch {
		case err != nil && !down && ctx.Err() == nil:
			s.opts.Log.Error("PostgreSQL is unavailable", "error", err)
			// The other connections are likely dead too, and each would fail one request.
			s.pool.Reset()
			s.reads.Reset()
		case err == nil && down:
			s.opts.Log.Info("PostgreSQL is back")
		}
		down = err != nil
	}
}

// wait lets d pass, and reports whether ctx is still alive.
func wait(ctx context.Context, d time.Duration) bool {
	select {
	case <-time.After(d):
		return true
	case <-ctx.Done():
		return false
	}
}
