package httpapi

import (
	"cmp"
	"context"
	"encoding/json"

	"github.com/99designs/gqlgen/graphql"
	"github.com/coder/websocket"
	"github.com/vektah/gqlparser/v2/gqlerror"

	"github.com/feedline/feedline/internal/api/limit"
	"github.com/feedline/feedline/internal/api/operation"
	"github.com/feedline/feedline/internal/api/query"
)

// message is what a client sends in the graphql-transport-ws protocol.
type message struct {
	ID      string          `json:"id"`
	Type    string          `json:"type"`
	Payload json.RawMessage `json:"payload"`
}

// socketOperation is a running operation. Its id is free again as soon as either side ends it.
type socketOperation struct {
	id       string
	cancel   context.CancelFunc
	unwanted bool // the client has sent "complete"; guarded by socket.mu
}

// handle acts on one message. Its error closes the socket.
func (k *socket) handle(ctx context.Context, data []byte) error {
	var m message
	if json.Unmarshal(data, &m) != nil {
		return closeWith(closeBadMessage, "a message must be a JSON object with a type")
	}
	switch m.Type {
	case "connection_init":
		return k.initialise(ctx, m.Payload)
	case "subscribe":
		return k.start(ctx, m)
	case "complete":
		k.abandon(m.ID)
		return nil
	case "ping":
		return k.write(ctx, output{}.text(`{"type":"pong"}`), nil)
	case "pong":
		return nil
	}
	return closeWith(closeBadMessage, "unknown type of message")
}

func (k *socket) isInitialised() bool { return k.uninitialise != nil }

// initialise checks the client's token and acknowledges the connection. A bad token must not be acknowledged:
// graphql-ws counts its retries from the last acknowledgement, so it would never give up.
func (k *socket) initialise(ctx context.Context, payload json.RawMessage) error {
	if k.isInitialised() {
		return closeWith(closeRepeatedInit, "Too many initialisation requests")
	}
	type headers struct { // in any letter case
		Authorization string  `json:"authorization"`
		AsUser        *string `json:"feedline-as-user"`
	}
	var params struct {
		headers
		Headers headers `json:"headers"`
	}
	if len(payload) > 0 && json.Unmarshal(payload, &params) != nil {
		return closeWith(closeBadMessage, `the connection parameters must be like {"Authorization": "Bearer <token>"}`)
	}
	k.peer.Authorization = cmp.Or(params.Authorization, params.Headers.Authorization, k.peer.Authorization)
	if asUser := cmp.Or(params.AsUser, params.Headers.AsUser); asUser != nil {
		k.peer.AsUser = []string{*asUser}
	}
	caller, err := k.server.runner.Identify(ctx, k.peer.Authorization)
	if err != nil {
		return err
	}
	client := limit.Client{Caller: caller, Address: k.peer.Address}
	if err := k.server.limits.Websockets.Take(client); err != nil {
		return err
	}
	k.initTimer.Stop()
	waitForWatch := k.server.watch(ctx, watched{
		authorization: k.peer.Authorization, expiresAt: caller.ExpiresAt, end: k.end,
		heartbeat: func() { k.server.hijacked.Go(func() { k.ping(ctx) }) },
	})
	k.uninitialise = func() {
		waitForWatch()
		k.server.limits.Websockets.Release(client)
	}
	return k.write(ctx, output{}.text(`{"type":"connection_ack"}`), nil)
}

// start begins an operation. While the socket has as many as it may, start waits, and no message is read.
func (k *socket) start(ctx context.Context, m message) error {
	if !k.isInitialised() {
		return closeWith(closeUnauthorized, "Unauthorized")
	}
	if m.ID == "" {
		return closeWith(closeBadMessage, "subscribe needs an id")
	}
	select {
	case k.slots <- struct{}{}:
	case <-ctx.Done():
		return nil
	}
	k.mu.Lock()
	defer k.mu.Unlock()
	if k.operations == nil {
		return nil
	}
	if k.operations[m.ID] != nil {
		return closeWith(closeDuplicateID, "Subscriber for "+m.ID+" already exists")
	}
	ctx, cancel := context.WithCancel(ctx)
	op := &socketOperation{id: m.ID, cancel: cancel}
	k.operations[m.ID] = op
	k.running.Add(1)
	go k.run(ctx, op, m.Payload, func() {
		cancel()
		<-k.slots
		k.running.Done()
	})
	return nil
}

func (k *socket) abandon(id string) {
	k.mu.Lock()
	defer k.mu.Unlock()
	if op := k.operations[id]; op != nil {
		op.unwanted = true
		op.cancel()
		delete(k.operations, id)
	}
}

// finish frees the id of an operation, and reports whether the client still waits for its end.
func (k *socket) finish(op *socketOperation) bool {
	k.mu.Lock()
	defer k.mu.Unlock()
	if !op.unwanted {
		delete(k.operations, op.id)
	}
	return !op.unwanted
}

// run calls done when the operation has ended, which for a subscription is after run has returned.
func (k *socket) run(ctx context.Context, op *socketOperation, payload []byte, done func()) {
	c := k.server.runner.NewCall(k.peer, overWebsocket)
	c.CanStream = true
	end := func(last *graphql.Response) {
		defer done()
		defer c.Release()
		if k.finish(op) {
			k.writeLast(ctx, op, last, c.Share())
		}
	}

	request, err := query.Decode(payload)
	if err != nil {
		end(k.server.runner.Refuse(ctx, c, err))
		return
	}
	answer := k.server.runner.Answer(context.WithoutCancel(ctx), c, request)[0] // A closing socket waits for the reply.
	if answer.Response != nil {
		end(answer.Response)
		return
	}
	if err := c.AccessError(); operation.EndsAccess(err) {
		// The token has ended since the watcher last looked. An "error" would end the subscription for good,
		// while after a close graphql-ws starts it again with a new token.
		k.end(err)
		end(&graphql.Response{})
		return
	}
	k.server.runner.Subscribe(ctx, c, answer.Operation, operation.Subscriber{
		Started: func() {},
		Send:    func(event *graphql.Response, share *limit.Share) error { return k.writeNext(ctx, op, event, share) },
		Ended:   func(errs gqlerror.List) { end(&graphql.Response{Errors: errs}) },
	})
}

// head is the start of a message about the operation.
func (op *socketOperation) head(kind string) output {
	return output{}.text(`{"id":`).json(op.id).text(`,"type":"` + kind + `"`)
}

func (k *socket) writeNext(ctx context.Context, op *socketOperation, response *graphql.Response, share *limit.Share) error {
	return k.write(ctx, op.head("next").text(`,"payload":`).response(response).text("}"), share)
}

func (k *socket) writeLast(ctx context.Context, op *socketOperation, last *graphql.Response, share *limit.Share) {
	switch {
	case last.Data != nil:
		if k.writeNext(ctx, op, last, share) == nil {
			_ = k.write(ctx, op.head("complete").text("}"), share)
		}
	case last.Errors != nil:
		_ = k.write(ctx, op.head("error").text(`,"payload":`).json(last.Errors).text("}"), share)
	default:
		// "complete" would tell the client that there is nothing more to wait for.
		k.end(closeWith(websocket.StatusTryAgainLater, "the subscription fell behind or was interrupted; connect again"))
	}
}
