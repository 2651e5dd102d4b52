package apptest

import (
	"context"
	"encoding/hex"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"slices"
	"strconv"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	otlp "go.opentelemetry.io/proto/otlp/collector/trace/v1"
	common "go.opentelemetry.io/proto/otlp/common/v1"
	tracepb "go.opentelemetry.io/proto/otlp/trace/v1"
	"google.golang.org/grpc"
	"google.golang.org/protobuf/proto"
)

// Collector receives OTLP on loopback, over HTTP and over gRPC.
type Collector struct {
	otlp.UnimplementedTraceServiceServer
	HTTPURL, GRPCURL string

	t     testing.TB
	mu    sync.Mutex
	spans []Span
	wire  []byte
}

// Span is a span that a Collector has received. Its ids are in hexadecimal.
type Span struct {
	Name, Trace, ID, Parent string
	Links                   []string          // the ids of their traces
	Attributes              map[string]string // with those of its resource
	Failed                  bool
}

// NewCollector starts a collector, which ends with the test.
func NewCollector(t testing.TB) *Collector {
	c := &Collector{t: t}
	overHTTP := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		var request otlp.ExportTraceServiceRequest
		if body, err := io.ReadAll(r.Body); err == nil && assert.Equal(t, "/v1/traces", r.URL.Path) && assert.NoError(t, proto.Unmarshal(body, &request)) {
			_, _ = c.Export(r.Context(), &request)
		}
	}))
	t.Cleanup(overHTTP.Close)

	ln, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	overGRPC := grpc.NewServer()
	otlp.RegisterTraceServiceServer(overGRPC, c)
	go func() { _ = overGRPC.Serve(ln) }()
	t.Cleanup(overGRPC.Stop)
	c.HTTPURL, c.GRPCURL = overHTTP.URL, "http://"+ln.Addr().String()
	return c
}

// Export keeps the spans of a request.
func (c *Collector) Export(_ context.Context, request *otlp.ExportTraceServiceRequest) (_ *otlp.ExportTraceServiceResponse, err error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, process := range request.GetResourceSpans() {
		for _, scope := range process.GetScopeSpans() {
			for _, span := range scope.GetSpans() {
				c.spans = append(c.spans, spanOf(span, process.GetResource().GetAttributes()))
			}
		}
	}
	c.wire, err = proto.MarshalOptions{}.MarshalAppend(c.wire, request)
	return &otlp.ExportTraceServiceResponse{}, err
}

func spanOf(sent *tracepb.Span, resource []*common.KeyValue) Span {
	span := Span{
		Name: sent.GetName(), Trace: hex.EncodeToString(sent.GetTraceId()), ID: hex.EncodeToString(sent.GetSpanId()),
		Parent: hex.EncodeToString(sent.GetParentSpanId()), Attributes: map[string]string{},
		Failed: sent.GetStatus().GetCode() == tracepb.Status_STATUS_CODE_ERROR,
	}
	for _, link := range sent.GetLinks() {
		span.Links = append(span.Links, hex.EncodeToString(link.GetTraceId()))
	}
	for _, attribute := range slices.Concat(resource, sent.GetAttributes()) {
		span.Attributes[attribute.GetKey()] = attribute.GetValue().GetStringValue()
		if number, ok := attribute.GetValue().GetValue().(*common.AnyValue_IntValue); ok {
			span.Attributes[attribute.GetKey()] = strconv.FormatInt(number.IntValue, 10)
		}
	}
	return span
}

// Spans returns the spans of a trace that have arrived.
func (c *Collector) Spans(trace string) []Span {
	c.mu.Lock()
	defer c.mu.Unlock()
	return slices.DeleteFunc(slices.Clone(c.spans), func(span Span) bool { return span.Trace != trace })
}

// Await waits for a span of a trace. Its children end before it, so they have then arrived too.
func (c *Collector) Await(trace, name string) (found Span) {
	c.t.Helper()
	Eventually(c.t, "the span "+name+" arrives", func() bool {
		return slices.ContainsFunc(c.Spans(trace), func(span Span) bool { found = span; return span.Name == name })
	})
	return found
}

// Received returns every byte that has been exported.
func (c *Collector) Received() string {
	c.mu.Lock()
	defer c.mu.Unlock()
	return string(c.wire)
}
