package main

import (
	"cmp"
	"context"
	"fmt"
	"log"
	"sync"
	"time"

	"github.com/coder/websocket"
	"github.com/coder/websocket/wsjson"

	"github.com/feedline/feedline/bench/load"
	"github.com/feedline/feedline/bench/stats"
	"github.com/feedline/feedline/internal/base/pace"
)

const (
	maxSubscribers = 5_000
	// An event that takes longer counts as lost.
	eventTimeout = 10 * time.Second
	liveGap      = 20 * time.Millisecond
)

// subscribers are the first users, each with an open subscription.
type subscribers struct {
	*site
	size          int64
	events        chan event
	author        int64 // the last to publish
	due, received int
}

// prepareLive measures the memory of open subscriptions, and the delay from a publish to its events.
func prepareLive(ctx context.Context, s *site) error {
	a := &subscribers{site: s, size: min(maxSubscribers, s.users), events: make(chan event, maxSubscribers)}
	everyone, err := s.addAuthor(ctx, `SELECT generate_series(1, $1::bigint)`, a.size)
	if err != nil {
		return err
	}
	if err := s.startFeedline(ctx); err != nil {
		return err
	}
	idle, err := s.feedline.settledMemory(ctx)
	if err != nil {
		return err
	}

	var listeners sync.WaitGroup
	ctx, fail := context.WithCancelCause(ctx)
	s.onClose(func() {
		fail(nil)
		listeners.Wait()
	})
	log.Printf("opening %d subscriptions", a.size)
	for _, user := range firstUsers(a.size) {
		conn, err := s.subscribe(ctx, user)
		if err != nil {
			return fmt.Errorf("subscriber %d: %w", user, err)
		}
		listeners.Go(func() { fail(listen(ctx, conn, a.events)) })
	}
	// The protocol does not acknowledge a subscription. A post that reaches everyone does.
	if err := waitFor(ctx, "a post to reach every subscriber", func() (bool, error) {
		delays, err := a.announce(ctx, everyone)
		return len(delays) == int(a.size), err
	}); err != nil {
		return err
	}
	opened, err := s.feedline.settledMemory(ctx)
	if err != nil {
		return err
	}

	a.due, a.received = 0, 0
	usual := s.enter("Usual authors", s.feedline, a.turnOf(ctx, func() int64 { a.author++; return 1 + a.author%s.users }))
	s.enter("Author followed by all", s.feedline, a.turnOf(ctx, func() int64 { return everyone }))
	var used float64
	s.afterTurns(func(ctx context.Context) (err error) {
		used, err = s.feedline.settledMemory(ctx)
		return err
	})
	kilobytesEach := func(resident float64) stats.Rounds { return stats.Rounds{(resident - idle) / 1000 / float64(a.size)} }
	s.show("Memory for each of "+number(a.size)+" subscriptions", " kB", func() stats.Rounds { return kilobytesEach(opened) })
	s.show("The same, after all the events", " kB", func() stats.Rounds { return kilobytesEach(used) })
	s.show("From a publish to its event, median", " ms", func() stats.Rounds { return usual.P50 })
	s.show("From a publish to its event, 99th percentile", " ms", func() stats.Rounds { return usual.P99 })
	s.showCount("Events that arrived", &a.received, &a.due)
	return nil
}

// turnOf returns a turn in which authors publish one post at a time. ctx ends when a subscription fails.
func (a *subscribers) turnOf(ctx context.Context, nextAuthor func() int64) turnFunc {
	return a.repeated(func(context.Context) (load.Result, error) {
		delays, err := a.announce(ctx, nextAuthor())
		if err == nil && !pace.Sleep(ctx, liveGap) {
			err = ctx.Err()
		}
		return load.Result{Count: len(delays), Latencies: delays}, err
	})
}

