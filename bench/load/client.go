// Package load sends GraphQL requests and times them. It shares its machine with what it measures,
// so it writes prebuilt bytes to plain connections and does not decode the replies.
package load

import (
	"bufio"
	"bytes"
	"encoding/json"
	"fmt"
	"net"
	"net/http"
	"time"
)

const replyTimeout = 30 * time.Second

// Request is a whole HTTP request.
type Request []byte

// Operation is the body of a request.
type Operation struct {
	Name       string         `json:"operationName,omitempty"`
	Variables  map[string]any `json:"variables,omitempty"`
	Extensions map[string]any `json:"extensions,omitempty"`
	Query      string         `json:"query"`
}

// NewRequest builds a signed-in POST.
func NewRequest(path, token, query string, variables map[string]any) Request {
	return Operation{Query: query, Variables: variables}.Request(path, token)
}

// Request builds a signed-in POST.
func (o Operation) Request(path, token string) Request {
	body, err := json.Marshal(o)
	if err != nil {
		panic(err)
	}
	return fmt.Appendf(nil, "POST %s HTTP/1.1\r\nHost: localhost\r\nAuthorization: Bearer %s\r\n"+
		"Content-Type: application/json\r\nContent-Length: %d\r\n\r\n%s", path, token, len(body), body)
}

// WithHeader returns a copy of the request that has one more header.
func (r Request) WithHeader(name, value string) Request {
	firstLine, rest, _ := bytes.Cut(r, []byte("\r\n"))
	return fmt.Appendf(nil, "%s\r\n%s: %s\r\n%s", firstLine, name, value, rest)
}

// Client is one keep-alive connection.
type Client struct {
	conn   net.Conn
	reader *bufio.Reader
	body   bytes.Buffer
}

// Dial connects to a server.
func Dial(addr string) (*Client, error) {
	conn, err := net.Dial("tcp", addr)
	if err != nil {
		return nil, err
	}
	return &Client{conn: conn, reader: bufio.NewReaderSize(conn, 64<<10)}, nil
}

// Close ends the connection.
func (c *Client) Close() { _ = c.conn.Close() }

// Do returns the reply's body, which is good until the next call, and how long it took. A reply fails
// unless it has status 200, data and no errors.
func (c *Client) Do(request Request) ([]byte, time.Duration, error) {
	start := time.Now()
	if err := c.conn.SetDeadline(start.Add(replyTimeout)); err != nil {
		return nil, 0, err
	}
	if _, err := c.conn.Write(request); err != nil {
		return nil, 0, err
	}
	reply, err := http.ReadResponse(c.reader, nil)
	if err != nil {
		return nil, 0, err
	}
	defer reply.Body.Close()
	c.body.Reset()
	if _, err := c.body.ReadFrom(reply.Body); err != nil {
		return nil, 0, err
	}
	took, body := time.Since(start), c.body.Bytes()
	// Inside a string a quote is escaped, so this matches only a key. It leaves out the opening quote
	// and e, which are too common in JSON to search for quickly.
	if reply.StatusCode != http.StatusOK || !bytes.HasPrefix(body, []byte(`{"data":{`)) || bytes.Contains(body, []byte(`rrors":`)) {
		return nil, 0, fmt.Errorf("bad reply: %s: %.500s", reply.Status, body)
	}
	return body, took, nil
}
