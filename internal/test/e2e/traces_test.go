package e2e

import (
	"fmt"
	"io"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/feedline/feedline/internal/base/collect"
	"github.com/feedline/feedline/internal/test/apptest"
)

const callersSpan = "00f067aa0ba902b7"

// newTrace returns the id of a sampled trace, and the traceparent of a span in it.
func newTrace() (trace, traceparent string) {
	trace = fmt.Sprintf("%016x%016x", rand.Uint64(), rand.Uint64()|1)
	return trace, "00-" + trace + "-" + callersSpan + "-01"
}

// inNewTrace returns the same caller with a traceparent, and the id of its trace.
func inNewTrace(c *apptest.Client) (*apptest.Client, string) {
	trace, traceparent := newTrace()
	traced := c.On(c.Endpoint)
	traced.Header = http.Header{"Traceparent": {traceparent}}
	return traced, trace
}

// spanPaths returns each span of a trace as its name after those of its ancestors, such as "query > feed".
func spanPaths(spans []apptest.Span) []string {
	byID := map[string]apptest.Span{}
	for _, span := range spans {
		byID[span.ID] = span
	}
	return collect.Map(spans, func(span apptest.Span) string {
		path := span.Name
		for parent, ok := byID[span.Parent]; ok; parent, ok = byID[parent.Parent] {
			path = parent.Name + " > " + path
		}
		return path
	})
}

func TestTraces(t *testing.T) {
	t.Parallel()
	storage, collector, hook := apptest.NewStorage(t), apptest.NewCollector(t), newReceiver(t)
	var webhookParents sync.Map
	hook.listen(func(_ http.ResponseWriter, r *http.Request) bool {
		webhookParents.Store(r.Header.Get("Traceparent"), true)
		return false
	})
	// Only what a caller has sampled is recorded, so a job's span can come from nothing but its write.
	env := []string{"OTEL_BSP_SCHEDULE_DELAY=20", "OTEL_TRACES_SAMPLER=parentbased_always_off"}
	server := storage.NewProcess(t, "serve", "--no-workers", "--log-level=debug", "--window=6")
	server.Env = append([]string{"OTEL_EXPORTER_OTLP_ENDPOINT=" + collector.HTTPURL}, env...)
	server.Restart()
	worker := storage.NewProcess(t, "worker", hook.flags("--window=6", "--webhook-kinds=LIKED")...)
	worker.Env = append([]string{"OTEL_EXPORTER_OTLP_ENDPOINT=" + collector.GRPCURL, "OTEL_EXPORTER_OTLP_PROTOCOL=grpc", "OTEL_SERVICE_NAME=jobs"}, env...)
	worker.Restart()

	author, reader := server.User("HUSH-author"), server.User("HUSH-reader")
	reader.Act("follow", author.ID)
	var post string
	for range 8 {
		post = author.Blog("HUSH text")
	}
	storage.AwaitJobs(t)
	const home = `query Home($first: Int) { feed(first: $first) { nodes { id viewerHasLiked author { name } ... on Blog { content comments { nodes { id } } } } } }`
	readFeed := func(first int) (trace, source string) {
		traced, trace := inNewTrace(reader)
		traced.Must(home, vars{"first": first})
		collector.Await(trace, "query Home")
		feed := collector.Await(trace, "feed").Attributes
		return trace, feed["feedline.feed.source"] + " " + feed["feedline.feed.reason"]
	}

	t.Run("a request continues its caller's trace, with spans for SQL, Redis and loaders", func(t *testing.T) {
		_, source := readFeed(2)
		assert.Equal(t, "sql inbox_expired", source)
		var trace string
		apptest.Eventually(t, "the inbox is used", func() bool { trace, source = readFeed(2); return source == "redis inbox_current" })

		operation := collector.Await(trace, "query Home")
		assert.Equal(t, callersSpan, operation.Parent)
		assert.Subset(t, operation.Attributes, map[string]string{"service.name": "feedline", "graphql.operation.name": "Home", "feedline.field": "feed"})
		paths := spanPaths(collector.Spans(trace))
		assert.Contains(t, paths, "query Home > feed > EVALSHA read")
		for _, above := range []string{"query Home", "query Home > load marks", "query Home > load pages"} {
			assert.Regexp(t, "(?m)^"+above+" > (SELECT|WITH)", strings.Join(paths, "\n"))
		}
		assert.Less(t, len(paths), 15, "fields have no spans")
		assert.Regexp(t, "msg=request .*operation=Home .*trace_id="+trace+" span_id="+operation.ID, server.Log())

		_, source = readFeed(20)
		assert.Equal(t, "redis+sql past_window", source)
		require.NoError(t, storage.Redis.Client.FlushAll(t.Context()).Err())
		_, source = readFeed(2)
		assert.Equal(t, "sql inbox_missing", source)
	})

	t.Run("a read that has no use for Redis says so", func(t *testing.T) {
		cursor := reader.Must(`{ feed(first: 1) { pageInfo { startCursor } } }`).Get("feed.pageInfo.startCursor").String()
		for arguments, reason := range map[string]string{"filter: {labels: []}": "empty_range", `before: "` + cursor + `"`: "catch_up"} {
			traced, trace := inNewTrace(reader)
			traced.Must(`{ feed(` + arguments + `) { nodes { id } } }`)
			assert.Equal(t, reason, collector.Await(trace, "feed").Attributes["feedline.feed.reason"])
		}
	})

	t.Run("a fan-out in another process is linked to its write", func(t *testing.T) {
		traced, trace := inNewTrace(author)
		traced.Blog("HUSH text")
		job := collector.Await(trace, "job deliver_many")
		collector.Await(trace, "mutation")
		assert.Equal(t, []string{trace}, job.Links)
		assert.Equal(t, "jobs", job.Attributes["service.name"])
		assert.Subset(t, spanPaths(collector.Spans(trace)), []string{
			"mutation > shared transaction > WITH river_job", "mutation > shared transaction > COMMIT", "mutation > shared transaction > job deliver_many",
		})
	})

	t.Run("likes that share a transaction each get its spans, and their own webhook", func(t *testing.T) {
		var likes []func()
		var traces []string
		for i := range 8 {
			traced, trace := inNewTrace(server.User(fmt.Sprint("HUSH-fan-", i)))
			likes, traces = append(likes, func() { _, _ = traced.Try(apptest.ActQuery("like"), vars{"id": post}) }), append(traces, trace)
		}
		var wg sync.WaitGroup
		for _, like := range likes {
			wg.Go(like)
		}
		wg.Wait()
		for _, trace := range traces {
			collector.Await(trace, "mutation")
			webhook := collector.Await(trace, "job webhook")
			assert.Equal(t, []string{trace}, webhook.Links)
			assert.Contains(t, spanPaths(collector.Spans(trace)), "mutation > shared transaction > COMMIT")
			_, passedOn := webhookParents.Load("00-" + trace + "-" + webhook.ID + "-01")
			assert.True(t, passedOn, "the webhook has its job's traceparent")
		}
	})

	t.Run("a batch, a websocket and a subscription", func(t *testing.T) {
		trace, traceparent := newTrace()
		request, err := http.NewRequest(http.MethodPost, server.URL+"/graphql", strings.NewReader(
			`[{"query": "query One { posts { nodes { id } } }"}, {"query": "query Two { feed { offset } }"}]`))
		require.NoError(t, err)
		request.Header = http.Header{"Content-Type": {"application/json"}, "Traceparent": {traceparent}}
		reply, err := server.HTTP.Do(request)
		require.NoError(t, err)
		require.NoError(t, reply.Body.Close())
		collector.Await(trace, "batch")
		assert.Subset(t, spanPaths(collector.Spans(trace)), []string{"batch > query One", "batch > query Two"})
		assert.Equal(t, "UNAUTHENTICATED", collector.Await(trace, "query Two").Attributes["error.type"])

		trace, traceparent = newTrace()
		wireConnect(t, reader).write(`{"type": "subscribe", "id": "1", "payload":
			{"query": "subscription Live { notificationReceived { __typename } }", "extensions": {"traceparent": "` + traceparent + `"}}}`)
		assert.Equal(t, "websocket", collector.Await(trace, "subscription Live").Attributes["feedline.transport"], "it ends while the subscription is open")
	})

	t.Run("no span holds a token, a value or a text", func(t *testing.T) {
		service, trace := inNewTrace(server.Service())
		service.Must(syncQuery, vars{"changes": []vars{
			userChange("HUSH-user", vars{"bio": `it's HUSH \' HUSH`}), blogChange("HUSH-id", "HUSH-user", vars{"content": "' FROM HUSH"}),
		}})
		service.Must(`{ lookup(references: [{blog: "HUSH-id"}, {user: "HUSH' -- HUSH"}]) { id } searchUsers(text: "HUSH") { __typename } }`)
		service.Must(`mutation { signUp(input: {handle: "HUSH", password: "HUSH password"}) { token } }`)
		assert.NotEmpty(t, service.Do(`mutation { signUp(input: {handle: "HUSH", password: "HUSH password"}) { token } }`).Code())
		assert.NotEmpty(t, service.Do(`{ HUSH }`).Code())
		service.Must(`query Last { viewer { id } }`)
		collector.Await(trace, "query Last")
		assert.False(t, collector.Await(trace, "request").Failed, "a client's mistake is no fault of the server")

		received := collector.Received()
		assert.Contains(t, received, "external_id IN (?)")
		for _, secret := range []string{"hush", service.Token, reader.Token, "hunter2", "argon2"} {
			assert.False(t, strings.Contains(strings.ToLower(received), strings.ToLower(secret)), secret)
		}
	})

	t.Run("without Redis", func(t *testing.T) {
		storage.Redis.Stop()
		_, source := readFeed(2)
		assert.Equal(t, "sql redis_down", source)
	})
}

