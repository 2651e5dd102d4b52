package httpapi

import (
	"math/rand/v2"
	"net/http"
	"strconv"
	"strings"

	"github.com/feedline/feedline/internal/api/operation"
)

const (
	requestIDHeader    = "X-Request-Id"
	maxRequestIDLength = 128
)

// The names of the transports in the metrics and the log.
const (
	overHTTP      = "http"
	overSSE       = "sse"
	overWebsocket = "websocket"
)

func (s *Server) peerOf(r *http.Request) operation.Peer {
	return operation.Peer{
		RequestID: requestID(r), Address: s.proxies.clientAddress(r),
		Authorization: r.Header.Get("Authorization"), Headers: r.Header,
	}
}

// requestID returns the id that a proxy or a client chose, if it is safe to put in a header and in a
// log. Otherwise it makes one.
func requestID(r *http.Request) string {
	id := r.Header.Get(requestIDHeader)
	unsafe := func(c rune) bool { return c <= ' ' || c > '~' || c == '"' || c == '\\' }
	if id == "" || len(id) > maxRequestIDLength || strings.ContainsFunc(id, unsafe) {
		return strconv.FormatUint(rand.Uint64()|1<<63, 16)
	}
	return id
}
