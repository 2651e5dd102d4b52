package httpapi

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net"
	"net/http"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/99designs/gqlgen/graphql"
	"github.com/alecthomas/kong"
	"github.com/coder/websocket"
	"github.com/prometheus/client_golang/prometheus"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/vektah/gqlparser/v2"
	"github.com/vektah/gqlparser/v2/ast"
	"go.uber.org/goleak"

	"github.com/feedline/feedline/graph/push"
	"github.com/feedline/feedline/internal/api/limit"
	"github.com/feedline/feedline/internal/api/operation"
	"github.com/feedline/feedline/internal/social"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

// faulty serves a schema whose fields misbehave in ways that the real one cannot be made to.
type faulty struct {
	t       *testing.T
	url     string
	stop    func()
	log     bytes.Buffer  // to be read after stop
	entered chan struct{} // held has begun
	release chan struct{} // lets held return
	freed   chan struct{} // the context of flood has ended
}

func newFaulty(t *testing.T, flags ...string) *faulty {
	t.Helper()
	t.Parallel()
	f := &faulty{entered: make(chan struct{}, 1), release: make(chan struct{}), freed: make(chan struct{})}
	schema := gqlparser.MustLoadSchema(&ast.Source{Input: `
		type Query { fine: Int, panics: Int, fails: Int, down: Int, held: Int }
		input On { text: String, id: ID }
		type Mutation { fine(id: ID): Int, held(id: ID, input: On): Int }
		type Subscription { flood: String, dropped: Int, panics: Int, unregistered: Int }`})
	return f.serve(t, operation.Deps{Schema: &graphql.ExecutableSchemaMock{SchemaFunc: func() *ast.Schema { return schema }, ExecFunc: f.exec}}, flags...)
}

func (f *faulty) serve(t *testing.T, deps operation.Deps, flags ...string) *faulty {
	t.Helper()
	var settings struct {
		HTTP   Config         `embed:""`
		Limits limit.Settings `embed:""`
	}
	_, err := kong.Must(&settings).Parse(append(flags, "--rate-limit=off"))
	require.NoError(t, err)
	deps.Limits, err = limit.New(settings.Limits, nil)
	require.NoError(t, err)
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	f.t, f.url = t, "http://"+listener.Addr().String()+"/graphql"
	deps.Authenticate = func(_ context.Context, token string) (social.Caller, error) {
		id, err := strconv.ParseInt(token, 10, 64)
		return social.Caller{UserID: social.ID(id)}, err
	}
	deps.Log, deps.Metrics = slog.New(slog.NewTextHandler(&f.log, nil)), prometheus.NewRegistry()
	server, err := New(settings.HTTP, Deps{Runner: operation.NewRunner(deps), Log: deps.Log})
	require.NoError(t, err)

	ctx, cancel := context.WithCancel(t.Context())
	var serving sync.WaitGroup
	serving.Go(func() { assert.NoError(t, server.Serve(ctx, listener)) })
	f.stop = func() { cancel(); serving.Wait() }
	t.Cleanup(f.stop)
	return f
}

func (f *faulty) exec(ctx context.Context) graphql.ResponseHandler {
	op := graphql.GetOperationContext(ctx).Operation
	field := op.SelectionSet[0].(*ast.Field).Name
	if op.Operation == ast.Subscription && field != "unregistered" {
		push.Register(ctx, func(client push.Client) {
			for client.Send() {
			}
		})
	}
	if field == "flood" {
		context.AfterFunc(ctx, func() { close(f.freed) })
	}
	return func(ctx context.Context) *graphql.Response {
		switch field {
		case "panics":
			panic("secret detail")
		case "fails":
			graphql.AddError(ctx, errors.New("secret detail"))
		case "down":
			cause := &social.Error{Code: social.CodeUnavailable, Message: "try again", Cause: errors.New("secret detail")}
			graphql.AddError(ctx, fmt.Errorf("secret wrapper: %w", cause))
		case "held":
			f.entered <- struct{}{}
			select {
			case <-f.release:
			case <-ctx.Done():
				graphql.AddError(ctx, ctx.Err())
			}
		case "flood":
			return &graphql.Response{Data: fmt.Appendf(nil, `{"flood":%q}`, strings.Repeat("x", 1<<16))}
		case "dropped", "unregistered":
			return nil
		}
		return &graphql.Response{Data: []byte(`{}`)}
	}
}

// open takes the id of the user who asks, if any.
func (f *faulty) open(accept, text string, user ...int) *http.Response {
	body, err := json.Marshal(map[string]string{"query": text})
	require.NoError(f.t, err)
	r, err := http.NewRequest(http.MethodPost, f.url, bytes.NewReader(body))
	require.NoError(f.t, err)
	r.Close = true
	r.Header = http.Header{"Content-Type": {mediaJSON}, "Accept": {accept}, requestIDHeader: {"the-id"}}
	for _, id := range user {
		r.Header.Set("Authorization", "Bearer "+strconv.Itoa(id))
	}
	response, err := http.DefaultClient.Do(r)
	require.NoError(f.t, err)
	return response
}

func (f *faulty) post(accept, text string, user ...int) (status int, body string) {
	response := f.open(accept, text, user...)
	defer response.Body.Close()
	data, err := io.ReadAll(response.Body)
	require.NoError(f.t, err)
	return response.StatusCode, string(data)
}

