package httpapi

import (
	"context"
	"fmt"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/99designs/gqlgen/graphql"
	"github.com/99designs/gqlgen/graphql/handler/apollotracing"
	"github.com/99designs/gqlgen/graphql/handler/extension"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"

	"github.com/feedline/feedline/graph/generated"
	"github.com/feedline/feedline/graph/push"
	"github.com/feedline/feedline/internal/api/operation"
)

// newExtended serves the real schema without resolvers, so only introspection and extensions answer.
func newExtended(t *testing.T, ext graphql.HandlerExtension, flags ...string) *faulty {
	t.Parallel()
	deps := operation.Deps{Schema: generated.NewExecutableSchema(generated.Config{}), Extensions: []graphql.HandlerExtension{ext}}
	return new(faulty).serve(t, deps, flags...)
}

// replies returns the reply to a query on each transport.
func (f *faulty) replies(text string) map[string]gjson.Result {
	_, body := f.post(mediaJSON, text)
	_, events := f.post(mediaEvents, text)
	_, event, _ := strings.Cut(events, "data: ")
	return map[string]gjson.Result{overHTTP: gjson.Parse(body), overSSE: gjson.Parse(event), overWebsocket: f.firstMessage(text)}
}

func (f *faulty) firstMessage(text string) gjson.Result {
	_, message, err := f.subscribe(text).Read(f.t.Context())
	require.NoError(f.t, err)
	return gjson.GetBytes(message, "payload")
}

func TestGqlgenTracerRuns(t *testing.T) {
	f := newExtended(t, apollotracing.Tracer{})
	for transport, reply := range f.replies(`{ __type(name: "User") { name } }`) {
		assert.Equal(t, "User", reply.Get("data.__type.name").String(), transport)
		assert.JSONEq(t, `["__type", "name"]`, reply.Get("extensions.tracing.execution.resolvers.#.fieldName").Raw, transport)
	}
}

func TestGqlgenComplexityLimitRuns(t *testing.T) {
	f := newExtended(t, extension.FixedComplexityLimit(1))
	_, body := f.post(mediaJSON, `{ viewer { id } }`)
	assert.Equal(t, "COMPLEXITY_LIMIT_EXCEEDED", gjson.Get(body, "errors.0.extensions.code").String())
}

// textFields is an extension that answers each field whose alias starts with "text", and counts
// those. It gives notificationReceived one event.
type textFields struct {
	answer func(ctx context.Context) (string, error)
	calls  atomic.Int64
}

func (*textFields) ExtensionName() string                   { return "TextFields" }
func (*textFields) Validate(graphql.ExecutableSchema) error { return nil }

func (e *textFields) InterceptField(ctx context.Context, next graphql.Resolver) (any, error) {
	switch field := graphql.GetFieldContext(ctx).Field; {
	case field.Name == "notificationReceived":
		events := make(chan *generated.NotificationEvent, 1)
		events <- &generated.NotificationEvent{Edge: &generated.NotificationEdge{}}
		push.Register(ctx, func(client push.Client) { client.Send() })
		return (<-chan *generated.NotificationEvent)(events), nil
	case strings.HasPrefix(field.Alias, "text"):
		e.calls.Add(1)
		return e.answer(ctx)
	}
	return next(ctx)
}

func TestWorkStops(t *testing.T) {
	t.Parallel()
	hundred := func(field string) (fields string) {
		for i := range 100 {
			fields += fmt.Sprintf("text%d: %s ", i, field)
		}
		return fields
	}
	escapesTo3MB := strings.Repeat("\x01", 500_000)
	for name, c := range map[string]struct {
		answer        func(ctx context.Context) (string, error)
		timeout, code string
		calls         int64
	}{
		"at the cap":      {func(context.Context) (string, error) { return escapesTo3MB, nil }, "1m", "TOO_COMPLEX", 23},
		"at the deadline": {func(ctx context.Context) (string, error) { <-ctx.Done(); return "late", nil }, "500ms", "UNAVAILABLE", 1},
	} {
		t.Run(name, func(t *testing.T) {
			fields := &textFields{answer: c.answer}
			f := newExtended(t, fields, "--request-timeout="+c.timeout)
			replies := f.replies(`{ __type(name: "User") {` + hundred("kind") + `} }`)
			replies["event"] = f.firstMessage(`subscription { notificationReceived { edge {` + hundred("cursor") + `} } }`)
			for transport, reply := range replies {
				assert.JSONEq(t, `["`+c.code+`"]`, reply.Get("errors.#.extensions.code").Raw, transport)
				assert.Equal(t, "null", reply.Get("data").Raw, transport)
			}
			assert.LessOrEqual(t, fields.calls.Load(), c.calls*int64(len(replies)))
		})
	}
}
