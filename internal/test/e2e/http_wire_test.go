package e2e

import (
	"bufio"
	"context"
	"encoding/json"
	"io"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/coder/websocket"
	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"

	"github.com/feedline/feedline/internal/test/apptest"
)

// These helpers speak the transports by hand, for tests of what a client library would hide.

const graphqlResponse = "application/graphql-response+json"

type wireReply struct {
	apptest.Reply
	status int
	header http.Header
}

func wireJSON(t *testing.T, value any) string {
	t.Helper()
	text, err := json.Marshal(value)
	require.NoError(t, err)
	return string(text)
}

func wireQuery(t *testing.T, query string) string { return wireJSON(t, apptest.Vars{"query": query}) }

// wireOpen takes headers as names and values in turn.
func wireOpen(t *testing.T, c *apptest.Client, method, path, body string, headers ...string) *http.Response {
	t.Helper()
	request, err := http.NewRequestWithContext(t.Context(), method, c.URL+path, strings.NewReader(body))
	require.NoError(t, err)
	request.Header.Set("Content-Type", "application/json")
	if c.Token != "" {
		request.Header.Set("Authorization", "Bearer "+c.Token)
	}
	for i := 0; i < len(headers); i += 2 {
		request.Header.Set(headers[i], headers[i+1])
	}
	response, err := c.HTTP.Do(request)
	require.NoError(t, err)
	return response
}

func wireSend(t *testing.T, c *apptest.Client, method, path, body string, headers ...string) wireReply {
	t.Helper()
	response := wireOpen(t, c, method, path, body, headers...)
	defer response.Body.Close()
	data, err := io.ReadAll(response.Body)
	require.NoError(t, err)
	return wireReply{apptest.Reply{Result: gjson.ParseBytes(data)}, response.StatusCode, response.Header}
}

func wirePost(t *testing.T, c *apptest.Client, body string, headers ...string) wireReply {
	t.Helper()
	return wireSend(t, c, http.MethodPost, "/graphql", body, headers...)
}

type wireEvents struct {
	t     *testing.T
	lines *bufio.Reader
}

// wireSSE returns once the subscription is open, or has been refused.
func wireSSE(t *testing.T, c *apptest.Client, query string) wireEvents {
	t.Helper()
	response := wireOpen(t, c, http.MethodPost, "/graphql", wireQuery(t, query), "Accept", "text/event-stream")
	t.Cleanup(func() { response.Body.Close() })
	require.Equal(t, http.StatusOK, response.StatusCode)
	require.Contains(t, response.Header.Get("Content-Type"), "text/event-stream")
	return wireEvents{t, bufio.NewReader(response.Body)}
}

// next gives the next event, or no name at the end of the stream.
func (e wireEvents) next() (name string, data apptest.Reply) {
	e.t.Helper()
	for {
		line, err := e.lines.ReadString('\n')
		if err != nil {
			require.ErrorIs(e.t, err, io.EOF)
			return "", data
		}
		switch field, value, _ := strings.Cut(strings.TrimSpace(line), ":"); field {
		case "event":
			name = strings.TrimSpace(value)
		case "data":
			return name, apptest.Reply{Result: gjson.Parse(value)}
		}
	}
}

type wireSocket struct {
	t    *testing.T
	conn *websocket.Conn
}

func wireDial(t *testing.T, e apptest.Endpoint, options websocket.DialOptions) (wireSocket, error) {
	if options.Subprotocols == nil {
		options.Subprotocols = []string{"graphql-transport-ws"}
	}
	conn, _, err := websocket.Dial(t.Context(), e.URL+"/graphql", &options)
	if err == nil {
		t.Cleanup(func() { _ = conn.CloseNow() })
	}
	return wireSocket{t, conn}, err
}

// wireConnect opens a websocket, with the client's token in the connection parameters.
func wireConnect(t *testing.T, c *apptest.Client) wireSocket {
	t.Helper()
	socket, err := wireDial(t, c.Endpoint, websocket.DialOptions{})
	require.NoError(t, err)
	params := apptest.Vars{}
	if c.Token != "" {
		params["Authorization"] = "Bearer " + c.Token
	}
	socket.write(wireJSON(t, apptest.Vars{"type": "connection_init", "payload": params}))
	socket.expect("connection_ack")
	return socket
}

func (s wireSocket) write(message string) {
	s.t.Helper()
	require.NoError(s.t, s.conn.Write(s.t.Context(), websocket.MessageText, []byte(message)))
}

func (s wireSocket) subscribe(id, query string) {
	s.t.Helper()
	s.write(wireJSON(s.t, apptest.Vars{"type": "subscribe", "id": id, "payload": apptest.Vars{"query": query}}))
}

func (s wireSocket) read() (gjson.Result, error) {
	ctx, cancel := context.WithTimeout(s.t.Context(), time.Minute)
	defer cancel()
	_, data, err := s.conn.Read(ctx)
	return gjson.ParseBytes(data), err
}

// expect reads a message that must be of this type.
func (s wireSocket) expect(kind string) gjson.Result {
	s.t.Helper()
	message, err := s.read()
	require.NoError(s.t, err)
	require.Equal(s.t, kind, message.Get("type").String(), message.Raw)
	return message
}

// errorCode reads a message that must be an error.
func (s wireSocket) errorCode() string {
	s.t.Helper()
	return s.expect("error").Get("payload.0.extensions.code").String()
}

// closeCode reads on to the end of the connection.
func (s wireSocket) closeCode() websocket.StatusCode {
	for {
		if _, err := s.read(); err != nil {
			return websocket.CloseStatus(err)
		}
	}
}

func awaitOpenSubscriptions(t *testing.T, s *apptest.Server, n float64) {
	t.Helper()
	apptest.Eventually(t, "the number of subscriptions is right", func() bool { return s.Metric("feedline_open_subscriptions") == n })
}
