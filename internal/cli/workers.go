package cli

import (
	"context"
	"errors"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/feedline/feedline/internal/base/pace"
	"github.com/feedline/feedline/internal/storage/postgres/jobs"
	"github.com/feedline/feedline/internal/storage/redisdb"
)

// writesChannel is where a process tells the others that it has committed a write, which may have left
// jobs and events for their workers, and news for their subscribers. A lost message only leaves those to their next poll.
const writesChannel = "writes"

// work runs the background jobs, numbers events, and indexes names and posts. It returns when ctx ends, or when the
// database turns out to be from a newer Feedline.
func (a *App) work(ctx context.Context) error {
	var optional []string
	if a.webhooks != nil {
		optional = append(optional, jobs.Webhook)
		defer a.webhooks.Close()
	}
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	defer context.AfterFunc(a.Store.Usable(), stop)()

	group, ctx := errgroup.WithContext(ctx)
	group.Go(func() error { a.EventLog.Run(ctx); return nil })
	group.Go(func() error { a.Discovery.Run(ctx); return nil })
	group.Go(func() error { a.Discovery.IndexPosts(ctx); return nil })
	group.Go(func() error { a.Posting.ForgetUndoneReposts(ctx, a.Fallback); return nil })
	group.Go(func() error { a.Posting.DeleteExpiredPosts(ctx, a.Fallback); return nil })
	group.Go(func() error { a.Notices.ForgetUndone(ctx, a.Fallback); return nil })
	group.Go(func() error { a.Batches.Run(ctx); return nil })
	group.Go(func() error { return a.Store.Work(ctx, a.Handlers(), optional...) })
	return group.Wait()
}

// announceWrites tells the other processes of this one's writes, until ctx ends.
func (a *App) announceWrites(ctx context.Context) {
	for {
		select {
		case <-a.Store.Commits():
		case <-ctx.Done():
			return
		}
		// Without Redis, workers poll often.
		if err := a.Redis.Publish(ctx, writesChannel, []byte(a.processID)); !errors.Is(err, redisdb.ErrDown) {
			a.Fallback(ctx, "wake workers", err)
		}
		pace.Sleep(ctx, jobs.FetchCooldown) // The commits of this time share the next message.
	}
}

// hearOfWrites returns a loop that calls each of some functions after another process has written, until its context ends.
func (a *App) hearOfWrites(listeners ...func()) func(context.Context) {
	return func(ctx context.Context) {
		a.Redis.Listen(ctx, writesChannel, func(senders []string) {
			if !slices.ContainsFunc(senders, func(sender string) bool { return sender != a.processID }) {
				return
			}
			for _, listener := range listeners {
				listener()
			}
			pace.Sleep(ctx, jobs.FetchCooldown) // The messages of this time share the next calls, however many processes send them.
		})
	}
}
