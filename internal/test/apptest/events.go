package apptest

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"
)

// Events is a subscription over server-sent events.
type Events struct {
	Close func()
	lines *bufio.Scanner
	t     testing.TB
}

// Subscribe returns once no later event can be missed. The subscription ends with the test, or
// after two minutes.
func (c *Client) Subscribe(query string, vars Vars) *Events {
	c.t.Helper()
	body, err := json.Marshal(Vars{"query": query, "variables": vars})
	require.NoError(c.t, err)
	ctx, cancel := context.WithTimeout(context.Background(), 2*time.Minute)
	c.t.Cleanup(cancel)
	req, err := http.NewRequestWithContext(ctx, http.MethodPost, c.apiURL(), bytes.NewReader(body))
	require.NoError(c.t, err)
	req.Header = http.Header{"Content-Type": {"application/json"}, "Accept": {"text/event-stream"}}
	if c.Token != "" {
		req.Header.Set("Authorization", "Bearer "+c.Token)
	}
	resp, err := c.HTTP.Transport.RoundTrip(req)
	require.NoError(c.t, err)
	return &Events{cancel, bufio.NewScanner(resp.Body), c.t}
}

// Next waits for the next event.
func (e *Events) Next() Reply {
	e.t.Helper()
	for e.lines.Scan() {
		if data, ok := strings.CutPrefix(e.lines.Text(), "data: "); ok {
			return Reply{gjson.Parse(data)}
		}
	}
	e.t.Fatalf("the subscription ended: %v", e.lines.Err())
	return Reply{}
}

// AwaitEnd waits until the server ends the stream, and requires that no event comes before that.
func (e *Events) AwaitEnd() {
	e.t.Helper()
	for e.lines.Scan() {
		require.NotContains(e.t, e.lines.Text(), "event:")
	}
	require.NoError(e.t, e.lines.Err())
}

// AwaitListeners waits until n server processes hear live events from Redis.
func (s *Storage) AwaitListeners(t testing.TB, n int64) {
	t.Helper()
	Eventually(t, "the servers listen for live events", func() bool {
		channels := s.Redis.Client.PubSubChannels(context.Background(), "feedline:*:live").Val()
		return len(channels) == 1 && s.Redis.Client.PubSubNumSub(context.Background(), channels[0]).Val()[channels[0]] == n
	})
}
