package httpapi

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"io"
	"net"
	"net/http"
	"strings"
	"sync"
	"time"

	"github.com/coder/websocket"

	"github.com/feedline/feedline/internal/api/limit"
	"github.com/feedline/feedline/internal/api/operation"
	"github.com/feedline/feedline/internal/social"
)

const (
	socketProtocol    = "graphql-transport-ws"
	initTimeout       = 10 * time.Second
	closeTimeout      = time.Second // for the client's half of the closing handshake
	maxCloseReason    = 123         // bytes, from RFC 6455
	spareSocketSlots  = 16          // for queries and mutations, beside the subscriptions
	closeBadMessage   = 4400
	closeUnauthorized = 4401
	closeForbidden    = 4403
	closeBadProtocol  = 4406
	closeInitTimeout  = 4408
	closeDuplicateID  = 4409
	closeRepeatedInit = 4429
)

// socket is one websocket. While it is idle, one goroutine waits for its next message. Timers do the rest.
type socket struct {
	server *Server
	conn   *websocket.Conn
	raw    net.Conn // under conn
	peer   operation.Peer
	end    context.CancelCauseFunc // starts the closing; the cause chooses the code

	reading   sync.WaitGroup // outlasts the start of the closing, to receive the client's half of the handshake
	initTimer *time.Timer
	// uninitialise undoes what initialise has set up. It is nil until connection_init has been accepted.
	// From then on, peer does not change.
	uninitialise func()

	slots      chan struct{}
	running    sync.WaitGroup
	mu         sync.Mutex
	operations map[string]*socketOperation
}

func closeWith(code websocket.StatusCode, reason string) error {
	return websocket.CloseError{Code: code, Reason: reason}
}

// serveWebsocket returns once the socket is open, so that net/http lets go of its goroutine and request.
func (s *Server) serveWebsocket(serving context.Context, w http.ResponseWriter, r *http.Request, p operation.Peer) {
	if !s.mayOpenSocket(r) {
		http.Error(w, "this origin is not in FEEDLINE_CORS_ORIGINS", http.StatusForbidden)
		return
	}
	s.hijacked.Add(1)
	taken := &hijacker{ResponseWriter: w}
	conn, err := websocket.Accept(taken, r, &websocket.AcceptOptions{
		Subprotocols:       []string{socketProtocol},
		InsecureSkipVerify: true, // This skips only the check of the origin, which is done above.
	})
	if err != nil {
		s.hijacked.Done()
		return // Accept has told the client why
	}
	conn.SetReadLimit(-1) // readMessage applies the limit, so that the close reason can name it.

	ctx, end := context.WithCancelCause(context.WithoutCancel(r.Context()))
	forgetServer := context.AfterFunc(serving, func() { end(closeWith(websocket.StatusGoingAway, "the server is stopping")) })
	k := &socket{
		server: s, conn: conn, raw: taken.conn, peer: p, end: end,
		initTimer:  time.AfterFunc(initTimeout, func() { end(closeWith(closeInitTimeout, "Connection initialisation timeout")) }),
		slots:      make(chan struct{}, s.limits.MaxSubscriptions+spareSocketSlots),
		operations: map[string]*socketOperation{},
	}
	if conn.Subprotocol() != socketProtocol {
		end(closeWith(closeBadProtocol, "use the "+socketProtocol+" subprotocol, as the graphql-ws package does"))
	}
	k.reading.Go(func() { k.read(ctx) })
	context.AfterFunc(ctx, func() {
		defer s.hijacked.Done()
		forgetServer()
		k.close(context.Cause(ctx))
	})
}

// close waits for the running operations to reply, and then closes the socket.
func (k *socket) close(cause error) {
	k.initTimer.Stop()
	k.mu.Lock()
	k.operations = nil // no more may start
	k.mu.Unlock()
	k.running.Wait()

	defer time.AfterFunc(closeTimeout, func() { _ = k.raw.Close() }).Stop()
	_ = k.conn.Close(closeFrame(cause))
	k.reading.Wait()
	if k.uninitialise != nil {
		k.uninitialise()
	}
}

// closeFrame returns the code and reason with which to close a socket. graphql-ws reconnects after each
// of the codes, except those that say that the client broke the protocol.
func closeFrame(cause error) (code websocket.StatusCode, reason string) {
	if closed, ok := errors.AsType[websocket.CloseError](cause); ok {
		code, reason = closed.Code, closed.Reason
	} else if known, ok := errors.AsType[*social.Error](cause); ok {
		code, reason = websocket.StatusTryAgainLater, string(known.Code)+": "+known.Message
		switch known.Code { //nolint:exhaustive // After any other error a client may try again.
		case social.CodeUnauthenticated, social.CodeForbidden:
			code = closeForbidden
		case social.CodeTooComplex:
			code = websocket.StatusMessageTooBig
		}
	} else {
		code = websocket.StatusGoingAway
	}
	return code, strings.ToValidUTF8(reason[:min(len(reason), maxCloseReason)], "")
}

// read handles one message, and starts a new goroutine to wait for the next. Handling a message grows
// the stack, which an idle socket would otherwise keep.
func (k *socket) read(ctx context.Context) {
	data, err := k.readMessage(context.WithoutCancel(ctx))
	if err != nil {
		k.end(nil)
		return
	}
	if ctx.Err() == nil {
		if err := k.handle(ctx, data); err != nil {
			k.end(err)
		}
	}
	k.reading.Go(func() { k.read(ctx) })
}

func (k *socket) readMessage(ctx context.Context) ([]byte, error) {
	_, message, err := k.conn.Reader(ctx)
	if err != nil {
		return nil, err
	}
	data, err := io.ReadAll(io.LimitReader(message, limit.MaxRequestBytes+1))
	if len(data) > limit.MaxRequestBytes {
		k.end(limit.ErrRequestTooLarge)
		_, err = io.Copy(io.Discard, message)
	}
	return data, err
}

// The buffers are small because a socket keeps them while it is idle. A message that does not fit only
// costs one more system call.
const (
	socketReadBuffer  = 256
	socketWriteBuffer = 1024
)

// hijacker takes a connection over with smaller buffers than net/http's 4 kB each way.
type hijacker struct {
	http.ResponseWriter
	conn net.Conn // once it is taken
}

func (w *hijacker) Hijack() (net.Conn, *bufio.ReadWriter, error) {
	conn, buffers, err := http.NewResponseController(w.ResponseWriter).Hijack()
	if err != nil {
		return nil, nil, err
	}
	// A quick client has begun its first message already. Accept looks for that in the buffer.
	early, _ := buffers.Peek(buffers.Reader.Buffered())
	reader := bufio.NewReaderSize(io.MultiReader(bytes.NewReader(early), conn), max(len(early), socketReadBuffer))
	_, _ = reader.Peek(len(early))
	w.conn = conn
	return conn, bufio.NewReadWriter(reader, bufio.NewWriterSize(conn, socketWriteBuffer)), nil
}