func TestACollectorThatHangsOrIsDownCostsNoRequest(t *testing.T) {
	t.Parallel()
	hanging, release := make(chan struct{}), make(chan struct{})
	hang := sync.OnceFunc(func() { close(hanging) })
	collector := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		_, _ = io.Copy(io.Discard, r.Body)
		hang()
		<-release
		w.WriteHeader(http.StatusBadRequest)
	}))
	shutDown := sync.OnceFunc(func() { close(release); collector.Close() })
	defer shutDown()
	server := apptest.NewStorage(t).NewProcess(t, "serve")
	server.Env = []string{
		"OTEL_EXPORTER_OTLP_ENDPOINT=" + collector.URL, "OTEL_BSP_MAX_QUEUE_SIZE=8", "OTEL_BSP_MAX_EXPORT_BATCH_SIZE=1",
		"OTEL_EXPORTER_OTLP_TIMEOUT=600000", "OTEL_BSP_EXPORT_TIMEOUT=600000",
	}
	server.Restart()
	ada := server.User("ada")
	overflowTheQueue := func() {
		for range 10 {
			assert.True(t, ada.Sees(ada.Blog("text")))
		}
	}
	<-hanging
	overflowTheQueue()

	shutDown()
	overflowTheQueue()
	apptest.Eventually(t, "the failure is logged", func() bool { return strings.Contains(server.Log(), `step="export traces"`) })
	server.Terminate()
	assert.Zero(t, server.Wait())
}
