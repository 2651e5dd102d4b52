package httpapi

import (
	"context"
	"math/rand/v2"
	"net/http"
	"net/netip"
	"strconv"
	"strings"
	"time"

	"github.com/feedline/feedline/internal/social"
)

const (
	requestIDHeader    = "X-Request-Id"
	maxRequestIDLength = 128
)

// The transports, as metrics and logs name them.
const (
	overHTTP      = "http"
	overSSE       = "sse"
	overWebsocket = "websocket"
)

// peer is what a connection says about its client.
type peer struct {
	requestID     string
	address       netip.Addr
	authorization string
	headers       http.Header
}

// call is one HTTP request, which may be a batch, or one operation on a websocket.
type call struct {
	peer
	transport string
	started   time.Time
	readOnly  bool // a GET, which must not run a mutation
	canStream bool

	caller  social.Caller
	authErr error // the token is bad, or could not be checked

	reply replySize
}

// newCall starts a call, whose share of the reply budget must be released.
func (s *Server) newCall(p peer, transport string) *call {
	return &call{peer: p, transport: transport, started: time.Now(), reply: replySize{share: s.replies.ForRequest()}}
}

func (s *Server) peerOf(r *http.Request) peer {
	return peer{
		requestID: requestID(r), address: s.proxies.clientAddress(r),
		authorization: r.Header.Get("Authorization"), headers: r.Header,
	}
}

// requestID keeps the id that a proxy or client chose, if it is safe in a header and in a log.
func requestID(r *http.Request) string {
	id := r.Header.Get(requestIDHeader)
	unsafe := func(c rune) bool { return c <= ' ' || c > '~' || c == '"' || c == '\\' }
	if id == "" || len(id) > maxRequestIDLength || strings.ContainsFunc(id, unsafe) {
		return strconv.FormatUint(rand.Uint64()|1<<63, 16)
	}
	return id
}

// authenticate takes an empty value for nobody: Apollo's own recipe sends one when signed out.
func (s *Server) authenticate(ctx context.Context, authorization string) (social.Caller, error) {
	if authorization == "" {
		return social.Caller{}, nil
	}
	scheme, token, _ := strings.Cut(authorization, " ")
	if token = strings.TrimSpace(token); token == "" || !strings.EqualFold(scheme, "Bearer") {
		return social.Caller{}, social.Errorf(social.CodeUnauthenticated, "Authorization must have the form: Bearer <token>")
	}
	caller, err := s.deps.Authenticate(ctx, token)
	if err != nil {
		return social.Caller{}, err
	}
	return caller, nil
}

// clientKey names whom a limit counts against: the user if there is one, else the address.
func clientKey(caller social.Caller, address netip.Addr) string {
	if caller.UserID != 0 {
		return "user:" + strconv.FormatInt(int64(caller.UserID), 10)
	}
	return "address:" + network(address)
}
