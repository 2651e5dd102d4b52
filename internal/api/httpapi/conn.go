package httpapi

import (
	"bytes"
	"context"
	"net"
	"net/http"
	"sync"

	"github.com/feedline/feedline/internal/api/limit"
)

// joinFrom is the size of body from which a reply, with its headers, may not fit in net/http's own buffer of 4 kB.
const joinFrom = 3 << 10

// joiningConn can send a reply with one system call. net/http would take two or three for a page of a feed.
type joiningConn struct {
	*net.TCPConn
	held *bytes.Buffer // what has been written; nil unless writes are being joined
}

func (c *joiningConn) Write(p []byte) (int, error) {
	if c.held != nil {
		return c.held.Write(p)
	}
	return c.TCPConn.Write(p)
}

// joiningListener makes each of its connections a joiningConn.
type joiningListener struct{ net.Listener }

func (l joiningListener) Accept() (net.Conn, error) {
	conn, err := l.Listener.Accept()
	if tcp, ok := conn.(*net.TCPConn); ok {
		return &joiningConn{TCPConn: tcp}, nil
	}
	return conn, err
}

type connKey struct{}

func withConn(ctx context.Context, conn net.Conn) context.Context {
	return context.WithValue(ctx, connKey{}, conn)
}

var idleBuffers = sync.Pool{New: func() any { return new(bytes.Buffer) }}

// joinWrites holds back a reply of some size until flush is called, if that saves system calls and takes little memory.
func joinWrites(w http.ResponseWriter, r *http.Request, size int) (flush func()) {
	conn, ok := r.Context().Value(connKey{}).(*joiningConn)
	if !ok || size < joinFrom || size > limit.SmallReply {
		return func() {}
	}
	conn.held = idleBuffers.Get().(*bytes.Buffer)
	return func() {
		_ = http.NewResponseController(w).Flush()
		if _, err := conn.held.WriteTo(conn.TCPConn); err != nil {
			_ = conn.Close() // net/http takes the reply for sent, and would wait for the next request.
		} else {
			idleBuffers.Put(conn.held)
		}
		conn.held = nil
	}
}
