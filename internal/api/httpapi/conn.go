package httpapi

import (
	"bytes"
	"context"
	"net"
	"net/http"

	"github.com/feedline/feedline/internal/api/limit"
)

// joiningConn sends a small reply with one system call. net/http has a buffer of 4 kB, and would take two for a page of a feed.
//
// It holds back what is written until that is at least as long as the reply's body. The headers count too, so
// the last write always gets there, and nothing is left behind.
type joiningConn struct {
	*net.TCPConn
	awaited int           // the size of the body; zero between replies
	held    *bytes.Buffer // nil while there are none
}

func (c *joiningConn) Write(p []byte) (int, error) {
	if c.held == nil && len(p) >= c.awaited {
		c.awaited = 0
		return c.TCPConn.Write(p)
	}
	if c.held == nil {
		c.held = emptyBuffer()
	}
	c.held.Write(p)
	if c.held.Len() < c.awaited {
		return len(p), nil
	}
	held := c.held
	defer idleBuffers.Put(held)
	c.held, c.awaited = nil, 0
	if _, err := c.TCPConn.Write(held.Bytes()); err != nil {
		return 0, err
	}
	return len(p), nil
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

// joinWrites tells a request's connection the size of a body that the caller then writes whole.
func joinWrites(r *http.Request, size int) {
	conn, ok := r.Context().Value(connKey{}).(*joiningConn)
	if ok && size <= limit.SmallReply && r.Method != http.MethodHead { // net/http drops the body of a reply to HEAD.
		conn.awaited = size
	}
}
