package db

import (
	"context"
	"errors"
	"sync/atomic"
	"time"

	"github.com/feedline/feedline/internal/base/pace"
)

// A standby can be ahead of the primary, which sends a commit before it lets its own readers see it. Usually that
// lasts microseconds, but with synchronous replication it lasts until the answer comes. If a post's id came from a
// standby and its row were then missing on the primary, a cache would take the post for deleted. So before the
// primary answers in the place of a standby, it waits for the commits that are under way.

const (
	maxCommitWait = 250 * time.Millisecond
	stuckPoll     = 50 * time.Millisecond
)

// commits knows whether the primary shows all that standbys have shown.
type commits struct {
	answered atomic.Int64 // how many reads standbys have answered
	settled  atomic.Int64 // for how many of those the primary is known to show as much
	areStuck atomic.Bool  // A commit has taken over maxCommitWait, and has not ended yet.
	settle   func(context.Context) error
}

var errCommitsStuck = errors.New("a commit hangs on the primary, and a standby may show it already")

// AwaitPrimary returns nil once the primary shows all that standbys have shown to this process. Call it before
// storing what a read returned where other processes will find it.
func (d *DB) AwaitPrimary(ctx context.Context) error {
	if d.standbys == nil {
		return nil
	}
	if err := d.standbys.awaitUnlessStuck(ctx); err != nil || !d.standbys.areStuck.Load() {
		return err
	}
	return errCommitsStuck
}

// awaitUnlessStuck is AwaitPrimary for this process's own reads, which go on while a commit hangs.
func (s *standbys) awaitUnlessStuck(ctx context.Context) error {
	if s.settled.Load() == s.answered.Load() || s.areStuck.Load() {
		return nil
	}
	return Translate(s.settle(ctx))
}

// awaitCommits waits for the commits that have begun. If a synchronous standby is away they may hang, and reads must
// go on meanwhile. The rows that are cached until they end are then forgotten.
func (s *standbys) awaitCommits(ctx context.Context) error {
	answered, start := s.answered.Load(), time.Now()
	running, err := s.runningCommits(ctx, nil)
	for len(running) > 0 && time.Since(start) < maxCommitWait {
		pace.Sleep(ctx, replayPoll)
		running, err = s.runningCommits(ctx, running)
	}
	if len(running) > 0 && s.areStuck.CompareAndSwap(false, true) {
		go func() {
			for len(running) > 0 && pace.Sleep(s.open, stuckPoll) {
				running, _ = s.runningCommits(s.open, running) // Without the primary, the caches are forgotten anyway.
			}
			s.areStuck.Store(false)
			s.opts.ForgetRows()
		}()
	} else if err == nil {
		s.settled.Store(answered)
	}
	return err
}

// runningCommits returns the transactions that are inside their COMMIT: all of them, or those among some.
func (s *standbys) runningCommits(ctx context.Context, among []string) ([]string, error) {
	return Query[string](ctx, s.db.Reserved(), `
		SELECT backend_xid::text FROM pg_stat_get_activity(NULL)
		WHERE datid = (SELECT oid FROM pg_database WHERE datname = current_database()) AND state = 'active' AND query = 'commit' AND backend_xid IS NOT NULL
			AND (backend_xid::text = ANY (@among::text[])) IS NOT FALSE`, Args{"among": among})
}
