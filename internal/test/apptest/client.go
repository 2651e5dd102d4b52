package apptest

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/url"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"

	"github.com/feedline/feedline/internal/feature/account"
)

// Endpoint is a server's address, in this process or another.
type Endpoint struct {
	// URL has no path: the API is at URL + "/graphql".
	URL  string
	HTTP *http.Client
	t    testing.TB
}

// NewEndpoint makes clients for the server at a URL.
func NewEndpoint(t testing.TB, address string) Endpoint {
	client := &http.Client{Timeout: time.Minute, Transport: &http.Transport{MaxIdleConnsPerHost: 32}}
	t.Cleanup(client.CloseIdleConnections)
	return Endpoint{address, client, t}
}

// Client sends requests with one token, or none.
type Client struct {
	Endpoint
	Token  string
	ID     string      // of the user, if it is one
	Header http.Header // further headers
	path   string      // "" for /graphql
}

// Anonymous is a client without a token.
func (e Endpoint) Anonymous() *Client { return &Client{Endpoint: e} }

// WithToken is a client with any token.
func (e Endpoint) WithToken(token string) *Client { return &Client{Endpoint: e, Token: token} }

// Service is a client with a service token.
func (e Endpoint) Service() *Client { return e.WithToken(e.token("")) }

// User is a client for the user with an external id, who is created if need be.
func (e Endpoint) User(externalID string) *Client {
	e.t.Helper()
	c := e.WithToken(e.token(externalID))
	c.ID = c.Must(`{ viewer { id } }`).Get("viewer.id").String()
	return c
}

func (e Endpoint) token(externalID string) string {
	token, err := account.IssueToken(Secret, externalID, time.Hour)
	require.NoError(e.t, err)
	return token
}

// AsUser is the same caller with the header that has a service read as a user.
func (c *Client) AsUser(externalID string) *Client {
	return &Client{Endpoint: c.Endpoint, Token: c.Token, path: c.path, Header: http.Header{"Feedline-As-User": {url.PathEscape(externalID)}}}
}

// On is the same caller at another server.
func (c *Client) On(e Endpoint) *Client { return &Client{e, c.Token, c.ID, c.Header, c.path} }

// AtSubgraph is the same caller at /subgraph.
func (c *Client) AtSubgraph() *Client {
	return &Client{c.Endpoint, c.Token, c.ID, c.Header, "/subgraph"}
}

func (c *Client) apiURL() string { return c.URL + cmp.Or(c.path, "/graphql") }

// Vars are an operation's variables.
type Vars = map[string]any

// Reply is a GraphQL response. Get takes a gjson path, such as "data.feed.nodes.#.id".
type Reply struct{ gjson.Result }

// Code is the code of the first error, or "".
func (r Reply) Code() string { return r.Get("errors.0.extensions.code").String() }

// Field is the field that the first error names.
func (r Reply) Field() string { return r.Get("errors.0.extensions.field").String() }

// Try sends an operation. It fails only if no JSON comes back, and is safe in any goroutine.
func (c *Client) Try(query string, vars ...Vars) (Reply, error) {
	request := Vars{"query": query}
	if len(vars) > 0 {
		request["variables"] = vars[0]
	}
	body, err := json.Marshal(request)
	if err != nil {
		return Reply{}, err
	}
	req, err := http.NewRequest(http.MethodPost, c.apiURL(), bytes.NewReader(body))
	if err != nil {
		return Reply{}, err
	}
	maps.Copy(req.Header, c.Header)
	req.Header.Set("Content-Type", "application/json")
	if c.Token != "" {
		req.Header.Set("Authorization", "Bearer "+c.Token)
	}
	resp, err := c.HTTP.Do(req)
	if err != nil {
		return Reply{}, err
	}
	defer resp.Body.Close()
	if body, err = io.ReadAll(resp.Body); err == nil && !gjson.ValidBytes(body) {
		err = fmt.Errorf("status %d, and not JSON: %s", resp.StatusCode, body)
	}
	return Reply{gjson.ParseBytes(body)}, err
}

// Do sends an operation that may have GraphQL errors.
func (c *Client) Do(query string, vars ...Vars) Reply {
	c.t.Helper()
	reply, err := c.Try(query, vars...)
	require.NoError(c.t, err)
	return reply
}

// Must sends an operation that must have no errors, and gives its data.
func (c *Client) Must(query string, vars ...Vars) gjson.Result {
	c.t.Helper()
	reply := c.Do(query, vars...)
	require.False(c.t, reply.Get("errors").Exists(), "%s\n%v\ngave %s", query, vars, reply.Raw)
	return reply.Get("data")
}

// Strings gives the elements of a JSON array as text.
func Strings(array gjson.Result) []string {
	texts := []string{}
	for _, element := range array.Array() {
		texts = append(texts, element.String())
	}
	return texts
}
