package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/url"
	"os"
	"strings"
	"time"

	"go.opentelemetry.io/otel"
	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/exporters/otlp/otlptrace/otlptracegrpc"
	"go.opentelemetry.io/otel/exporters/otlp/otlptrace/otlptracehttp"
	"go.opentelemetry.io/otel/sdk/resource"
	sdktrace "go.opentelemetry.io/otel/sdk/trace"

	"github.com/feedline/feedline/internal/base/tracing"
)

// flushTimeout is how long a stopping process waits for the collector to take its last spans.
const flushTimeout = 2 * time.Second

// otlpProtocol returns the protocol by which the OTEL_* variables ask for traces, or "" if they ask for none.
// The SDK reads the other variables itself.
func otlpProtocol(getenv func(string) string) (string, error) {
	setting := func(name string) string {
		return strings.TrimSpace(cmp.Or(getenv("OTEL_EXPORTER_OTLP_TRACES_"+name), getenv("OTEL_EXPORTER_OTLP_"+name)))
	}
	exporter, endpoint := strings.ToLower(getenv("OTEL_TRACES_EXPORTER")), setting("ENDPOINT")
	protocol := cmp.Or(setting("PROTOCOL"), "http/protobuf")
	switch {
	case strings.EqualFold(getenv("OTEL_SDK_DISABLED"), "true"), exporter == "none", exporter == "" && endpoint == "":
		return "", nil
	case exporter != "" && exporter != "otlp":
		return "", fmt.Errorf("OTEL_TRACES_EXPORTER is %q, and must be otlp or none", exporter)
	case protocol != "http/protobuf" && protocol != "http/json" && protocol != "grpc":
		return "", fmt.Errorf("OTEL_EXPORTER_OTLP_PROTOCOL is %q, and must be http/protobuf, http/json or grpc", protocol)
	}
	// The SDK would send to its default address instead. The message leaves the URL out, because it may hold a password.
	if u, err := url.Parse(endpoint); endpoint != "" && (err != nil || u.Host == "" || u.Scheme != "http" && u.Scheme != "https") {
		return "", errors.New("OTEL_EXPORTER_OTLP_ENDPOINT is not a URL such as http://collector:4318")
	}
	return protocol, nil
}

// startTraces sets the app's tracer, if the environment asks for traces. Spans wait in a bounded queue for a
// goroutine that exports them, so a collector that is slow or down loses spans and holds up nothing.
func (a *App) startTraces(ctx context.Context) error {
	protocol, err := otlpProtocol(os.Getenv)
	if protocol == "" {
		return err
	}
	otel.SetErrorHandler(otel.ErrorHandlerFunc(func(err error) { a.Fallback(context.Background(), "export traces", err) }))
	service, err := resource.New(ctx,
		resource.WithAttributes(attribute.String("service.name", "feedline")), resource.WithTelemetrySDK(), resource.WithFromEnv())
	if err != nil {
		return fmt.Errorf("OTEL_RESOURCE_ATTRIBUTES: %w", err)
	}
	var exporter sdktrace.SpanExporter
	if protocol == "grpc" {
		exporter, err = otlptracegrpc.New(ctx)
	} else {
		exporter, err = otlptracehttp.New(ctx)
	}
	if err != nil {
		return err
	}
	a.traces = sdktrace.NewTracerProvider(sdktrace.WithBatcher(exporter), sdktrace.WithResource(service))
	a.tracer = a.traces.Tracer(tracing.Scope)
	return nil
}

func (a *App) flushTraces() {
	if a.traces != nil {
		ctx, cancel := context.WithTimeout(context.Background(), flushTimeout)
		defer cancel()
		a.Fallback(ctx, "export traces", a.traces.Shutdown(ctx))
	}
}
