package httpapi

import (
	"fmt"
	"math/rand/v2"
	"net/http"
	"net/netip"
	"slices"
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
		Authorization: r.Header.Get("Authorization"), AsUser: r.Header[operation.AsUserHeader], Headers: r.Header,
		ForSubgraph: r.Pattern == subgraphPath,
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

// proxies are the networks whose X-Forwarded-For is trusted.
type proxies []netip.Prefix

func parseProxies(setting []string) (proxies, error) {
	var trusted proxies
	for _, text := range setting {
		if text = strings.TrimSpace(text); text == "" {
			continue
		}
		prefix, err := netip.ParsePrefix(text)
		if err != nil {
			address, err := netip.ParseAddr(text)
			if err != nil {
				return nil, fmt.Errorf("FEEDLINE_TRUSTED_PROXIES: %q is not an address or a range such as 10.0.0.0/8", text)
			}
			prefix = netip.PrefixFrom(address.Unmap(), address.Unmap().BitLen())
		}
		trusted = append(trusted, prefix)
	}
	return trusted, nil
}

func (p proxies) contain(address netip.Addr) bool {
	return slices.ContainsFunc(p, func(prefix netip.Prefix) bool { return prefix.Contains(address) })
}

// clientAddress returns the last address in X-Forwarded-For that is not a trusted proxy's. The client may
// have written anything further to the left.
func (p proxies) clientAddress(r *http.Request) netip.Addr {
	address := parseAddress(r.RemoteAddr)
	if !p.contain(address) {
		return address
	}
	hops := strings.Split(strings.Join(r.Header.Values("X-Forwarded-For"), ","), ",")
	for _, hop := range slices.Backward(hops) {
		forwarded := parseAddress(strings.TrimSpace(hop))
		if !forwarded.IsValid() {
			break
		}
		if address = forwarded; !p.contain(address) {
			break
		}
	}
	return address
}

// parseAddress reads an address with or without a port, and returns the zero Addr for anything else.
func parseAddress(text string) netip.Addr {
	withPort, err := netip.ParseAddrPort(text)
	address := withPort.Addr()
	if err != nil {
		address, _ = netip.ParseAddr(text)
	}
	return address.Unmap().WithZone("")
}
