package e2e

import (
	"net/http"
	"testing"

	"github.com/coder/websocket"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/feedline/feedline/internal/test/apptest"
	"github.com/feedline/feedline/internal/test/testenv"
)

func TestHTTPOrigins(t *testing.T) {
	t.Parallel()
	const app, other = "https://app.example.com", "https://other.example.com"
	s := apptest.Start(t, "--cors-origins", "https://www.example.com,"+app)
	for origin, want := range map[string]string{app: app, other: "", "http://localhost:5173": ""} {
		preflight := wireSend(t, s.Anonymous(), http.MethodOptions, "/graphql", "", "Origin", origin,
			"Access-Control-Request-Method", "POST", "Access-Control-Request-Headers", "apollographql-client-name,authorization,content-type")
		assert.Equal(t, want, preflight.header.Get("Access-Control-Allow-Origin"))
		assert.Equal(t, want != "", preflight.header.Get("Access-Control-Allow-Headers") != "")
		assert.Equal(t, want, wirePost(t, s.Anonymous(), "{", "Origin", origin).header.Get("Access-Control-Allow-Origin"), "a page can read a refusal")
	}
	for origin, allowed := range map[string]bool{app: true, s.URL: true, other: false, "null": false} {
		_, err := wireDial(t, s.Endpoint, websocket.DialOptions{HTTPHeader: http.Header{"Origin": {origin}}})
		assert.Equal(t, allowed, err == nil, "%s: %v", origin, err)
	}
}

func TestHTTPHealthFollowsTheServers(t *testing.T) {
	t.Parallel()
	postgres := testenv.NewPostgres(t)
	s := apptest.StorageOn(t, postgres.URL, testenv.NewRedis(t)).Start(t, "--no-workers")
	await := func(status int, body string) {
		apptest.Eventually(t, "/readyz says "+body, func() bool {
			reply := wireSend(t, s.Anonymous(), http.MethodGet, "/readyz", "")
			return reply.status == status && reply.Get("@ugly").Raw == body
		})
	}
	await(http.StatusOK, `{"status":"ok","postgres":"up","redis":"up"}`)
	s.Redis.Stop()
	await(http.StatusOK, `{"status":"degraded","postgres":"up","redis":"down"}`)

	ada := s.User("ada")
	postgres.Stop()
	await(http.StatusServiceUnavailable, `{"status":"unavailable","postgres":"down","redis":"down"}`)
	assert.Equal(t, http.StatusOK, wireSend(t, s.Anonymous(), http.MethodGet, "/healthz", "").status)
	assert.Equal(t, "UNAVAILABLE", ada.Do(`{ feed { offset } }`).Code(), "a token that cannot be checked is not a bad one")

	postgres.Start()
	await(http.StatusOK, `{"status":"degraded","postgres":"up","redis":"down"}`)
}

func TestHTTPLogsAndMetrics(t *testing.T) {
	t.Parallel()
	s := apptest.Start(t, "--log-level=debug")
	const password = "never in a log"
	ada := signUpWith(s.Endpoint, "ada", password)
	s.Anonymous().Do(`mutation { signIn(handle: "ada", password: "` + password + `!") { token } }`)
	s.Anonymous().Do(`mutation { signIn(handle: "ada", password: ["` + password + `"]) { token } }`)
	s.Anonymous().Do(`mutation { signIn(handle: "ada", "` + password + `") { token } }`)
	s.WithToken(ada.Token + "x").Do(`{ viewer { id } }`)

	query := wireQuery(t, `query Chosen { chosen: viewer { id } }`)
	assert.Equal(t, "from-the-proxy", wirePost(t, ada, query, "X-Request-Id", "from-the-proxy").header.Get("X-Request-Id"))
	generated := wirePost(t, ada, query, "X-Request-Id", `x" level=ERROR`).header.Get("X-Request-Id")
	require.Regexp(t, `^[0-9a-f]{16}$`, generated)

	assert.Regexp(t, `level=DEBUG msg=request request_id=from-the-proxy .*operation=Chosen user=`+ada.ID, s.Log())
	assert.Contains(t, s.Log(), "request_id="+generated)
	assert.Contains(t, s.Log(), "code=INVALID_CREDENTIALS")
	assert.NotContains(t, s.Log(), password)
	assert.NotContains(t, s.Log(), ada.Token)

	assert.Equal(t, 2.0, s.Metric("feedline_requests_total", "http", "viewer", "OK"))
	assert.Equal(t, 1.0, s.Metric("feedline_requests_total", "signIn", "INVALID_CREDENTIALS"))
	assert.Equal(t, 1.0, s.Metric("feedline_requests_total", "none", "GRAPHQL_PARSE_FAILED"))
	assert.Zero(t, s.Metric("feedline_requests_total", "Chosen")+s.Metric("feedline_requests_total", "chosen"), "a client chooses no label")
}
