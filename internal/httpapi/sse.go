package httpapi

import (
	"context"
	"net/http"
	"sync"
	"time"

	"github.com/99designs/gqlgen/graphql"
)

// eventStream writes graphql-sse's "distinct connections" mode.
type eventStream struct {
	mu      sync.Mutex
	w       http.ResponseWriter
	timeout time.Duration
}

// serveEvents sends a finished answer, or runs a subscription. A stream that ends without
// "complete" makes the client reconnect.
func (s *Server) serveEvents(serving context.Context, w http.ResponseWriter, r *http.Request, c *call, answer result) {
	w.Header().Set("Content-Type", mediaEvents+"; charset=utf-8")
	w.Header().Set("Cache-Control", "no-store")
	w.Header().Set("X-Accel-Buffering", "no") // or nginx holds events back
	stream := &eventStream{w: w, timeout: s.cfg.RequestTimeout}
	defer stream.extendDeadline() // for the end of the body, which net/http writes
	if answer.response != nil {
		stream.finish(answer.response)
		return
	}

	ctx, end := context.WithCancelCause(r.Context())
	defer context.AfterFunc(serving, func() { end(nil) })()
	heartbeat := func() {
		if stream.write([]byte(":\n\n")) != nil {
			end(nil)
		}
	}
	var watcher sync.WaitGroup
	watcher.Go(func() { end(s.watch(ctx, c.authorization, c.caller.ExpiresAt, heartbeat)) })
	errs := s.subscribe(ctx, c, answer.op, subscription{started: heartbeat, send: stream.next})
	end(nil)
	watcher.Wait()
	if errs != nil {
		stream.finish(&graphql.Response{Errors: errs})
	}
}

func (e *eventStream) next(response *graphql.Response) error {
	const head = "event: next\ndata: "
	event := appendResponse([]byte(head), response)
	// A line break would end the field. In JSON it is only ever white space, here from stored metadata.
	for i := len(head); i < len(event); i++ {
		if event[i] == '\n' || event[i] == '\r' {
			event[i] = ' '
		}
	}
	return e.write(append(event, "\n\n"...))
}

func (e *eventStream) finish(last *graphql.Response) {
	if e.next(last) == nil {
		_ = e.write([]byte("event: complete\ndata:\n\n"))
	}
}

func (e *eventStream) write(event []byte) error {
	e.mu.Lock()
	defer e.mu.Unlock()
	e.extendDeadline()
	if _, err := e.w.Write(event); err != nil {
		return err
	}
	return http.NewResponseController(e.w).Flush()
}

func (e *eventStream) extendDeadline() {
	_ = http.NewResponseController(e.w).SetWriteDeadline(time.Now().Add(e.timeout)) // a closed connection fails the write
}
