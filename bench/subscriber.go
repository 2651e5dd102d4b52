package main

import (
	"context"
	"fmt"
	"time"

	"github.com/coder/websocket"
	"github.com/coder/websocket/wsjson"
)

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
func (b *bench) subscribe(ctx context.Context, srv *server, user int64) (_ *websocket.Conn, err error) {
	ctx, cancel := context.WithTimeout(ctx, waitTimeout)
	defer cancel()
	//nolint:bodyclose // The library owns the body.
	conn, _, err := websocket.Dial(ctx, "ws://"+srv.addr+"/graphql", &websocket.DialOptions{Subprotocols: []string{"graphql-transport-ws"}})
	if err != nil {
		return nil, err
	}
	defer func() {
		if err != nil {
			_ = conn.CloseNow()
		}
	}()
	if err := wsjson.Write(ctx, conn, message{Type: "connection_init", Payload: map[string]any{"Authorization": "Bearer " + b.token(user)}}); err != nil {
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
	defer conn.CloseNow() //nolint:errcheck // Nothing is left to do with it.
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
