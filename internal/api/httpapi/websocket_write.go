package httpapi

import (
	"bytes"
	"context"
	"io"
	"sync"

	"github.com/coder/websocket"

	"github.com/feedline/feedline/internal/api/limit"
)

// write drops the connection if the client does not take the message in time. It needs a share only
// for a message that may be large.
func (k *socket) write(ctx context.Context, message output, share *limit.Share) (err error) {
	ctx, drop := context.WithTimeout(context.WithoutCancel(ctx), k.server.limits.RequestTimeout)
	defer drop()
	defer func() {
		if err != nil {
			k.end(nil)
		}
	}()
	if message.size() <= limit.SmallReply {
		return k.conn.Write(ctx, websocket.MessageText, bytes.Join(message, nil))
	}
	frames := &frameWriter{open: sync.OnceValues(func() (io.WriteCloser, error) { return k.conn.Writer(ctx, websocket.MessageText) })}
	if err := share.Send(frames, message, drop); err != nil {
		return err
	}
	return frames.Close()
}

// frameWriter waits for its turn on the socket in the first Write, so that a message stuck behind
// another counts as stalled too.
type frameWriter struct {
	io.Closer
	open func() (io.WriteCloser, error)
}

func (f *frameWriter) Write(frame []byte) (int, error) {
	w, err := f.open()
	if err != nil {
		return 0, err
	}
	f.Closer = w
	return w.Write(frame)
}

// ping finds the clients that have vanished while there was nothing to send them.
func (k *socket) ping(ctx context.Context) {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), transferTimeout)
	defer cancel()
	if k.conn.Ping(ctx) != nil {
		k.end(nil)
	}
}
