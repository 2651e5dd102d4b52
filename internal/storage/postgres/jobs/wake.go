package jobs

import (
	"context"
	"fmt"
	"sync"
	"time"

	"github.com/riverqueue/river/riverdriver"
	"github.com/riverqueue/river/riverdriver/riverdatabasesql"

	"github.com/feedline/feedline/internal/base/pace"
)

// This file decides when River looks for jobs. By itself River would use LISTEN, which does not work
// behind a pooler, and would poll at one rate whether the process is busy or idle.

const (
	// FetchCooldown is the shortest time between two looks at one queue.
	FetchCooldown = 20 * time.Millisecond

	// The polls find the jobs that no Wake announces, such as those that are due to be tried again.
	pollWhenBusy = 100 * time.Millisecond
	pollWhenIdle = 5 * time.Second
)

func (q *queue) Wake() {
	q.pace.Wake()
	pace.Nudge(q.woken)
}

// schedule sends the name of a queue to due whenever River should look at it, until ctx ends.
func (q *queue) schedule(ctx context.Context, names []string, due chan<- string) {
	send := func(name string) {
		select {
		case due <- name:
		case <-ctx.Done():
		}
	}
	var wg sync.WaitGroup
	defer wg.Wait()
	wg.Go(func() {
		for q.pace.Wait(ctx, pollWhenBusy, pollWhenIdle) {
			for _, name := range names {
				send(name)
			}
		}
	})
	for {
		select {
		case <-q.woken:
			send(Quick)
			pace.Sleep(ctx, FetchCooldown)
		case <-ctx.Done():
			return
		}
	}
}

// driver is River's own driver, but for notifications: it sends none, and takes them from a channel.
type driver struct {
	*riverdatabasesql.Driver
	due <-chan string
}

func (driver) SupportsListenNotify() bool { return false }
func (driver) SupportsListener() bool     { return true }

func (d driver) GetListener(*riverdriver.GetListenenerParams) riverdriver.Listener {
	return listener{d.due}
}

// listener tells River of each queue that is due as if a job had just been added to it. It has no
// connection, so its other methods have nothing to do.
type listener struct{ due <-chan string }

func (l listener) WaitForNotification(ctx context.Context) (*riverdriver.Notification, error) {
	select {
	case name := <-l.due:
		return &riverdriver.Notification{Topic: "river_insert", Payload: fmt.Sprintf(`{"queue": %q}`, name)}, nil
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}

func (listener) Connect(context.Context) error          { return nil }
func (listener) Close(context.Context) error            { return nil }
func (listener) Ping(context.Context) error             { return nil }
func (listener) Listen(context.Context, string) error   { return nil }
func (listener) Unlisten(context.Context, string) error { return nil }
func (listener) Schema() string                         { return "" }
func (listener) SetAfterConnectExec(string)             {}
