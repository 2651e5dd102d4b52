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
func prepareLive(ctx context.Context, s *site) {
	a := &subscribers{site: s, size: min(maxSubscribers, s.users), events: make(chan event, maxSubscribers)}
	everyone := s.addAuthor(ctx, `SELECT generate_series(1, $1::bigint)`, a.size)
	s.startFeedline(ctx)
	idle := s.feedline.settledMemory(ctx)

	var listeners sync.WaitGroup
	ctx, fail := context.WithCancelCause(ctx)
	s.onClose(func() {
		fail(nil)
		listeners.Wait()
	})
	log.Printf("opening %d subscriptions", a.size)
	for _, user := range firstUsers(a.size) {
		conn := s.subscribe(ctx, user)
		listeners.Go(func() { fail(listen(ctx, conn, a.events)) })
	}
	// The protocol does not acknowledge a subscription. A post that reaches everyone does.
	waitFor(ctx, "a post to reach every subscriber", func() bool { return len(a.announce(ctx, everyone)) == int(a.size) })
	opened := s.feedline.settledMemory(ctx)

	a.due, a.received = 0, 0
	usual := s.enter("Usual authors", s.feedline, a.turnOf(ctx, func() int64 { a.author++; return 1 + a.author%s.users }))
	s.enter("Author followed by all", s.feedline, a.turnOf(ctx, func() int64 { return everyone }))
	var used float64
	s.afterTurns(func(ctx context.Context) { used = s.feedline.settledMemory(ctx) })
	kilobytesEach := func(resident float64) stats.Rounds { return stats.Rounds{(resident - idle) / 1000 / float64(a.size)} }
	s.show("Memory for each of "+number(a.size)+" subscriptions", " kB", func() stats.Rounds { return kilobytesEach(opened) })
	s.show("The same, after all the events", " kB", func() stats.Rounds { return kilobytesEach(used) })
	s.show("From a publish to its event, median", " ms", func() stats.Rounds { return usual.P50 })
	s.show("From a publish to its event, 99th percentile", " ms", func() stats.Rounds { return usual.P99 })
	s.showCount("Events that arrived", &a.received, &a.due)
}

// turnOf returns a turn in which authors publish one post at a time. ctx ends when a subscription fails.
func (a *subscribers) turnOf(ctx context.Context, nextAuthor func() int64) turnFunc {
	return a.repeated(func(context.Context) load.Result {
		delays := a.announce(ctx, nextAuthor())
		sleep(ctx, liveGap)
		return load.Result{Count: len(delays), Latencies: delays}
	})
}

// announce publishes a post, and returns its delay to each subscriber that it reached.
func (a *subscribers) announce(ctx context.Context, author int64) (delays []time.Duration) {
	var due int
	if err := a.db.QueryRow(ctx, `SELECT count(*) FROM follows WHERE target_id = $1 AND follower_id <= $2
		AND follower_id NOT IN (SELECT user_id FROM mutes WHERE target_id = $1)`, author, a.size).Scan(&due); err != nil {
		failOn(cmp.Or(context.Cause(ctx), err))
	}
	client := must(load.Dial(a.feedline.addr))
	defer client.Close()
	start := time.Now()
	post, _ := a.publishAs(client, author)
	a.due += due
	for timeout := time.After(eventTimeout); len(delays) < due; {
		select {
		case e := <-a.events:
			if e.post == post {
				delays = append(delays, e.at.Sub(start))
				a.received++
			}
		case <-timeout:
			return delays
		case <-ctx.Done():
			failOn(context.Cause(ctx))
		}
	}
	return delays
}

// settledMemory makes Feedline collect its garbage, and returns its resident memory in bytes.
func (s *server) settledMemory(ctx context.Context) float64 {
	must(get(ctx, s.metricsAddr, "/debug/pprof/heap?gc=1"))
	resident, _ := s.resident()
	return resident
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
func (s *site) subscribe(ctx context.Context, user int64) *websocket.Conn {
	ctx, cancel := context.WithTimeout(ctx, waitTimeout)
	defer cancel()
	//nolint:bodyclose // The library owns the body.
	conn, _, err := websocket.Dial(ctx, "ws://"+s.feedline.addr+"/graphql", &websocket.DialOptions{Subprotocols: []string{"graphql-transport-ws"}})
	failOn(err)
	s.onClose(func() { _ = conn.CloseNow() })
	failOn(wsjson.Write(ctx, conn, message{Type: "connection_init", Payload: map[string]any{"Authorization": "Bearer " + s.token(user)}}))
	var reply message
	failOn(wsjson.Read(ctx, conn, &reply))
	if reply.Type != "connection_ack" {
		failf("a websocket was answered with %+v", reply)
	}
	failOn(wsjson.Write(ctx, conn, message{Type: "subscribe", ID: "1", Payload: map[string]any{"query": subscriptionQuery}}))
	return conn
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