// announce publishes a post, and returns its delay to each subscriber that it reached.
func (a *subscribers) announce(ctx context.Context, author int64) (delays []time.Duration, err error) {
	var due int
	if err := a.db.QueryRow(ctx, `SELECT count(*) FROM follows WHERE target_id = $1 AND follower_id <= $2
		AND follower_id NOT IN (SELECT user_id FROM mutes WHERE target_id = $1)`, author, a.size).Scan(&due); err != nil {
		return nil, cmp.Or(context.Cause(ctx), err)
	}
	client, err := load.Dial(a.feedline.addr)
	if err != nil {
		return nil, err
	}
	defer client.Close()
	start := time.Now()
	post, _, err := a.publishAs(client, author)
	if err != nil {
		return nil, err
	}
	a.due += due
	for timeout := time.After(eventTimeout); len(delays) < due; {
		select {
		case e := <-a.events:
			if e.post == post {
				delays = append(delays, e.at.Sub(start))
				a.received++
			}
		case <-timeout:
			return delays, nil
		case <-ctx.Done():
			return nil, context.Cause(ctx)
		}
	}
	return delays, nil
}

// settledMemory makes Feedline collect its garbage, and returns its resident memory in bytes.
func (s *server) settledMemory(ctx context.Context) (float64, error) {
	_, err := get(ctx, s.metricsAddr, "/debug/pprof/heap?gc=1")
	resident, _ := s.resident()
	return resident, err
}

// message is a message of the graphql-transport-ws protocol.
type message struct {
	Type    string         `json:"type"`
	ID      string         `json:"id,omitempty"`
	Payload map[string]any `json:"payload,omitempty"`
}

// event is a post's arrival at one subscriber.
type event struct {
	post string
	at   time.Time
}

const subscriptionQuery = `subscription { feedEntryAdded { edge { cursor node { ` + postFields + ` } } } }`

// subscribe opens a websocket with a subscription to a user's feed.
func (s *site) subscribe(ctx context.Context, user int64) (*websocket.Conn, error) {
	ctx, cancel := context.WithTimeout(ctx, waitTimeout)
	defer cancel()
	//nolint:bodyclose // The library owns the body.
	conn, _, err := websocket.Dial(ctx, "ws://"+s.feedline.addr+"/graphql", &websocket.DialOptions{Subprotocols: []string{"graphql-transport-ws"}})
	if err != nil {
		return nil, err
	}
	s.onClose(func() { _ = conn.CloseNow() })
	if err := wsjson.Write(ctx, conn, message{Type: "connection_init", Payload: map[string]any{"Authorization": "Bearer " + s.token(user)}}); err != nil {
		return nil, err
	}
	var reply message
	if err := wsjson.Read(ctx, conn, &reply); err != nil {
		return nil, err
	}
	if reply.Type != "connection_ack" {
		return nil, fmt.Errorf("a websocket was answered with %+v", reply)
	}
	return conn, wsjson.Write(ctx, conn, message{Type: "subscribe", ID: "1", Payload: map[string]any{"query": subscriptionQuery}})
}

// listen passes on a subscription's events until it fails or ctx ends.
func listen(ctx context.Context, conn *websocket.Conn, events chan<- event) error {
	for {
		var m struct {
			Type    string
			Payload struct {
				Errors []any
				Data   struct {
					FeedEntryAdded struct {
						Edge struct{ Node struct{ ID string } }
					}
				}
			}
		}
		err := wsjson.Read(ctx, conn, &m)
		switch {
		case err != nil:
		case m.Type == "ping":
			err = wsjson.Write(ctx, conn, message{Type: "pong"})
		case m.Type != "next" || len(m.Payload.Errors) > 0:
			err = fmt.Errorf("a subscription got %+v", m)
		default:
			select {
			case events <- event{m.Payload.Data.FeedEntryAdded.Edge.Node.ID, time.Now()}:
			case <-ctx.Done():
				err = ctx.Err()
			}
		}
		if err != nil {
			return err
		}
	}
}
