package httpapi

import (
	"context"
	"net/http"
	"sync"
	"time"

	"github.com/99designs/gqlgen/graphql"
	"github.com/vektah/gqlparser/v2/gqlerror"

	"github.com/feedline/feedline/internal/api/limit"
	"github.com/feedline/feedline/internal/api/operation"
)

// eventStream writes graphql-sse's "distinct connections" mode.
type eventStream struct {
	mu      sync.Mutex
	w       http.ResponseWriter
	timeout time.Duration
}

// serveEvents sends a finished answer, or runs a subscription. A stream that ends without "complete"
// makes the client reconnect. That is also how it ends when its token does, so that the client can send a new one.
func (s *Server) serveEvents(serving context.Context, w http.ResponseWriter, r *http.Request, c *operation.Call, answer operation.Result) {
	w.Header().Set("Content-Type", mediaEvents+"; charset=utf-8")
	w.Header().Set("Cache-Control", "no-store")
	w.Header().Set("X-Accel-Buffering", "no") // or nginx holds events back
	stream := &eventStream{w: w, timeout: s.limits.RequestTimeout}
	defer stream.extendDeadline() // for the end of the body, which net/http writes
	if answer.Response != nil {
		stream.finish(answer.Response, c.Share())
		return
	}

	ctx, end := context.WithCancelCause(r.Context())
	defer context.AfterFunc(serving, func() { end(nil) })()
	heartbeat := func() {
		if stream.write(output{}.text(":\n\n"), nil) != nil {
			end(nil)
		}
	}
	waitForWatch := s.watch(ctx, watched{authorization: c.Authorization, expiresAt: c.Caller.ExpiresAt, heartbeat: heartbeat, end: end})
	ended := make(chan gqlerror.List, 1)
	s.runner.Subscribe(ctx, c, answer.Operation, operation.Subscriber{Started: heartbeat, Send: stream.next, Ended: func(errs gqlerror.List) { ended <- errs }})
	errs := <-ended
	end(nil)
	waitForWatch()
	if errs != nil {
		stream.finish(&graphql.Response{Errors: errs}, c.Share())
	}
}

func (e *eventStream) next(response *graphql.Response, share *limit.Share) error {
	// A line break would end the field. In JSON it can only be white space, which stored metadata may have.
	for i, c := range response.Data {
		if c == '\n' || c == '\r' {
			response.Data[i] = ' '
		}
	}
	return e.write(output{}.text("event: next\ndata: ").response(response).text("\n\n"), share)
}

func (e *eventStream) finish(last *graphql.Response, share *limit.Share) {
	if e.next(last, share) == nil {
		_ = e.write(output{}.text("event: complete\ndata:\n\n"), nil)
	}
}

// write needs a share only for an event that may be large.
func (e *eventStream) write(event output, share *limit.Share) error {
	e.mu.Lock()
	defer e.mu.Unlock()
	e.extendDeadline()
	if err := event.send(e.w, share); err != nil {
		return err
	}
	return http.NewResponseController(e.w).Flush()
}

func (e *eventStream) extendDeadline() {
	_ = http.NewResponseController(e.w).SetWriteDeadline(time.Now().Add(e.timeout)) // a closed connection fails the write
}