func (f *faulty) subscribe(text string) *websocket.Conn {
	conn, _, err := websocket.Dial(f.t.Context(), f.url, &websocket.DialOptions{Subprotocols: []string{socketProtocol}})
	require.NoError(f.t, err)
	f.t.Cleanup(func() { _ = conn.CloseNow() })
	conn.SetReadLimit(-1)
	for _, m := range []string{`{"type":"connection_init"}`, `{"id":"1","type":"subscribe","payload":{"query":` + strconv.Quote(text) + `}}`} {
		require.NoError(f.t, conn.Write(f.t.Context(), websocket.MessageText, []byte(m)))
	}
	_, ack, err := conn.Read(f.t.Context())
	require.NoError(f.t, err)
	require.JSONEq(f.t, `{"type":"connection_ack"}`, string(ack))
	return conn
}

func TestCausesAreLoggedAndNotShown(t *testing.T) {
	f := newFaulty(t, "--max-in-flight=1")
	for text, want := range map[string]string{
		"{ panics }":              `"code":"INTERNAL_SERVER_ERROR","requestId":"the-id"`,
		"{ fails }":               `"code":"INTERNAL_SERVER_ERROR","requestId":"the-id"`,
		"subscription { panics }": `"code":"INTERNAL_SERVER_ERROR","requestId":"the-id"`,
		"{ down }":                `"message":"try again"`,
	} {
		_, body := f.post(mediaJSON+","+mediaEvents, text)
		assert.Contains(t, body, want)
		assert.NotContains(t, body, "secret")
	}
	_, message, err := f.subscribe("subscription { panics }").Read(t.Context())
	require.NoError(t, err)
	assert.Contains(t, string(message), "INTERNAL_SERVER_ERROR")

	_, body := f.post(mediaJSON, "{ fine }")
	assert.JSONEq(t, `{"data":{}}`, body, "a panic fails one request, and gives its slot back")
	f.stop()
	assert.Equal(t, 5, strings.Count(f.log.String(), "secret detail"))
	assert.Contains(t, f.log.String(), "request_id=the-id")
	assert.Contains(t, f.log.String(), "faults_test.go", "the stack of a panic")
}

func TestOverloadIsShed(t *testing.T) {
	f := newFaulty(t, "--max-in-flight=1")
	var held sync.WaitGroup
	held.Go(func() { f.post(mediaJSON, "{ held }") })
	<-f.entered
	status, body := f.post(mediaJSON, "{ fine }")
	assert.Equal(t, http.StatusServiceUnavailable, status)
	assert.Contains(t, body, `"code":"UNAVAILABLE"`)

	close(f.release)
	held.Wait()
	status, _ = f.post(mediaJSON, "{ fine }")
	assert.Equal(t, http.StatusOK, status)
}

func TestRequestTimesOut(t *testing.T) {
	f := newFaulty(t, "--request-timeout=50ms")
	_, body := f.post(mediaJSON, "{ held }")
	assert.Contains(t, body, `"code":"UNAVAILABLE"`)
}

func TestStoppingLetsRequestsFinish(t *testing.T) {
	f := newFaulty(t)
	conn := f.subscribe("{ held }")
	<-f.entered
	var clients sync.WaitGroup
	clients.Go(func() {
		_, body := f.post(mediaJSON, "{ held }")
		assert.JSONEq(t, `{"data":{}}`, body)
	})
	<-f.entered
	idle := f.subscribe("{ fine }")
	clients.Go(f.stop)
	var err error
	for err == nil {
		_, _, err = idle.Read(t.Context())
	}
	assert.Equal(t, websocket.StatusGoingAway, websocket.CloseStatus(err))

	close(f.release)
	_, message, err := conn.Read(t.Context())
	require.NoError(t, err)
	assert.JSONEq(t, `{"id":"1","type":"next","payload":{"data":{}}}`, string(message))
	clients.Wait()
}

func TestClientThatStopsReadingIsDropped(t *testing.T) {
	t.Parallel()
	for name, subscribe := range map[string]func(*faulty){
		overWebsocket: func(f *faulty) { f.subscribe("subscription { flood }") },
		overSSE: func(f *faulty) {
			response := f.open(mediaEvents, "subscription { flood }")
			f.t.Cleanup(func() { response.Body.Close() })
		},
	} {
		t.Run(name, func(t *testing.T) {
			f := newFaulty(t, "--request-timeout=200ms")
			subscribe(f)
			select {
			case <-f.freed:
			case <-time.After(30 * time.Second):
				t.Fatal("the subscription is still open")
			}
		})
	}
}

func TestDroppedSubscriptionAsksForReconnection(t *testing.T) {
	f := newFaulty(t)
	_, _, err := f.subscribe("subscription { dropped }").Read(t.Context())
	assert.Equal(t, websocket.StatusTryAgainLater, websocket.CloseStatus(err))
	status, body := f.post(mediaEvents, "subscription { dropped }")
	assert.Equal(t, http.StatusOK, status)
	assert.NotContains(t, body, "complete")
}

func TestSubscriptionWithoutASourceIsRefused(t *testing.T) {
	f := newFaulty(t)
	_, body := f.post(mediaEvents, "subscription { unregistered }")
	assert.Contains(t, body, "INTERNAL_SERVER_ERROR")
	f.stop()
	assert.Contains(t, f.log.String(), "push.Register")
}
