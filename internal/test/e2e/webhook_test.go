package e2e

import (
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	standardwebhooks "github.com/standard-webhooks/standard-webhooks/libraries/go"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"

	"github.com/feedline/feedline/internal/test/apptest"
	"github.com/feedline/feedline/internal/test/testenv"
)

var webhookSecrets = []string{"whsec_" + strings.Repeat("new0", 8), "whsec_" + strings.Repeat("old0", 8)}

// receiver is a backend's endpoint. It is down until it listens.
type receiver struct {
	t    *testing.T
	addr string

	mu       sync.Mutex
	accepted map[string][]string // bodies, by webhook-id
}

func newReceiver(t *testing.T) *receiver {
	return &receiver{t: t, addr: fmt.Sprint("127.0.0.1:", testenv.FreePort(t)), accepted: map[string][]string{}}
}

func (r *receiver) flags(more ...string) []string {
	return append([]string{"--webhook-url=http://" + r.addr + "/hook?key=hunter2", "--webhook-secret=" + strings.Join(webhookSecrets, ",")}, more...)
}

// listen accepts each webhook that fails, which may be nil, does not deal with.
func (r *receiver) listen(fails func(http.ResponseWriter, *http.Request) bool) {
	ln, err := net.Listen("tcp", r.addr)
	require.NoError(r.t, err)
	server := &httptest.Server{Listener: ln, Config: &http.Server{Handler: http.HandlerFunc(func(w http.ResponseWriter, req *http.Request) {
		body, _ := io.ReadAll(req.Body)
		assert.Equal(r.t, "POST /hook application/json", req.Method+" "+req.URL.Path+" "+req.Header.Get("Content-Type"))
		for _, secret := range webhookSecrets {
			verifier, _ := standardwebhooks.NewWebhook(secret)
			assert.NoError(r.t, verifier.Verify(body, req.Header))
		}
		if fails != nil && fails(w, req) {
			return
		}
		r.mu.Lock()
		defer r.mu.Unlock()
		id := req.Header.Get("webhook-id")
		r.accepted[id] = append(r.accepted[id], string(body))
		w.WriteHeader(http.StatusNoContent)
	})}}
	server.Start()
	r.t.Cleanup(server.Close)
}

// requireAccepted waits until nothing is queued, and requires that exactly these events have come, once each.
func (r *receiver) requireAccepted(s *apptest.Server, events []gjson.Result) {
	r.t.Helper()
	require.NotEmpty(r.t, events)
	apptest.Eventually(r.t, "no webhook waits", func() bool {
		r.mu.Lock()
		defer r.mu.Unlock()
		return len(r.accepted) >= len(events) && s.Metric("feedline_webhook_backlog") == 0
	})
	r.mu.Lock()
	defer r.mu.Unlock()
	require.Len(r.t, r.accepted, len(events))
	for _, e := range events {
		bodies := r.accepted[e.Get("id").String()]
		require.Len(r.t, bodies, 1)
		require.JSONEq(r.t, fmt.Sprintf(`{"type": %s, "timestamp": %s, "data": %s}`, e.Get("kind").Raw, e.Get("createdAt").Raw, e.Raw), bodies[0])
	}
}

func TestWebhooksAreTheEventsOfTheChosenKinds(t *testing.T) {
	t.Parallel()
	r := newReceiver(t)
	r.listen(nil)
	flags := r.flags("--webhook-kinds=USER_CREATED,NOTIFIED")
	s := apptest.Start(t, flags...)
	s.Start(t, flags...)
	s.User(`"quoted" <é>`).Act("like", s.User("author").Blog("text"))
	s.AwaitJobs(t)
	events := s.Service().Must(eventsQuery, vars{"kinds": []string{"USER_CREATED", "NOTIFIED"}}).Get("events.nodes").Array()
	require.Len(t, events, 3)
	r.requireAccepted(s, events)
}

