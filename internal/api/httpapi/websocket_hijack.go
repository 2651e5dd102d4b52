package httpapi

import (
	"bufio"
	"bytes"
	"io"
	"net"
	"net/http"
)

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
