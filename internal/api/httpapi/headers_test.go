package httpapi

import (
	"net/http"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/feedline/feedline/internal/api/limit"
)

func TestClientAddress(t *testing.T) {
	t.Parallel()
	trusted, err := parseProxies([]string{"10.0.0.0/8", " 192.0.2.1", "::1"})
	require.NoError(t, err)
	for _, c := range []struct {
		remote    string
		forwarded []string
		want      string
	}{
		{"203.0.113.9:1", []string{"198.51.100.1"}, "203.0.113.9"},
		{"10.0.0.1:1", nil, "10.0.0.1"},
		{"10.0.0.1:1", []string{"198.51.100.1"}, "198.51.100.1"},
		{"10.0.0.1:1", []string{"203.0.113.7, 198.51.100.1, 192.0.2.1"}, "198.51.100.1"},
		{"10.0.0.1:1", []string{"203.0.113.7", "198.51.100.1:4711"}, "198.51.100.1"},
		{"10.0.0.1:1", []string{"203.0.113.7, unknown"}, "10.0.0.1"},
		{"[::ffff:10.0.0.1]:1", []string{"::ffff:198.51.100.1"}, "198.51.100.1"},
		{"[::1]:1", []string{"2001:db8:1:2:3:4:5:6"}, "2001:db8:1:2::/64"},
	} {
		r := &http.Request{RemoteAddr: c.remote, Header: http.Header{"X-Forwarded-For": c.forwarded}}
		assert.Equal(t, c.want, limit.Client{Address: trusted.clientAddress(r)}.Network(), "%+v", c)
	}
	_, err = parseProxies([]string{"proxy.internal"})
	assert.ErrorContains(t, err, "FEEDLINE_TRUSTED_PROXIES")
}

func TestParseAccept(t *testing.T) {
	t.Parallel()
	for header, want := range map[string]accepted{
		"":                      {json: mediaJSON},
		"text/html,*/*;q=0.8":   {json: mediaJSON},
		"*/*, " + mediaResponse: {json: mediaResponse},
		mediaResponse + ",application/json;q=0.9":                  {json: mediaResponse},
		mediaResponse + "; charset=utf-8; q=0.5, Application/JSON": {json: mediaJSON},
		mediaResponse + ", application/json, text/event-stream":    {json: mediaResponse, events: true},
		"text/event-stream":    {events: true},
		"application/json;q=0": {},
		"text/xml":             {},
	} {
		assert.Equal(t, want, parseAccept(header), header)
	}
}

func TestOrigins(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		setting        []string
		allowLocalhost bool
		origin         string
		want           bool
	}{
		{nil, false, "http://localhost:5173", false},
		{nil, true, "http://localhost:5173", true},
		{nil, true, "http://[::1]:5173", true},
		{nil, true, "http://localhost.example.com", false},
		{nil, true, "null", false},
		{[]string{"https://app.example.com/"}, true, "https://app.example.com", true},
		{[]string{"https://app.example.com"}, true, "http://localhost:5173", false},
		{[]string{"https://app.example.com"}, false, "http://app.example.com", false},
		{[]string{"https://*.example.com"}, false, "https://a.example.com", true},
		{[]string{"https://*.example.com"}, false, "https://notexample.com", false},
		{[]string{"capacitor://localhost"}, false, "capacitor://localhost", true},
		{[]string{"*"}, false, "https://example.org", true},
	} {
		policy, err := newCORS(c.setting, c.allowLocalhost)
		require.NoError(t, err)
		assert.Equal(t, c.want, policy.OriginAllowed(&http.Request{Header: http.Header{"Origin": {c.origin}}}), "%+v", c)
	}
	for _, bad := range []string{"example.com", "https://example.com/app", "https://example.com*", "https://*example.com"} {
		_, err := newCORS([]string{bad}, false)
		assert.ErrorContains(t, err, "FEEDLINE_CORS_ORIGINS", bad)
	}
}
