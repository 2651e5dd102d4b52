package operation

import (
	"cmp"
	"context"
	"net/http"
	"net/netip"
	"time"

	"go.opentelemetry.io/otel/trace"

	"github.com/feedline/feedline/internal/api/limit"
	"github.com/feedline/feedline/internal/social"
)

// AsUserHeader has the percent-encoded external id of the user as whom a service wants a query to run.
const AsUserHeader = "Feedline-As-User"

// Peer is what a connection says about its client.
type Peer struct {
	RequestID     string
	Address       netip.Addr
	Authorization string   // the value of the header, or empty
	AsUser        []string // the values of AsUserHeader
	Headers       http.Header
	ForSubgraph   bool // whether it has connected to the subgraph, which the Runner must then have
}

// Call is one HTTP request, which may be a batch, or one operation on a websocket.
type Call struct {
	Peer
	Transport string // its name in the metrics and the log
	ReadOnly  bool   // whether mutations are refused, as they are in a GET
	CanStream bool   // whether the transport can carry a subscription

	// Caller is set by Runner.Answer.
	Caller  social.Caller
	authErr error // set if the token is bad, or could not be checked

	endpoint *endpoint
	started  time.Time
	reply    replySize
	body     *limit.Share // nil unless the body is large

	span    trace.Span // nil until it has started, and while tracing is off
	isBatch bool       // set with span
}

// NewCall starts a call. The transport must call Release once it has sent the reply.
func (r *Runner) NewCall(peer Peer, transport string) *Call {
	c := &Call{Peer: peer, Transport: transport, endpoint: r.public, started: time.Now(), reply: replySize{share: r.Limits.Replies.ForRequest()}}
	if peer.ForSubgraph {
		c.endpoint = r.subgraph
	}
	return c
}

// Share returns the memory that the call's reply holds. A large reply must be sent through it.
func (c *Call) Share() *limit.Share { return c.reply.share }

// Release gives back the memory that the call holds, and ends its span.
func (c *Call) Release() {
	c.endSpan()
	c.reply.share.Release()
	if c.body != nil {
		c.body.Release()
	}
}

// AdmitLargeBody must be called before a transport reads a body of more than limit.MaxRequestBytes. It fails
// unless the caller is a service, and waits until there is room for size bytes.
func (r *Runner) AdmitLargeBody(ctx context.Context, c *Call, size int64) error {
	caller, err := r.Identify(ctx, c.Authorization)
	if err != nil {
		return err
	}
	if !caller.Service || size > limit.MaxServiceRequestBytes {
		return limit.ErrRequestTooLarge
	}
	ctx, cancel := context.WithTimeout(ctx, r.Limits.RequestTimeout)
	defer cancel()
	c.body = r.Limits.Bodies.ForRequest()
	return c.body.Grow(ctx, size)
}

// AccessError returns why the caller may not subscribe, if their token is bad or they are suspended.
func (c *Call) AccessError() error { return cmp.Or(c.authErr, c.Caller.CheckNotSuspended()) }

func (c *Call) client() limit.Client { return limit.Client{Caller: c.Caller, Address: c.Address} }