func TestWebhooksOutlastAnEndpointThatIsDownOrRedirects(t *testing.T) {
	t.Parallel()
	r := newReceiver(t)
	s := apptest.Start(t, r.flags()...)
	s.User("ada").Blog("text")
	apptest.Eventually(t, "both have failed", func() bool { return s.Metric("feedline_webhook_attempts_total", "unanswered") >= 2 })
	assert.EqualValues(t, 2, s.Metric("feedline_webhook_backlog"))
	assert.Positive(t, s.Metric("feedline_webhook_lag_seconds"))

	var refusals atomic.Int32
	r.listen(func(w http.ResponseWriter, req *http.Request) bool {
		n := refusals.Add(1)
		if n <= 2 {
			http.Redirect(w, req, "/moved", []int{http.StatusFound, http.StatusTemporaryRedirect}[n-1])
		}
		return n <= 2
	})
	r.requireAccepted(s, (&poller{service: s.Service()}).poll())
	assert.EqualValues(t, 2, s.Metric("feedline_webhook_attempts_total", "refused"))
	assert.Contains(t, s.Log(), "the webhook endpoint did not answer")
	assert.NotContains(t, s.Log(), "hunter2")
}

func TestSlowWebhooksDelayNoOtherJob(t *testing.T) {
	t.Parallel()
	r := newReceiver(t)
	var held atomic.Int32
	gate := make(chan struct{})
	r.listen(func(_ http.ResponseWriter, req *http.Request) bool {
		held.Add(1)
		select {
		case <-gate:
			return false
		case <-req.Context().Done():
			return true
		}
	})
	api := apptest.Start(t, "--no-workers")
	reader, author := readerAndAuthor(api)
	for range 60 {
		author.Blog("text")
	}
	api.Work()
	s := api.Start(t, r.flags()...)
	apptest.Eventually(t, "the endpoint holds every worker", func() bool { return held.Load() >= 32 })

	reader.Act("like", author.Blog("text"))
	apptest.Eventually(t, "the other jobs are done", func() bool {
		return s.Count(t, `river_job WHERE finalized_at IS NULL AND kind <> 'webhook'`) == 0
	})
	assert.Zero(t, s.Count(t, "undelivered"))
	assert.Zero(t, s.Metric("feedline_webhook_attempts_total"), "no webhook had to end for that")
	close(gate)
	r.requireAccepted(s, (&poller{service: s.Service()}).poll())
}

func TestAProcessWithoutAnEndpointSwallowsNoWebhook(t *testing.T) {
	t.Parallel()
	r := newReceiver(t)
	plain := apptest.Start(t)
	plain.User("stale")
	p := &poller{service: plain.Service()}
	p.poll()
	plain.Exec(t, `UPDATE events SET created_ms = created_ms - 3600000`)
	plain.User("just-before")

	sender := plain.Start(t, r.flags()...)
	apptest.Eventually(t, "a webhook is queued", func() bool { return sender.Metric("feedline_webhook_attempts_total") > 0 })
	sender.Stop()
	plain.User("meanwhile")
	events := p.poll()

	// Nor does a short retention delete the event that is still to be queued.
	plain.Start(t, "--events-for=1ms")
	apptest.Eventually(t, "the queued events have expired", func() bool { return plain.Count(t, "events") <= 1 })
	r.listen(nil)
	r.requireAccepted(plain.Start(t, r.flags()...), events)
}

func TestAWebhookWhoseRetriesRunOutIsReported(t *testing.T) {
	t.Parallel()
	r := newReceiver(t)
	s := apptest.Start(t, r.flags()...)
	s.User("ada")
	apptest.Eventually(t, "it is abandoned", func() bool {
		s.Exec(t, `UPDATE river_job SET attempt = max_attempts - 1 WHERE state = 'available'`)
		return s.Metric("feedline_webhooks_abandoned") == 1
	})
	assert.Zero(t, s.Metric("feedline_webhook_backlog"))
	assert.Contains(t, s.Log(), `msg="giving up on a job" kind=webhook`)
}
