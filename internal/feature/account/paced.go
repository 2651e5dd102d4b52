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
	// An address is fetched up to fetchBurst times at once, and then once in each fetchInterval.
	fetchBurst     = 3
	fetchInterval  = 3 * time.Second
	maxIssuerReply = 1 << 20
)

// pacedTransport answers with an address's last reply, or failure, while that address is asked for too
// often. go-oidc fetches the keys for each token that none of them fits, and anyone can make such tokens.
type pacedTransport struct {
	now      func() time.Time
	fetching singleflight.Group
	last     sync.Map // of issuerReply, by address
}

type issuerReply struct {
	response *http.Response // its body has been read
	body     []byte
	err      error
	paidAt   time.Time // when the fetches so far have each had their interval
}

func (t *pacedTransport) RoundTrip(request *http.Request) (*http.Response, error) {
	address := request.URL.String()
	shared, _, _ := t.fetching.Do(address, func() (any, error) {
		stored, _ := t.last.Load(address)
		reply, _ := stored.(issuerReply)
		owed := max(reply.paidAt.Sub(t.now()), 0)
		if owed <= (fetchBurst-1)*fetchInterval {
			paidAt := t.now().Add(owed + fetchInterval)
			reply = fetch(request)
			reply.paidAt = paidAt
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
