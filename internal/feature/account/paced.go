package account

import (
	"bytes"
	"io"
	"net/http"
	"sync"
	"time"

	"golang.org/x/sync/singleflight"
)

const (
	issuerTimeout = 5 * time.Second
	// A URL is fetched up to fetchBurst times at once, and then once in each fetchInterval.
	fetchBurst     = 3
	fetchInterval  = 3 * time.Second
	maxIssuerReply = 1 << 20
)

// pacedTransport limits how often a URL of the issuer is fetched. Past the limit it repeats the last reply
// or failure. It is needed because go-oidc fetches the keys again for each token that none of them fits,
// and anyone can make such tokens.
type pacedTransport struct {
	now      func() time.Time
	fetching singleflight.Group
	last     sync.Map // of issuerReply, by URL
}

type issuerReply struct {
	response *http.Response // its body has been read
	body     []byte
	err      error
	restedAt time.Time // when a whole burst of fetches is allowed again
}

func (t *pacedTransport) RoundTrip(request *http.Request) (*http.Response, error) {
	address := request.URL.String()
	shared, _, _ := t.fetching.Do(address, func() (any, error) {
		stored, _ := t.last.Load(address)
		reply, _ := stored.(issuerReply)
		untilRested := max(reply.restedAt.Sub(t.now()), 0)
		if untilRested <= (fetchBurst-1)*fetchInterval {
			restedAt := t.now().Add(untilRested + fetchInterval)
			reply = fetch(request)
			reply.restedAt = restedAt
			t.last.Store(address, reply)
		}
		return reply, nil
	})
	reply := shared.(issuerReply)
	if reply.err != nil {
		return nil, reply.err
	}
	response := *reply.response
	response.Body = io.NopCloser(bytes.NewReader(reply.body))
	return &response, nil
}

func fetch(request *http.Request) (reply issuerReply) {
	response, err := (&http.Client{Timeout: issuerTimeout}).Do(request) //nolint:gosec // The operator names the issuer, and the issuer its keys; a token names neither.
	if err != nil {
		return issuerReply{err: err}
	}
	defer response.Body.Close()
	body, err := io.ReadAll(io.LimitReader(response.Body, maxIssuerReply))
	return issuerReply{response: response, body: body, err: err}
}
