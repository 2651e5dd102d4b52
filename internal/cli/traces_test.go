package cli

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestTheStandardVariablesTurnTracesOn(t *testing.T) {
	const endpoint = "EXPORTER_OTLP_ENDPOINT=http://collector:4318 "
	for _, c := range []struct{ env, protocol, problem string }{
		{"SERVICE_NAME=feed", "", ""},
		{endpoint, "http/protobuf", ""},
		{"TRACES_EXPORTER=otlp", "http/protobuf", ""},
		{"EXPORTER_OTLP_TRACES_ENDPOINT=https://collector EXPORTER_OTLP_PROTOCOL=http/json EXPORTER_OTLP_TRACES_PROTOCOL=grpc", "grpc", ""},
		{endpoint + "SDK_DISABLED=TRUE", "", ""},
		{endpoint + "TRACES_EXPORTER=none", "", ""},
		{endpoint + "TRACES_EXPORTER=zipkin", "", "OTEL_TRACES_EXPORTER"},
		{endpoint + "EXPORTER_OTLP_PROTOCOL=udp", "", "OTEL_EXPORTER_OTLP_PROTOCOL"},
		{"EXPORTER_OTLP_ENDPOINT=collector:4317", "", "OTEL_EXPORTER_OTLP_ENDPOINT"},
	} {
		env := map[string]string{}
		for setting := range strings.FieldsSeq(c.env) {
			name, value, _ := strings.Cut(setting, "=")
			env["OTEL_"+name] = value
		}
		protocol, err := otlpProtocol(func(name string) string { return env[name] })
		assert.Equal(t, c.protocol, protocol, c.env)
		if c.problem == "" {
			assert.NoError(t, err, c.env)
		} else {
			assert.ErrorContains(t, err, c.problem)
		}
	}
}
